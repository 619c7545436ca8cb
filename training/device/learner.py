"""The steps of training/ppo/algorithm.py, in fixed shapes. Only a few numbers for each step ever leave the GPU."""

import math
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from training.device.games import Described, DeviceGames
from training.device.launching import fused, replayed
from training.device.slots import Slots, fill_slots, run_network
from training.device.soap import StackedSoap
from training.networks.pair.network import PairNetwork
from training.ppo.algorithm import (
    Losses,
    Rollout,
    losses_by_step,
    returns_and_advantages,
    sample_epoch,
    schedules,
    update_metrics,
)
from training.ppo.learner import Learner


class DeviceLearner(Learner):
    """It saves what a `Learner` does, so a run may change its backend on resuming."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        ppo, device, self._network = self.config.ppo, self._live.device, cast(PairNetwork, self._live)
        self._soap = StackedSoap(self._optimizer)
        sample, _ = fill_slots(self._network, self._games.backend.describe())
        self._inputs = Slots._make(each.new_zeros(ppo.rollout_steps * ppo.games, *each.shape[1:]) for each in sample)
        # What a gradient step reads and writes.
        self._picked = torch.zeros(ppo.minibatch, dtype=torch.int64, device=device)
        self._table = torch.zeros(ppo.minibatch, 5, device=device)
        self._entropy_coef = torch.zeros((), device=device)
        self._totals = torch.zeros(len(Losses._fields), device=device)
        self._act, self._losses = fused(_act, device), fused(_losses, device)
        self._take_gradient_step = replayed(self._gradient_step, device)

    def _make_backend(self, seed: int) -> DeviceGames:
        return DeviceGames(super()._make_backend(seed).snapshot(), self._live.device)

    def _play_and_learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        ppo = self.config.ppo
        with self._soap.finding_new_bases():
            choices, log_probs, values, seats, rewards, done = (each.cpu().numpy() for each in self._play(rng))
        columns: list[Any] = [choices, log_probs, values, *returns_and_advantages(seats, values, rewards, done, ppo)]
        rollout = Rollout(self._inputs, np.empty(0, np.int8), *(column.ravel() for column in columns))
        learning_rate, entropy_coef = schedules(ppo, progress)
        self._soap.learning_rate.fill_(learning_rate)
        self._entropy_coef.fill_(entropy_coef)
        self._totals.zero_()
        gradient_steps = sum(self._learn(rollout, rng) for _ in range(ppo.epochs))
        for step in zip(rewards, done, strict=True):  # while the GPU learns
            self._games.add(*step)
        return update_metrics(Losses(*(self._totals / gradient_steps).cpu()), rollout, ppo, progress)

    @torch.no_grad()
    def _play(self, rng: np.random.Generator) -> tuple[Tensor, ...]:
        """Fill `_inputs`. Returns choices, log-probabilities, values, seats, rewards and endings, `[time, games]`."""
        games, device = self._games.backend, self._live.device
        shape = self.config.ppo.rollout_steps, self.config.ppo.games
        seats, done = (torch.empty(shape, dtype=dtype, device=device) for dtype in (torch.int8, torch.bool))
        rewards, noise = torch.empty(*shape, 2, device=device), torch.empty_like(self._inputs.mask[: shape[1]].float())
        generator, decisions = torch.Generator(device).manual_seed(int(rng.integers(2**63))), []
        for time in range(shape[0]):
            noise.exponential_(generator=generator)
            slots, actions, *decision = self._act(self._network, games.describe(), noise)
            for stored, now in zip(self._inputs, slots, strict=True):
                stored.unflatten(0, shape)[time] = now
            games.step(actions.contiguous(), seats[time], rewards[time], done[time])
            decisions.append(decision)
        return *map(torch.stack, zip(*decisions, strict=True)), seats, rewards, done

    def _learn(self, rollout: Rollout[Slots], rng: np.random.Generator) -> int:
        """One epoch, whose minibatches are filled up with steps that weigh nothing. Returns how many there were."""
        size = self.config.ppo.minibatch
        picked, table = (
            torch.from_numpy(each).to(self._live.device) for each in sample_epoch(rollout, self.config.ppo, rng)
        )
        count = max(math.ceil(len(picked) / size), 1)
        table[:, -1] *= count
        picked, table = (
            torch.cat([each, each.new_zeros(count * size - len(each), *each.shape[1:])]) for each in (picked, table)
        )
        for first in range(count):
            self._picked.copy_(picked[first::count])
            self._table.copy_(table[first::count])
            self._take_gradient_step()
        return count

    def _gradient_step(self) -> None:
        ppo = self.config.ppo
        losses = self._losses(self._network, self._inputs, self._picked, self._table, ppo.clip)
        loss = Losses(*losses).total(ppo, self._entropy_coef)
        self._soap.step(torch.autograd.grad(loss, self._soap.weights), ppo.max_grad_norm)
        self._totals += losses.detach()


def _act(network: PairNetwork, described: Described, noise: Tensor) -> tuple[Slots, Tensor, Tensor, Tensor, Tensor]:
    """The inputs, and a move drawn by the Gumbel trick: its action, slot and log-probability. Last, the value."""
    slots, actions = fill_slots(network, described)
    output = run_network(network, slots)
    choices = torch.where(slots.mask, output.logits - noise.log(), -torch.inf).argmax(1, keepdim=True)
    log_prob = output.logits.log_softmax(1).gather(1, choices)
    return slots, actions.gather(1, choices)[:, 0], choices[:, 0], log_prob[:, 0], output.critic_value


def _losses(network: PairNetwork, inputs: Slots, picked: Tensor, table: Tensor, clip: float) -> Tensor:
    """The `Losses` of some steps, whose `table` is as `sample_epoch` gives it."""
    choices, old_log_prob, advantages, returns, weights = table.unbind(1)
    output = run_network(network, Slots._make([each[picked] for each in inputs]))
    log_probs = output.logits.log_softmax(1)
    log_ratio = log_probs.gather(1, choices.long()[:, None])[:, 0] - old_log_prob
    entropy = -(log_probs.exp() * log_probs).sum(1)
    # The weight of padding is 0, but its ratio could overflow.
    per_step = losses_by_step(output, log_ratio * (weights > 0), entropy, advantages, returns, clip)
    return (torch.stack(per_step) * weights).sum(1)
