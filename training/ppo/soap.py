"""SOAP: Adam, run in the eigenbasis of each weight matrix's gradient statistics.

The method is that of Vyas and others (2024), "SOAP: Improving and Stabilizing Shampoo using Adam",
https://arxiv.org/abs/2409.11321. docs/learning.md lists where this departs from it.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM_DECAY = 0.9
VARIANCE_DECAY = 0.99
MAX_ROTATED = 512  # a longer axis would cost more than it gains


class Soap:
    """With `rotate` false it is Adam. `state` holds every tensor that a resumed run needs."""

    def __init__(self, parameters: Iterable[Tensor], rotate: bool, weight_decay: float = 0.0) -> None:
        self._weight_decay = weight_decay
        self.parameters = list(parameters)
        self.state: dict[str, Tensor] = {"steps": torch.zeros((), dtype=torch.int64)}
        self._axes: list[list[int]] = []
        for index, parameter in enumerate(self.parameters):
            shape = parameter.shape if rotate and parameter.ndim == 2 else ()
            self._axes.append([axis for axis, size in enumerate(shape) if 1 < size <= MAX_ROTATED])
            self.state[f"{index}.momentum"] = torch.zeros_like(parameter)
            self.state[f"{index}.variance"] = torch.zeros_like(parameter)
            for axis in self._axes[index]:
                self.state[f"{index}.covariance{axis}"] = parameter.new_zeros(shape[axis], shape[axis])
                self.state[f"{index}.basis{axis}"] = torch.eye(shape[axis], device=parameter.device)

    @torch.no_grad()
    def step(self, gradients: list[Tensor], learning_rate: float) -> None:
        steps = int(self.state["steps"].add_(1))
        size = learning_rate * (1 - VARIANCE_DECAY**steps) ** 0.5 / (1 - MOMENTUM_DECAY**steps)
        for index, (parameter, gradient) in enumerate(zip(self.parameters, gradients, strict=True)):
            momentum, variance = self.state[f"{index}.momentum"], self.state[f"{index}.variance"]
            momentum.lerp_(gradient, 1 - MOMENTUM_DECAY)
            variance.lerp_(self._rotate(index, gradient).square(), 1 - VARIANCE_DECAY)
            direction = self._rotate(index, momentum) / variance.sqrt().add_(1e-8)
            parameter.mul_(1 - learning_rate * self._weight_decay)
            parameter.sub_(self._rotate(index, direction.clamp_(-3, 3), back=True), alpha=size)
            for axis in self._axes[index]:
                rows = gradient.T if axis else gradient
                self.state[f"{index}.covariance{axis}"].addmm_(rows, rows.T, beta=VARIANCE_DECAY)

    @torch.no_grad()
    def refresh(self) -> None:
        """Find new eigenbases, on the CPU. This waits for the device, so it is called once an update."""
        for index, axes in enumerate(self._axes):
            for axis in axes:
                covariance, basis = self.state[f"{index}.covariance{axis}"], self.state[f"{index}.basis{axis}"]
                finite = covariance.cpu().double().nan_to_num(0, 0, 0)  # a diverged run is reported by its weights
                fresh = torch.linalg.eigh(finite).eigenvectors.to(basis)
                overlap, variance = (basis.T @ fresh).square(), self.state[f"{index}.variance"]
                variance.copy_(variance @ overlap if axis else overlap.T @ variance)
                basis.copy_(fresh)

    def _rotate(self, index: int, matrix: Tensor, back: bool = False) -> Tensor:
        for axis in self._axes[index]:
            basis = self.state[f"{index}.basis{axis}"]
            basis = basis.T if back else basis
            matrix = matrix @ basis if axis else basis.T @ matrix
        return matrix
