"""What a learning rule is shown of one minibatch."""

import functools
import os
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from schotten_env.engine.actions import NO_ACTION
from schotten_env.errors import SchottenError
from schotten_env.type_aliases import Integers
from training.networks.inputs import LEAST_LOG_PROB, Inputs


class Minibatch(NamedTuple):
    """Some steps of a rollout, on the policy's device."""

    steps: Integers  # their places in the rollout
    inputs: Inputs
    choices: Tensor
    old_log_probs: Tensor
    advantages: Tensor
    returns: Tensor
    weights: Tensor  # a sum with these is an unbiased estimate of the mean over the rollout


class Answers(NamedTuple):
    """The learner's outputs for a minibatch, with gradients."""

    log_probs: Tensor  # [moves]: the legal moves of each step in turn
    log_prob: Tensor
    entropy: Tensor
    value: Tensor


class LossBatch:
    """The argument of a `ppo.loss` function. docs/method.md lists its attributes."""

    def __init__(
        self,
        minibatch: Minibatch,
        answers: Answers,
        ppo_loss: Tensor,
        policy_loss: Tensor,
        progress: float,
        frozen: Callable[[str, Minibatch], Tensor],
    ) -> None:
        self._minibatch, self._log_probs, self._frozen = minibatch, answers.log_probs, frozen
        self.ppo_loss, self.policy_loss, self.progress = ppo_loss, policy_loss, progress
        self.log_prob, self.entropy, self.value = answers.log_prob, answers.entropy, answers.value
        self.old_log_prob = minibatch.old_log_probs.clone()  # copies, which a loss may change in place
        self.advantages, self.returns = minibatch.advantages.clone(), minibatch.returns.clone()

    @functools.cached_property
    def mask(self) -> Tensor:
        counts = torch.from_numpy(self._minibatch.inputs.counts)
        return (torch.arange(int(counts.numpy().max(initial=1))) < counts[:, None]).to(self.log_prob.device)

    @functools.cached_property
    def log_probs(self) -> Tensor:
        return self._padded(self._log_probs, LEAST_LOG_PROB)

    @property
    def actions(self) -> Tensor:
        return self._padded(self._minibatch.inputs.per_move["actions"], NO_ACTION)

    @property
    def chosen(self) -> Tensor:
        return self._minibatch.choices.long()

    def mean(self, values: Tensor) -> Tensor:
        """The mean of a `[steps]` tensor over the rollout. Steps are sampled unevenly, and this weighs them back."""
        weights = self._minibatch.weights
        if values.shape != weights.shape:
            raise SchottenError(f"mean() takes a tensor of shape {list(weights.shape)}, not {list(values.shape)}")
        return values.to(weights) @ weights

    def log_probs_of(self, name: str | os.PathLike[str]) -> Tensor:
        """`log_probs` under a frozen policy: a checkpoint, `uniform`, or `lagged` for the learner as it lately was."""
        return self._padded(self._frozen(os.fspath(name), self._minibatch), LEAST_LOG_PROB)

    def _padded(self, per_move: Tensor, padding: float) -> Tensor:
        return per_move.new_full(self.mask.shape, padding).masked_scatter(self.mask, per_move)
