"""A loss that wakes dormant ReLU units, those that hardly ever fire and so get no gradient.

At the high learning rates that suit this game, about half of a network's units fall dormant early and stay so.
Sokar and others (2023), https://arxiv.org/abs/2302.12902, describe the effect, and reset such units instead.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from training.networks.inputs import Inputs
from training.networks.policy import Policy

_STEPS = 64  # of a minibatch: enough for a mean and a spread
_DEVIATIONS = 1.5  # how far below zero a unit's mean input may lie; a normal one then fires for 7% of the steps
_RELUS = (Tensor.relu, torch.relu, torch.nn.functional.relu)


def dormancy_loss(policy: Policy, inputs: Inputs) -> Tensor:
    """The sum over all ReLU units of how far their inputs lie too low. The last axis counts the units."""
    (sample,) = inputs.minibatches([np.arange(len(inputs.counts))[:_STEPS]])
    with _Shortfalls() as shortfalls:
        policy.run_in_torch(sample)
    return sum(shortfalls.by_layer, torch.zeros((), device=policy.device))


class _Shortfalls(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.by_layer: list[Tensor] = []

    def __torch_function__(self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in _RELUS and args[0].numel():
            units = args[0].reshape(-1, args[0].shape[-1]).float()
            reach = units.mean(0) + _DEVIATIONS * units.detach().std(0, correction=0)
            self.by_layer.append((-reach).relu().sum())
        return function(*args, **kwargs or {})
