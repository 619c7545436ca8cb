"""What a run adds to PPO's loss, or puts in its place: the magnet, and then the user's `ppo.loss`."""

import collections
import re
import traceback
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from schotten_env.errors import SchottenError, shown
from training.config.schema import PPOConfig
from training.config.values import code_parts
from training.ppo.loss_batch import LossBatch
from training.ppo.magnet import magnet
from training.ppo.references import References
from training.user_code import import_with_options

# The run's own metrics, which one of the user's must not replace.
_LOGGED = re.compile(
    r"step|elapsed_seconds|steps_per_second|eval_score(_low|_high)?|nash_conv|measure_changed|episode_(return|length)"
    r"|(score|games)_vs/.*"
    r"|(policy|value|belief)_loss|entropy(_coef)?|approx_kl|clip_fraction|explained_variance|learning_rate"
)


class LearningRule:
    """The loss of a run that has a magnet or a `ppo.loss`.

    If the user's loss fails, the update ends on PPO's own, so that no other process is left waiting. The caller then
    finds `fault`, and must throw that update away.
    """

    def __init__(self, config: PPOConfig, references: References) -> None:
        self.references = references
        self.fault: SchottenError | None = None
        self._magnet = config.magnet.model_dump(exclude={"every"}) if config.magnet.coef else None
        self._users: Callable[[LossBatch], Any] | None = None
        if config.loss is not None:
            self._name, options = code_parts(config.loss)
            self._users = import_with_options(self._name, options, "loss", "batch")
        self._metrics: dict[str, list[Tensor]] = collections.defaultdict(list)

    def loss(self, batch: LossBatch) -> Tensor:
        own: dict[str, Tensor] = {}
        if self._magnet:
            batch.ppo_loss, own = magnet(batch, **self._magnet)
            self._note(own)
        built_in = batch.ppo_loss
        if self._users and not self.fault:
            try:
                return self._users_loss(self._users, batch, own)
            except SchottenError as fault:
                self.fault = fault
        return built_in

    def gradients(self, loss: Tensor, parameters: list[Tensor]) -> Sequence[Tensor]:
        try:
            return torch.autograd.grad(loss, parameters, materialize_grads=True)
        except RuntimeError as error:
            if not self._users:
                raise
            self.fault = self.fault or self._failure(f"cannot be differentiated: {error!s:.300}")
            return [torch.zeros_like(parameter) for parameter in parameters]

    def take_metrics(self) -> dict[str, float]:
        """The mean of each metric since the last call."""
        means = {name: torch.stack(values).mean().item() for name, values in self._metrics.items()}
        self._metrics.clear()
        return means

    def _users_loss(self, function: Callable[[LossBatch], Any], batch: LossBatch, taken: Container[str]) -> Tensor:
        was_finite = batch.ppo_loss.isfinite()
        try:
            answer = function(batch)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)[1:]
            place = f" at line {frames[0].lineno} of {frames[0].filename}" if frames else ""
            raise self._failure(f"failed{place}. {type(error).__name__}: {error!s:.300}") from error
        loss, metrics = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, {})
        if not isinstance(loss, Tensor) or not isinstance(metrics, Mapping):
            raise self._failure(f"must return a scalar tensor, or that and a dict of metrics, not {shown(answer)}")
        if loss.numel() != 1:
            raise self._failure(f"must return a scalar, not shape {list(loss.shape)}. Reduce it with batch.mean()")
        if not loss.requires_grad:
            raise self._failure("returned a tensor without a gradient. Build it from the batch's tensors")
        if was_finite and not loss.isfinite():
            raise self._failure(f"returned {'NaN' if loss.isnan() else 'infinity'}")
        names = (f"loss/{name}" if name in taken or _LOGGED.fullmatch(name) else name for name in map(str, metrics))
        try:
            numbers = [torch.as_tensor(each).to(loss.device, torch.float32).reshape(()) for each in metrics.values()]
        except (TypeError, ValueError, RuntimeError):
            raise self._failure(f"must give one number for each metric, not {shown(metrics)}") from None
        self._note(dict(zip(names, numbers, strict=True)))
        return loss

    def _note(self, metrics: Mapping[str, Tensor]) -> None:
        for name, metric in metrics.items():
            self._metrics[name].append(metric.detach())

    def _failure(self, what: str) -> SchottenError:
        return SchottenError(f"The loss {self._name} {what.removesuffix('.')}.")
