"""One process's share of a training run: its games, and the policy and optimiser that all processes hold alike."""

import contextlib
import copy
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn

from schotten_env.core.states import fields_of, states_from
from schotten_env.errors import SchottenError
from training import legacy
from training.checkpoint import prefixed, unprefixed
from training.config.schema import Config, PPOConfig
from training.networks import seeded_policy, warm_start
from training.networks.policy import Policy
from training.ppo.algorithm import Group, collect_rollout, ppo_update
from training.ppo.backends import make_backend
from training.ppo.episodes import EpisodeStatistics
from training.ppo.learning_rule import LearningRule
from training.ppo.opponent_pool import OpponentPool
from training.ppo.references import References
from training.ppo.soap import Soap
from training.torch_state import seeded_globally

_DEALS, _SAMPLING, _OPPONENTS = range(3)
_GAMES = "games-v1"  # in a save, before the name of each field
_SAVED_AS = {"exp_avg": "momentum", "exp_avg_sq": "variance"}


class Learner:
    """All randomness is keyed by the seed, the rank and the step, so there is no generator to save.

    With a `world_size` above 1, the caller has set up torch.distributed.
    """

    def __init__(
        self,
        config: Config,
        device: torch.device,
        rank: int = 0,
        world_size: int = 1,
        opponents: Sequence[Any] = (),
        group: Group = None,
        references: Mapping[str, Policy] | None = None,
        trust_code: bool = False,
    ) -> None:
        self.config = config
        self.step = 0
        self._rank, self._world_size, self._group = rank, world_size, group
        self._live = seeded_policy(config.network, config.rules.tactics, config.seed).to(device).as_private()
        if config.network.custom or device.type == "cuda":  # the tape is float32, and faster
            fast = config.precision == "auto" and _has_fast_bfloat16(device)
            self._live.in_bfloat16 = fast or config.precision == "bfloat16"
        ppo = config.ppo
        self.policy = copy.deepcopy(self._live).eval() if ppo.average else self._live  # to save and to evaluate
        trained = ppo.games * ppo.rollout_steps * ppo.sample_share * (1 - config.opponents.share / 2)
        self._minibatches = math.ceil(trained / ppo.minibatch)
        self._optimizer = _make_optimizer(self._live, ppo, ppo.epochs * self._minibatches)
        self._pool = OpponentPool(config, opponents, self._live, rank)
        self.rule = None
        if ppo.has_own_rule:
            self.rule = LearningRule(ppo, References(self._live, ppo.magnet.every, trust_code, references or {}))
        self._deal()

    def start_from(self, source: Policy) -> None:
        """Take another policy's weights."""
        for policy in (self.policy, *self._copies().values(), *self._pool.past):
            assert isinstance(policy, Policy)
            warm_start(policy, source)

    def update(self, progress: float) -> dict[str, float]:
        """Play one rollout and learn from it. `progress`, from 0 to 1, drives the schedules."""
        ppo = self.config.ppo
        steps = ppo.games * ppo.rollout_steps
        rng = np.random.default_rng(self._key(_SAMPLING))
        self._pool.begin_rollout(self._key(_OPPONENTS))
        with self.seeding_users_code(int(rng.integers(2**63))):
            metrics = self._play_and_learn(progress, rng)
        self._live.eval()
        if self._world_size > 1:
            _broadcast_from_main([*self._live.state_dict().values(), *self._optimizer_tensors().values()], self._group)
        if ppo.average:
            _move_towards(
                self.policy, self._live, min(1, steps / (ppo.average * (self.step / self._world_size + steps)))
            )
        self._pool.note_progress(self._live, self.step, self.step + steps * self._world_size)
        metrics = self._games.take_means() | self._pool.take_scores() | metrics
        if self.rule:
            self.rule.references.note_progress(self._live, self.step, self.step + steps * self._world_size)
            metrics |= self.rule.take_metrics()
        self.step += steps * self._world_size
        return metrics

    def seeding_users_code(self, seed: int) -> contextlib.AbstractContextManager[None]:
        """A user's network, loss, wrapper or agent may draw from torch's generators. Ours never do."""
        return seeded_globally(seed, self.policy.device) if self.config.users_code() else contextlib.nullcontext()

    def shared_state(self) -> dict[str, Tensor]:
        """What a resumed run needs besides the policy's weights, and all ranks hold alike."""
        held = {name: tensor.cpu().clone() for name, tensor in self._held().items()}
        gradient_steps = next(iter(self._optimizer.state.values()))["step"]
        return {"step": torch.tensor(self.step), "optimizer.steps": torch.tensor(int(gradient_steps)), **held}

    def local_state(self) -> dict[str, Tensor]:
        """This rank's games. Empty if they cannot be saved."""
        if (states := self._games.backend.snapshot()) is None:
            return {}
        fields = {name: torch.from_numpy(each.view(f"i{each.itemsize}")) for name, each in fields_of(states).items()}
        games = prefixed(_GAMES, fields) | {"episodes": torch.tensor(self._games.running)}
        return games | prefixed("pool", self._pool.seating())

    def restore(self, shared: dict[str, Tensor], local: dict[str, Tensor] | None) -> None:
        """Go on from saved state. Without `local`, deal afresh."""
        self.step = int(shared["step"])
        for state in self._optimizer.state.values():
            state["step"] += int(shared["optimizer.steps"]) - state["step"]  # AdamW's must stay a tensor
        for name in self._copies():  # which a setting may add on resuming
            shared = prefixed(name, self.policy.state_dict()) | shared
        for name, held in self._held().items():
            held.copy_(shared[name].reshape(held.shape))
        self._deal()
        if local:
            fields = {name: tensor.numpy() for name, tensor in unprefixed(_GAMES, local).items()}
            fields = fields or fields_of(legacy.games_in(local["games"].numpy()))
            self._games.backend.restore(states_from(fields))
            self._games.running[:] = local["episodes"].numpy() if "episodes" in local else np.nan
            self._pool.restore(unprefixed("pool", local))

    def _play_and_learn(self, progress: float, rng: np.random.Generator) -> dict[str, float]:
        ppo, ranks = self.config.ppo, (self._world_size, self._group)
        rollout = collect_rollout(self._live.eval(), self._games, self._pool, ppo, rng)
        return ppo_update(
            self._live.train(), self._optimizer, rollout, ppo, progress, self._minibatches, rng, *ranks, self.rule
        )

    def _make_backend(self, seed: int) -> Any:
        return make_backend(self.config, seed)

    def _held(self) -> dict[str, Tensor]:
        return self._optimizer_tensors() | nn.ModuleDict({"past": self._pool.past, **self._copies()}).state_dict()

    def _copies(self) -> dict[str, Policy]:
        lagged = {"lagged": self.rule.references.lagged} if self.rule else {}
        return lagged if self._live is self.policy else lagged | {"live": self._live}

    def _optimizer_tensors(self) -> dict[str, Tensor]:
        states = enumerate(self._optimizer.state.values())
        named = ((index, name, tensor) for index, state in states for name, tensor in state.items() if name != "step")
        return {f"optimizer.{index}.{_SAVED_AS.get(name, name)}": tensor for index, name, tensor in named}

    def _deal(self) -> None:
        backend = self._make_backend(int(np.random.default_rng(self._key(_DEALS)).integers(2**62)))
        self._games = EpisodeStatistics(backend, self._pool.learners_seats)

    def _key(self, purpose: int) -> list[int]:
        return [purpose, self._rank, self.step, self.config.seed]


def _make_optimizer(policy: Policy, ppo: PPOConfig, steps_per_update: int) -> torch.optim.Optimizer:
    """SOAP finds new bases once an update, since that waits for the device."""
    weights = [weight for weight in policy.parameters() if weight.requires_grad]
    if not weights:
        raise SchottenError("The network cannot be trained: none of its weights takes a gradient.")
    soap = functools.partial(Soap, precondition_frequency=steps_per_update, precondition_early=False, clamp=3)
    kind: Any = torch.optim.AdamW if ppo.optimizer == "adam" else soap
    optimizer = kind(weights, lr=0, betas=(0.9, 0.99), weight_decay=ppo.weight_decay)
    for weight in weights:
        weight.grad = torch.zeros_like(weight)
    optimizer.step()  # which changes nothing, but makes the state that a save is read into
    optimizer.zero_grad()
    for state in optimizer.state.values():
        state["step"] -= 1
    return optimizer


def _move_towards(average: Policy, live: Policy, share: float) -> None:
    for mean, weight in zip(average.state_dict().values(), live.state_dict().values(), strict=True):
        mean.copy_(mean.lerp(weight, share) if mean.is_floating_point() else weight)


def _has_fast_bfloat16(device: torch.device) -> bool:
    """Elsewhere it is emulated, and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()


def _broadcast_from_main(tensors: list[Tensor], group: Group) -> None:
    """Unlike processors round differently, so the same gradients alone would let the ranks drift apart."""
    floats = [tensor for tensor in tensors if tensor.is_floating_point()]
    flat = torch.cat([tensor.reshape(-1) for tensor in floats])
    distributed.broadcast(flat, src=0, group=group)
    for tensor, part in zip(floats, flat.split([tensor.numel() for tensor in floats]), strict=True):
        tensor.copy_(part.view_as(tensor))
