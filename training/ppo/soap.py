"""SOAP: Adam, run in the eigenbasis of each weight matrix's gradient statistics.

The method is that of Vyas and others (2024), "SOAP: Improving and Stabilizing Shampoo using Adam",
https://arxiv.org/abs/2409.11321. docs/method.md lists where this departs from it.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim.optimizer import ParamsT

from schotten_env.errors import SchottenError, whole_number


class Soap(torch.optim.Optimizer):
    """The SOAP optimiser, for any model: Adam in the eigenbasis of each weight matrix's gradient statistics.

    Args:
        params: The parameters, or groups of them. Those that are not matrices get Adam's step.
        lr: The learning rate.
        betas: The decay rates of the gradient's first and second moments.
        eps: Added to the denominator, as in Adam.
        weight_decay: Decoupled weight decay, as in AdamW.
        precondition_frequency: Steps between two updates of the eigenbases.
        precondition_early: Whether to update them after the first step too.
        max_precondition_dim: A matrix's axis that is longer than this is not rotated.
        clamp: Bounds each coordinate of a step, in units of `lr` and before Adam's bias correction.
    """

    def __init__(
        self,
        params: ParamsT,
        lr: float = 3e-3,
        betas: tuple[float, float] = (0.9, 0.99),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        precondition_frequency: int = 10,
        precondition_early: bool = True,
        max_precondition_dim: int = 512,
        clamp: float = math.inf,
    ) -> None:
        if not (lr >= 0 and eps > 0 and weight_decay >= 0 and clamp > 0 and all(0 <= beta < 1 for beta in betas)):
            raise SchottenError("Soap needs lr and weight_decay from 0, eps and clamp above 0, and betas in [0, 1).")
        frequency = whole_number("precondition_frequency", precondition_frequency, 1)
        own: dict[str, Any] = {"precondition_frequency": frequency, "precondition_early": precondition_early}
        own |= {"max_precondition_dim": max_precondition_dim, "clamp": clamp}
        super().__init__(params, {"lr": lr, "betas": betas, "eps": eps, "weight_decay": weight_decay, **own})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update each parameter that has a gradient. Returns what `closure` does, if one is given."""
        loss = torch.enable_grad()(closure)() if closure else None
        with torch.no_grad(), torch.autocast("cpu", enabled=False), torch.autocast("cuda", enabled=False):
            for group in self.param_groups:
                for parameter in group["params"]:
                    if (gradient := parameter.grad) is not None:
                        _update(parameter, gradient, self.state[parameter], group)
        return loss


def _update(parameter: Tensor, gradient: Tensor, state: dict[str, Any], group: dict[str, Any]) -> None:
    if not state:
        state |= _fresh_state(parameter, group["max_precondition_dim"])
    bases = {axis: state[name] for axis, name in enumerate(("basis0", "basis1")) if name in state}
    state["step"] += 1
    (beta1, beta2), step, momentum, variance = group["betas"], state["step"], state["exp_avg"], state["exp_avg_sq"]
    momentum.lerp_(gradient, 1 - beta1)
    variance.lerp_(_rotated(gradient, bases).square(), 1 - beta2)
    direction = _rotated(momentum, bases) / variance.sqrt().add_(group["eps"])
    direction = _rotated(direction.clamp_(-group["clamp"], group["clamp"]), {axis: q.T for axis, q in bases.items()})
    if group["weight_decay"]:
        parameter.mul_(1 - group["lr"] * group["weight_decay"])
    parameter.sub_(direction, alpha=group["lr"] * (1 - beta2**step) ** 0.5 / (1 - beta1**step))
    for axis, basis in bases.items():
        rows = gradient.T if axis else gradient
        covariance = state[f"covariance{axis}"].addmm_(rows, rows.T, beta=beta2)
        if step % group["precondition_frequency"] == 0 or (step == 1 and group["precondition_early"]):
            fresh = eigenbasis(covariance).to(basis)
            overlap = (basis.T @ fresh).square()
            variance.copy_(variance @ overlap if axis else overlap.T @ variance)
            basis.copy_(fresh)


def eigenbasis(covariance: Tensor) -> Tensor:
    """On the CPU, which is faster than a GPU at this size."""
    finite = covariance.cpu().double().nan_to_num(0, 0, 0)  # divergence shows in the weights, not as an error
    return torch.linalg.eigh(finite).eigenvectors


def _fresh_state(parameter: Tensor, longest: int) -> dict[str, Any]:
    if parameter.is_complex():
        raise SchottenError("Soap takes no complex weights. Hold their two parts as real ones.")
    state = {"exp_avg": torch.zeros_like(parameter), "exp_avg_sq": torch.zeros_like(parameter)}
    for axis, size in enumerate(parameter.shape if parameter.ndim == 2 else ()):
        if 1 < size <= longest:
            state[f"covariance{axis}"] = parameter.new_zeros(size, size)
            state[f"basis{axis}"] = torch.eye(size, dtype=parameter.dtype, device=parameter.device)
    return {"step": 0, **state}


def _rotated(matrix: Tensor, bases: dict[int, Tensor]) -> Tensor:
    for axis, basis in bases.items():
        matrix = matrix @ basis if axis else basis.T @ matrix
    return matrix
