"""Train Tianshou's DQN as player_0 of the PettingZoo environment, against random moves, then play it.

python examples/tianshou_dqn.py [--steps 20000]
"""

import argparse
import logging

import numpy as np
import torch
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import schotten_env

ENVS = 8

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=20_000)
arguments = parser.parse_args()
np.random.seed(0)
torch.manual_seed(0)
logging.getLogger("tianshou.data.stats").setLevel(logging.ERROR)  # it remarks on every two-player return

env = PettingZooEnv(schotten_env.env())
network = Net(
    state_shape=env.observation_space["observation"].shape, action_shape=env.action_space.n, hidden_sizes=[128]
)
policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
learner = DQN(policy=policy, optim=AdamOptimizerFactory(lr=3e-4), n_step_return_horizon=8, target_update_freq=100)
opponent = MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space)
players = MultiAgentOffPolicyAlgorithm(algorithms=[learner, opponent], env=env)

envs = DummyVectorEnv([lambda: PettingZooEnv(schotten_env.env())] * ENVS)
envs.seed(0)
collector = Collector(players, envs, VectorReplayBuffer(20_000, ENVS), exploration_noise=True)
players.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=arguments.steps,
        collection_step_num_env_steps=16 * ENVS,
        update_step_num_gradient_steps_per_sample=0.05,
        batch_size=128,
    )
)

returns = Collector(players, envs).collect(n_episode=48, reset_before_collect=True).returns  # [games, player]
print(f"Score against random after {collector.collect_step} steps: {(returns[:, 0].mean() + 1) / 2:.0%}")
