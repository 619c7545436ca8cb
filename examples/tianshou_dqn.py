"""Tianshou's DQN on the feature view, with a `MoveScorer` as a dueling network.

python examples/tianshou_dqn.py [--steps 30000]
"""

import argparse
import time

import gymnasium as gym
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams

import schotten_env
import training

GAMES = 16

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=30_000)
parser.add_argument("--seed", type=int, default=0)
args = parser.parse_args()
np.random.seed(args.seed)
torch.manual_seed(args.seed)
torch.set_num_threads(1)  # the network is small, and threads that wait for each other crawl on a busy machine


class QNetwork(torch.nn.Module):
    """A move's worth is the position's value, plus its logit's lead over the mean of the legal ones."""

    def __init__(self) -> None:
        super().__init__()
        self.scorer = training.MoveScorer()

    def forward(self, observation, state=None, info=None):
        logits, value = self.scorer(observation)
        legal = logits > -1e7
        mean = (logits * legal).sum(1) / legal.sum(1).clamp(min=1)
        return (logits - mean[:, None]) * legal + value[:, None], state


def make_env() -> gym.Env:
    """Tianshou looks for the mask under the key `mask`. DQN has to win now and then to learn, hence the noise."""
    env = gym.make(
        "schotten_env:SchottenTotten-v0",
        view="features",
        reward="stones",
        opponent=["heuristic", "noisy:0.3:heuristic"],
    )
    space = gym.spaces.Dict(obs=env.observation_space["observation"], mask=env.observation_space["action_mask"])
    return gym.wrappers.TransformObservation(
        env, lambda obs: {"obs": obs["observation"], "mask": obs["action_mask"]}, space
    )


envs = DummyVectorEnv([make_env] * GAMES)
# Given one number, Tianshou deals game i from that plus i, and so two runs would share most of their deals.
envs.seed(np.random.SeedSequence(args.seed).generate_state(GAMES).tolist())
network = QNetwork()
policy = DiscreteQLearningPolicy(model=network, action_space=envs.action_space[0], eps_training=0.05)
dqn = DQN(
    policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=1.0, n_step_return_horizon=3, target_update_freq=100
)
collector = Collector(dqn, envs, VectorReplayBuffer(50_000, GAMES, ignore_obs_next=True), exploration_noise=True)
started = time.perf_counter()
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=args.steps,
        collection_step_num_env_steps=16 * GAMES,
        update_step_num_gradient_steps_per_sample=1 / 32,
        batch_size=128,
        show_progress=False,
        verbose=False,
    )
)
seconds = time.perf_counter() - started

agent = schotten_env.FeatureAgent(lambda obs: network.scorer(obs["observation"], obs["action_mask"])[0].argmax(1))
[result] = training.evaluate(agent, ["heuristic"], seed=args.seed)
print(f"Trained for {collector.collect_step:,} steps in {seconds:.0f} s.")
print("Against {opponent}: {score:.1%} (95% interval {ci95[0]:.1%} to {ci95[1]:.1%})".format_map(result))
