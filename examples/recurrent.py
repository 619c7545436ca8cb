"""Self-play with a recurrent policy on a small game, judged exactly by NashConv:

    python examples/recurrent.py --start small --updates 300

The built-in trainer shuffles single steps, so it cannot carry a hidden state. This loop keeps one for each game and
seat, plays whole games, and backpropagates through them. The rule is a policy gradient with a learnt baseline.
"""

import argparse

import torch
from torch import nn

import schotten_env
import training


class Network(nn.Module):
    def __init__(self, observation_size, actions, width=64):
        super().__init__()
        self.width = width
        self.read = nn.Sequential(nn.Linear(observation_size, width), nn.LayerNorm(width), nn.ReLU())
        self.memory = nn.GRUCell(width, width)
        self.logits, self.value = nn.Linear(width, actions), nn.Linear(width, 1)

    def forward(self, obs, state):
        """For stacked observations and states [games, width]: the policy, the value [games], and the next state."""
        state = self.memory(self.read(torch.as_tensor(obs["observation"]).clamp(max=1).float()), state)
        logits = self.logits(state).masked_fill(torch.as_tensor(obs["action_mask"]) == 0, -1e8)
        return torch.distributions.Categorical(logits=logits, validate_args=False), self.value(state)[:, 0], state


class Agent:
    """With `reset`, it is known to be stateful: each game gets its own instance, which sees all its earlier turns."""

    def __init__(self, network):
        self.network = network
        self.reset()

    def reset(self):
        self.state = torch.zeros(1, self.network.width)

    @torch.no_grad()
    def act(self, obs):
        policy, _, self.state = self.network({key: row[None] for key, row in obs.items()}, self.state)
        return policy.sample().item()

    @torch.no_grad()
    def probabilities(self, obs):
        return self.network(obs, self.state)[0].probs.numpy()


def self_play_loss(network, batch, entropy_coef):
    """Play one game in each row of the batch. A row that has finished goes on, but no longer counts."""
    obs, rows, steps = batch.reset(), torch.arange(batch.num_envs), []
    states = torch.zeros(batch.num_envs, 2, network.width)  # [games, seat, width]
    results, playing = torch.zeros(batch.num_envs, 2), torch.ones(batch.num_envs, dtype=torch.bool)
    while playing.any():
        seats = torch.as_tensor(batch.to_move)
        policy, values, state = network(obs, states[rows, seats])
        states, actions = states.index_put((rows, seats), state), policy.sample()
        steps.append((playing, seats, policy.log_prob(actions), policy.entropy(), values))
        obs, rewards, done, _ = batch.step(actions.numpy())
        results += torch.as_tensor(rewards) * playing[:, None]
        playing = playing & ~torch.as_tensor(done)
    counted, seats, log_probs, entropies, values = map(torch.stack, zip(*steps, strict=True))  # [time, games]
    advantages = results[rows, seats] - values
    return (advantages.square() / 2 - advantages.detach() * log_probs - entropy_coef * entropies)[counted].mean()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--start", default="small")
    parser.add_argument("--updates", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    torch.manual_seed(options.seed)
    batch = schotten_env.BatchEnv(512, seed=options.seed, start=options.start)
    network = Network(batch.single_observation_space["observation"].shape[0], batch.single_action_space.n)
    optimizer = torch.optim.Adam(network.parameters(), lr=3e-3)
    for _ in range(options.updates):
        optimizer.zero_grad()
        self_play_loss(network, batch, entropy_coef=0.03).backward()
        optimizer.step()
    for name, agent in {"random": "random", "the recurrent policy": Agent(network)}.items():
        print(f"NashConv of {name}: {training.nash_conv(agent, options.start):.4f}")


if __name__ == "__main__":
    main()
