"""R-NaD with a recurrent policy on a small game, judged exactly by NashConv. It takes under five minutes on one core:

    python examples/recurrent.py --start medium --out runs/recurrent.pt
    schotten eval py:examples.recurrent:load:runs/recurrent.pt --vs nash --start medium

The built-in trainer shuffles single steps, so it cannot carry a hidden state. This loop keeps one for each game and
seat, plays whole games, and backpropagates through them.

Regularised Nash dynamics (Perolat and others, 2022) makes each move pay for leaving a reference policy, and gives that
payment to the opponent. Self-play converges in that game, where plain self-play would cycle. The result then becomes
the next reference. The games here are fresh and short, so plain returns take the place of the paper's V-trace.
"""

import argparse
import copy
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

import schotten_env
import training

GAMES = 256  # in each update
WIDTH, ACTIONS = 96, 487
ETA = 0.5  # the price of a unit of log-odds against the reference
RENEWAL = 100  # updates between references
# The reference's least log-probability, from the start to the end. It keeps every line of play in practice.
FLOORS = (-2, -3, -5, -12)


class Network(nn.Module):
    """It reads only `entries` of the observation, since in a small game most of them never change."""

    def __init__(self, entries):
        super().__init__()
        self.register_buffer("entries", entries)
        self.read = nn.Sequential(nn.Linear(len(entries), WIDTH), nn.LayerNorm(WIDTH), nn.ReLU())
        self.memory = nn.GRUCell(WIDTH, WIDTH)
        self.think = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.logits, self.value = nn.Linear(WIDTH, ACTIONS), nn.Linear(WIDTH, 1)

    def forward(self, obs, state):
        """For stacked observations and states [games, width], it scores the actions that any of the games allows.

        Returns those [actions], their log-probabilities [games, actions], the values [games], and the next states.
        """
        observation, mask = torch.as_tensor(obs["observation"]), torch.as_tensor(obs["action_mask"])
        state = self.memory(self.read(observation[:, self.entries].clamp(max=1).float()), state)
        thought, actions = self.think(state), mask.amax(0).nonzero()[:, 0]
        logits = thought @ self.logits.weight[actions].T + self.logits.bias[actions]
        log_probs = logits.masked_fill(mask[:, actions] == 0, -1e8).log_softmax(1)
        return actions, log_probs, self.value(thought)[:, 0], state


class Agent:
    """With `reset`, it is known to be stateful: each game gets its own instance, which sees all its earlier turns."""

    def __init__(self, network, seed=0):
        self.network, self.rng = network, np.random.default_rng(seed)
        self.reset()

    def reset(self):
        self.state = torch.zeros(1, WIDTH)

    @torch.no_grad()
    def act(self, obs):
        actions, log_probs, _, self.state = self.network({key: row[None] for key, row in obs.items()}, self.state)
        return actions[draw(log_probs, self.rng)].item()

    @torch.no_grad()
    def probabilities(self, obs):
        actions, log_probs, _, _ = self.network(obs, self.state)
        return torch.zeros(1, ACTIONS).index_copy(1, actions, log_probs.exp()).numpy()


def load(seed, argument, **_rules):
    """The agent that `py:examples.recurrent:load:FILE` names. It plays without tactic cards."""
    weights = torch.load(argument)
    network = Network(weights["entries"])
    network.load_state_dict(weights)
    return Agent(network, seed)


def changing_entries(start):
    """Those of the observation that differ among some random games."""
    games, player, seen = schotten_env.Games(GAMES, 0, start=start), schotten_env.make_bot("random"), []
    while len(games := games[~games.is_over]):
        seen.append((obs := games.observe())["observation"])
        games.step(player.act_batch(obs))
    return torch.as_tensor(np.flatnonzero(np.ptp(np.concatenate(seen), axis=0)))


def draw(log_probs, rng):
    """A column for each row, by the inverse of its cumulative distribution."""
    totals = log_probs.detach().exp().cumsum(1).numpy()
    return torch.as_tensor((totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(1))


def self_play(network, reference, floor, games, rng):
    """Play the games out. Returns tensors [time, games], in which the steps of a finished game do not count."""
    rows, steps = torch.arange(len(games)), []
    states, reference_states = torch.zeros(2, len(games), 2, WIDTH)  # each [games, seat, width]
    while not games.is_over.all():
        obs, seats, counts = games.observe(), torch.as_tensor(games.to_move), torch.as_tensor(~games.is_over)
        actions, log_probs, values, state = network(obs, states[rows, seats])
        states = states.index_put((rows, seats), state)
        with torch.no_grad():
            _, reference_log_probs, _, reference_states[rows, seats] = reference(obs, reference_states[rows, seats])
        chosen = draw(log_probs, rng)
        divergence = (log_probs.exp() * (log_probs - reference_log_probs.clamp(min=floor))).sum(1)
        steps.append((counts, 1 - 2 * seats, log_probs[rows, chosen], divergence, values))
        games.step(actions[chosen])
    return map(torch.stack, zip(*steps, strict=True))


def rnad_loss(network, reference, floor, games, rng):
    counts, signs, log_prob, divergence, values = self_play(network, reference, floor, games, rng)
    payments = ETA * signs * divergence.detach() * counts  # by player 0, to player 1
    paid_later = payments.sum(0) - payments.cumsum(0)
    advantages = signs * (torch.as_tensor(games.rewards[:, 0]) - paid_later) - values
    # A move's own payment is known for every action, so its gradient needs no sample.
    return (advantages.square() / 2 - advantages.detach() * log_prob + ETA * divergence)[counts].mean()


def train(network, start, updates, rng):
    """Yields the number of each update when it is done."""
    optimizer = training.Soap(network.parameters(), lr=3e-3, precondition_frequency=50)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.02, updates)
    for update in range(updates):
        if update % RENEWAL == 0:
            reference = copy.deepcopy(network)
        optimizer.zero_grad()
        floor = np.interp(update / updates, np.linspace(0, 1, len(FLOORS)), FLOORS)
        games = schotten_env.Games(GAMES, rng.integers(2**63), start=start)
        rnad_loss(network, reference, floor, games, rng).backward()
        optimizer.step()
        schedule.step()
        yield update + 1


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--start", default="medium")
    parser.add_argument("--updates", type=int, default=4000)
    parser.add_argument("--reports", type=int, default=1, help="how often it saves the agent and measures it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/recurrent.pt"))
    options = parser.parse_args(arguments)

    training.nash_conv("random", options.start, progress=False)  # refuses a start that is too large to measure
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # the probabilities of bad moves become so small that they would slow the CPU
    torch.manual_seed(options.seed)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    network, seconds, resumed = Network(changing_entries(options.start)), 0, time.monotonic()
    for update in train(network, options.start, options.updates, np.random.default_rng(options.seed)):
        if update * options.reports % options.updates < options.reports:
            seconds += time.monotonic() - resumed
            torch.save(network.state_dict(), options.out)
            nash_conv = training.nash_conv(Agent(network), options.start, progress=False)
            print(f"{seconds:.0f} s: NashConv {nash_conv:.4f}", flush=True)
            resumed = time.monotonic()


if __name__ == "__main__":
    main()
