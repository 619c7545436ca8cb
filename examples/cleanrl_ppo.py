"""Masked PPO in one file, in the manner of CleanRL, on the native vector environment.

python examples/cleanrl_ppo.py [--steps 200000] [--self-play] [--tactics]
"""

import argparse
import copy
import time

import gymnasium as gym
import numpy as np
import torch
from torch.distributions import Categorical

import schotten_env
import training

GAMES, ROLLOUT, MINIBATCH, EPOCHS = 64, 64, 512, 2
LEARNING_RATE, GAE_LAMBDA, CLIP, ENTROPY_COEF = 4e-3, 0.8, 0.2, 0.01

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--self-play", action="store_true", help="train against the latest copy, and never the heuristic")
parser.add_argument("--tactics", action="store_true")
args = parser.parse_args()
torch.manual_seed(args.seed)
torch.set_num_threads(1)  # the network is small, and threads that wait for each other crawl on a busy machine


def as_agent(network, sample):
    @torch.no_grad()
    def choose(obs):
        logits, _ = network(obs["observation"], obs["action_mask"])
        return Categorical(logits=logits).sample() if sample else logits.argmax(1)

    return schotten_env.FeatureAgent(choose, tactics=args.tactics)


network = training.MoveScorer(tactics=args.tactics)
optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5)
rival = copy.deepcopy(network)
envs = gym.make_vec(
    "schotten_env:SchottenTotten-v0",
    GAMES,
    view="features",
    opponent=as_agent(rival, sample=True) if args.self_play else "heuristic",
    autoreset_mode="SameStep",  # a finished game restarts at once, so no step is spent on it
    tactics=args.tactics,
)
# Given one number, Gymnasium deals game i from that plus i, and so two runs would share most of their deals.
obs, _ = envs.reset(seed=np.random.SeedSequence(args.seed).generate_state(GAMES).tolist())
observations = torch.zeros(ROLLOUT, *obs["observation"].shape)
masks = torch.zeros(ROLLOUT, *obs["action_mask"].shape, dtype=torch.bool)
actions = torch.zeros(ROLLOUT, GAMES, dtype=torch.long)
log_probs, rewards, dones, values, advantages = torch.zeros(5, ROLLOUT, GAMES)

updates, started = -(-args.steps // (GAMES * ROLLOUT)), time.perf_counter()
for update in range(updates):
    optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
    rival.load_state_dict(network.state_dict())

    with torch.no_grad():
        # Play.
        for step in range(ROLLOUT):
            observations[step], masks[step] = torch.from_numpy(obs["observation"]), torch.from_numpy(obs["action_mask"])
            logits, values[step] = network(observations[step], masks[step])
            policy = Categorical(logits=logits)
            actions[step] = policy.sample()
            log_probs[step] = policy.log_prob(actions[step])
            obs, reward, terminated, _, _ = envs.step(actions[step].numpy())
            rewards[step], dones[step] = torch.from_numpy(reward), torch.from_numpy(terminated)

        # Estimate advantages, with no discount.
        next_value, next_advantage = network(obs["observation"], obs["action_mask"])[1], 0
        for step in reversed(range(ROLLOUT)):
            goes_on = 1 - dones[step]
            delta = rewards[step] + goes_on * next_value - values[step]
            advantages[step] = next_advantage = delta + GAE_LAMBDA * goes_on * next_advantage
            next_value = values[step]

    # Learn.
    columns = [column.flatten(0, 1) for column in (observations, masks, actions, log_probs, advantages, values)]
    for _ in range(EPOCHS):
        for rows in torch.randperm(ROLLOUT * GAMES).split(MINIBATCH):
            observation, mask, action, old_log_prob, advantage, old_value = (column[rows] for column in columns)
            logits, value = network(observation, mask)
            policy = Categorical(logits=logits)
            ratio = (policy.log_prob(action) - old_log_prob).exp()
            scaled = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            policy_loss = -torch.min(ratio * scaled, ratio.clamp(1 - CLIP, 1 + CLIP) * scaled).mean()
            value_loss = (value - (old_value + advantage)).square().mean()
            loss = policy_loss + 0.5 * value_loss - ENTROPY_COEF * policy.entropy().mean()
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimizer.step()
seconds, steps = time.perf_counter() - started, updates * GAMES * ROLLOUT

[result] = training.evaluate(as_agent(network, sample=False), ["heuristic"], seed=args.seed)
print(f"Trained for {steps:,} steps in {seconds:.0f} s.")
print("Against {opponent}: {score:.1%} (95% interval {ci95[0]:.1%} to {ci95[1]:.1%})".format_map(result))
