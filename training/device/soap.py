"""SOAP for a GPU: the steps of `training.ppo.soap.Soap`, taken for all the weights at once."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor

from training.ppo.soap import eigenbasis


class StackedSoap:
    """Takes over a `Soap` or an `AdamW` that has its state. That state then views ours, so that it saves as before.

    Each weight is padded with zeros to one shape, so a step is a few batched products however many layers there are.
    An axis that is not preconditioned keeps the identity as its basis.
    """

    def __init__(self, optimizer: torch.optim.Optimizer) -> None:
        [self._settings] = optimizer.param_groups
        self.weights: list[Tensor] = self._settings["params"]
        self._states: list[dict[str, Any]] = [optimizer.state[weight] for weight in self.weights]
        shapes, device = [torch.atleast_2d(weight).shape for weight in self.weights], self.weights[0].device
        sizes = [max(shape[axis] for shape in shapes) for axis in range(2)]
        self._momentum, self._variance = torch.zeros(2, len(shapes), *sizes, device=device)
        self._covariances = [torch.zeros(len(shapes), size, size, device=device) for size in sizes]
        self._bases = [torch.eye(size, device=device).repeat(len(shapes), 1, 1) for size in sizes]
        self._steps, self.learning_rate = torch.zeros(2, dtype=torch.float64, device=device)
        places = torch.arange(self._momentum.numel(), device=device).view_as(self._momentum)
        self._places = torch.cat(
            [each[:rows, :columns].flatten() for each, (rows, columns) in zip(places, shapes, strict=True)]
        )
        stacks = {"exp_avg": self._momentum, "exp_avg_sq": self._variance}
        for axis in range(2):
            stacks |= {f"covariance{axis}": self._covariances[axis], f"basis{axis}": self._bases[axis]}
        for index, state in enumerate(self._states):
            for name in state.keys() - {"step"}:
                rows, columns = torch.atleast_2d(state[name]).shape
                state[name] = stacks[name][index, :rows, :columns].view_as(state[name])
            state["step"] = self._steps

    @torch.no_grad()
    def step(self, gradients: Sequence[Tensor], max_norm: float) -> None:
        """Clip the gradients by their global norm, and take a step. Nothing here waits for the device."""
        (beta1, beta2), (left, right) = self._settings["betas"], self._bases
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        gradient = torch.zeros_like(self._momentum)
        gradient.view(-1).index_copy_(0, self._places, flat * (max_norm / (flat.norm() + 1e-8)).clamp(max=1))
        self._steps += 1
        self._momentum.lerp_(gradient, 1 - beta1)
        self._variance.lerp_((left.mT @ gradient @ right).square(), 1 - beta2)
        direction = left.mT @ self._momentum @ right / (self._variance.sqrt() + self._settings["eps"])
        bound = self._settings.get("clamp", math.inf)
        direction = (left @ direction.clamp(-bound, bound) @ right.mT).take(self._places)
        size = self.learning_rate * (1 - beta2**self._steps).sqrt() / (1 - beta1**self._steps)
        old = torch.cat([weight.flatten() for weight in self.weights])
        new = old * (1 - self.learning_rate * self._settings["weight_decay"]) - size * direction
        parts = zip(new.split([weight.numel() for weight in self.weights]), self.weights, strict=True)
        torch._foreach_copy_(self.weights, [part.view_as(weight) for part, weight in parts])
        self._covariances[0].baddbmm_(gradient, gradient.mT, beta=beta2)
        self._covariances[1].baddbmm_(gradient.mT, gradient, beta=beta2)

    @contextlib.contextmanager
    def finding_new_bases(self) -> Iterator[None]:
        """The CPU's threads find them while the block keeps the GPU busy. It must take no step."""
        wanted = [(state, axis) for state in self._states for axis in range(2) if f"basis{axis}" in state]
        covariances = [state[f"covariance{axis}"].cpu() for state, axis in wanted]
        with ThreadPoolExecutor(4) as pool:
            found = pool.map(eigenbasis, covariances)
            yield
        old = [basis.clone() for basis in self._bases]
        for (state, axis), basis in zip(wanted, found, strict=True):
            state[f"basis{axis}"].copy_(basis)
        left, right = ((before.mT @ now).square() for before, now in zip(old, self._bases, strict=True))
        self._variance.copy_(left.mT @ self._variance @ right)
