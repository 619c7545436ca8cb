"""Networks and wrappers as users write them, to be named as `sample_code:...`."""

import functools
import threading
import time
from pathlib import Path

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


class Odd(MLP):
    """Has one thing about it that few networks have."""

    def __init__(self, observation_size, actions, oddity, number=0.0):
        super().__init__(observation_size, actions, width=8, layers=1)
        buffers = {
            "sparse": torch.eye(3).to_sparse(),
            "nan": torch.tensor(torch.nan),
            "flags": torch.ones(2, dtype=torch.bool),
            "empty": torch.zeros(0, 2),
            "complex": torch.ones(2, dtype=torch.complex128),
        }
        self.register_buffer("constant", buffers.get(oddity))
        self.register_buffer("unsaved", buffers["sparse"], persistent=False)
        self.turned = torch.nn.Parameter(torch.ones(3, 2).T) if oddity == "strided" else None
        self.requires_grad_(oddity != "frozen")
        self.body.append(WithExtraState() if oddity == "extra state" else torch.nn.Identity())
        self.lock = threading.Lock() if oddity == "locked" else None
        self.text = Path(oddity).read_text() if oddity.endswith(".txt") else ""


class WithExtraState(torch.nn.Identity):
    def get_extra_state(self):
        return {"calls": 0}

    def set_extra_state(self, state):
        pass


class Stalling:
    """An agent that says so in the file `stalled`, and never answers, while there is a file `stall`."""

    def __init__(self, seed, **rules):
        pass

    def act(self, obs):
        while Path("stall").exists():
            Path("stalled").touch()
            time.sleep(600)
        return int(obs["action_mask"].argmax())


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


class Recurrent(MLP):
    """It carries a state between `calls` or along the `rows` of a batch."""

    def __init__(self, observation_size, actions, along):
        super().__init__(observation_size, actions, width=8, layers=1)
        self.along, self.memory, self.state = along, torch.nn.GRU(1, 1), None

    def forward(self, observations):
        logits, value = super().forward(observations)
        sums = observations.mean(1, keepdim=True)
        if self.along == "rows":
            return logits, value + self.memory(sums)[0].reshape(value.shape)
        before = self.state if self.state is not None and self.state.shape[1] == len(sums) else None
        after, state = self.memory(sums[None], before)
        self.state = state.detach()
        return logits, value + after.reshape(value.shape)


class Projected(MLP):
    """Its random projection is not in its `state_dict`."""

    def __init__(self, size, actions):
        super().__init__(8, actions, width=8)
        self.projection = torch.randn(size, 8)

    def forward(self, observations):
        return super().forward(observations @ self.projection)
