"""Networks and wrappers as users write them, to be named as `sample_code:...`."""

import functools
import threading

import torch
from pettingzoo.utils import BaseWrapper

from training import MoveScorer
from training.networks.mlp import MLP


class CannotBePickled(MLP):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions, width=8, layers=1)
        self.lock = threading.Lock()


def too_narrow(observation_size, actions):
    return torch.nn.Linear(observation_size - 1, actions)


class Floats(BaseWrapper):
    def observe(self, agent):
        obs = super().observe(agent)
        return obs | {"observation": obs["observation"].astype(float)}


class Scorer(MoveScorer):
    """For `network.view: features`."""

    def __init__(self, observation_size, actions):
        super().__init__(tactics=actions == 64)


class WithDropout(MLP):
    def __init__(self, observation_size, actions):
        super().__init__(observation_size, actions, width=8, layers=1)
        self.body.append(torch.nn.Dropout(0.5))


class Wage(BaseWrapper):
    """Pays both players at every step."""

    def __init__(self, env, amount):
        super().__init__(env)
        self.amount = amount

    def step(self, action):
        super().step(action)
        for agent in self.env.rewards:
            self.env.rewards[agent] += self.amount


@functools.wraps(Wage)
def capped_wage(env, cap):
    return Wage(env, min(cap, 0.5))
