"""Expert iteration on the whole game, from random weights. It takes under ten minutes on one core:

    python examples/expert_iteration.py --out runs/expert-iteration.safetensors
    schotten eval runs/expert-iteration.safetensors --vs heuristic

A search improves on the network's policy, and the network learns to imitate it (Anthony, Tian and Barber, 2017). The
search is batched on `Games`. It cannot see the hidden cards, so it tries its moves in determinized worlds. The
candidates and the improved policy follow Gumbel MuZero (Danihelka and others, 2022).
"""

import argparse
import time
from collections import deque
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

import schotten_env
import training

GAMES = 96  # played side by side in each iteration
CANDIDATES, WORLDS = 4, 1  # moves tried at each decision, and the worlds that they share
DECISIONS = 4  # that the network judges after a candidate. Fewer leave more of its value's error
TEMPERATURE = 0.05  # a move that is better by this much gains one unit of log-odds
KEPT = 0.99  # the share of its log-odds that the policy keeps, so that it never stops exploring
LAMBDA = 0.9  # of the value's target: 1 is the game's result, and 0 the search's value
REPLAYED, MINIBATCH, STEPS = 2, 512, 12  # iterations kept to learn from; decisions in a gradient step; steps in each


def ask(network, games):
    """For the movers: logits [games, actions], and values [games] from player 0's side."""
    logits, values = network(**games.observe(view="features"))
    values = values.clamp(-1, 1) * torch.as_tensor(1 - 2 * games.to_move)
    return logits, torch.where(torch.as_tensor(games.is_over), torch.as_tensor(games.rewards[:, 0]), values)


def roll_out(network, games):
    """[games]: player 0's value, as a mean over the next few decisions. The games are played on in place."""
    logits, total = ask(network, games)
    for _ in range(DECISIONS - 1):
        games.step(logits.argmax(1), view="features")
        logits, values = ask(network, games)
        total += values
    return total / DECISIONS


def search(network, games, logits, rng):
    """The improved policy [games, actions], and its value [games] to the mover."""
    noisy = logits + torch.as_tensor(rng.gumbel(size=logits.shape))
    candidates = noisy.topk(CANDIDATES).indices  # [games, candidates]: drawn without replacement
    is_legal = logits.gather(1, candidates) > -1e7
    rows, columns = is_legal.nonzero().T.numpy()

    # The candidates of one game meet the same worlds, so that most of the luck cancels between them.
    worlds = games[np.repeat(np.arange(len(games)), WORLDS)].determinize(seed=rng.integers(2**63))
    trials = worlds[(rows[:, None] * WORLDS + np.arange(WORLDS)).ravel()]
    trials.step(candidates[rows, columns].repeat_interleave(WORLDS), view="features")
    values = torch.zeros(candidates.shape)
    values[rows, columns] = roll_out(network, trials).view(-1, WORLDS).mean(1)
    values *= torch.as_tensor(1 - 2 * games.to_move)[:, None]

    # A move that was not tried counts as average.
    value = (logits.gather(1, candidates).softmax(1) * values).sum(1)
    advantages = torch.zeros_like(logits).scatter(1, candidates, (values - value[:, None]) * is_legal)
    return (KEPT * logits + advantages / TEMPERATURE).softmax(1), value


@torch.no_grad()
def self_play(network, rng):
    """Whole games by the search. For each decision: its observation, the improved policy and the value's target."""
    games, turns = schotten_env.Games(GAMES, seed=rng.integers(2**63)), []
    while len(rows := np.flatnonzero(~games.is_over)):
        playing = games[rows]
        obs = playing.observe(view="features")
        policy, value = search(network, playing, network(**obs)[0], rng)
        turns.append(
            (rows, torch.as_tensor(1 - 2 * playing.to_move), torch.as_tensor(obs["observation"]), policy, value)
        )
        playing.step(torch.multinomial(policy, 1)[:, 0], view="features")
        games[rows] = playing

    returns, decisions = torch.as_tensor(games.rewards[:, 0]), []  # from player 0's side
    for rows, sign, observation, policy, value in reversed(turns):
        returns[rows] = LAMBDA * returns[rows] + (1 - LAMBDA) * sign * value
        decisions.append((observation, policy, sign * returns[rows]))
    return decisions


def train(network, iterations, rng):
    """Yields the number of each iteration when it is done."""
    optimizer, replay = training.Soap(network.parameters(), lr=1e-2), deque(maxlen=REPLAYED)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.01, iterations)
    for iteration in range(1, iterations + 1):
        replay.append([torch.cat(column) for column in zip(*self_play(network, rng), strict=True)])
        for _ in range(STEPS):
            columns = replay[rng.integers(len(replay))]
            picked = torch.randint(len(columns[0]), (MINIBATCH,))
            observation, policy, target = (column[picked] for column in columns)
            logits, values = network(observation)
            optimizer.zero_grad()
            (functional.cross_entropy(logits, policy) + functional.mse_loss(values, target)).backward()
            optimizer.step()
        schedule.step()
        yield iteration


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--iterations", type=int, default=220)
    parser.add_argument("--reports", type=int, default=10, help="how often it saves the agent and scores it")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/expert-iteration.safetensors"))
    options = parser.parse_args(arguments)

    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    network, started = training.MoveScorer(), time.monotonic()
    for iteration in train(network, options.iterations, np.random.default_rng(options.seed)):
        if iteration * options.reports % options.iterations < options.reports:
            training.save_module(network, options.out)
            [result] = training.evaluate(options.out, "heuristic", 2000, seed=iteration, workers=1, progress=False)
            low, high = result["ci95"]
            score = f"{result['score']:.1%} against heuristic in 2,000 games (95% interval {low:.1%} to {high:.1%})"
            print(f"{time.monotonic() - started:.0f} s: {score}", flush=True)


if __name__ == "__main__":
    main()
