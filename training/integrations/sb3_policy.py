"""Our networks for the feature view as MaskablePPO's policy."""

import functools
import os
import traceback
import types
from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from schotten_env.errors import SchottenError, warn
from schotten_env.features.view import LAYOUTS, view_sizes
from schotten_env.rules import Rules
from training.agents.networks import CHAMPION_NAMES
from training.checkpoint import find_checkpoint, pinned_name
from training.config.schema import NetworkConfig
from training.integrations.modules import load_module
from training.networks import seeded_policy
from training.networks.modules import MoveScorer, PairModule
from training.torch_state import one_torch_thread

_WITHOUT_EFFECT = {"net_arch", "activation_fn"}  # of SB3's `policy_kwargs`


class ScorerPolicy(MaskableActorCriticPolicy):
    """A `MoveScorer` as MaskablePPO's policy, for any environment with `view="features"`.

    It computes on one thread. The network is small, and threads that wait for each other crawl on a busy machine.
    Give its own arguments in `policy_kwargs`. `*args` and `**kwargs` are those of `MaskableActorCriticPolicy`.

    Args:
        width: The size of the `MoveScorer`'s hidden layers.
        checkpoint: A checkpoint to fine-tune in its place, as for `load_module`.
        rules: The rule options. They are needed only under a wrapper that makes a new observation space.
        network: Set in saved models, which hold a checkpoint's network settings in place of its path.
    """

    # Defaults, for pickles from before each was added.
    _names_no_version = _lacks_weights = False

    def __init__(
        self,
        *args: Any,
        width: int = 32,
        checkpoint: str | None = None,
        rules: dict[str, Any] | None = None,
        network: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.width, self.checkpoint, self.rules, self.network = width, checkpoint, rules or {}, network
        self._names_no_version, self._lacks_weights = checkpoint == "champion", bool(network and not checkpoint)
        self._saved_kwargs: dict[str, Any] = {}
        for option in sorted(_WITHOUT_EFFECT & {key for key in kwargs if kwargs[key] is not None}):
            warn(f"'{option}' has no effect on ScorerPolicy. Its size is set by 'width'.")
        kwargs.setdefault("features_extractor_class", _ObservationArray)
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        tactics = int(self.action_space.n) == view_sizes(True)[1]  # type: ignore[attr-defined]
        if self.features_dim != view_sizes(tactics)[0]:
            raise SchottenError(
                "ScorerPolicy takes the feature view as it comes. Make the environment with view='features'."
            )
        if (model := _model_with(lr_schedule)) is not None:
            self._saved_kwargs = model.policy_kwargs = dict(model.policy_kwargs)  # the original is the user's
            vars(array_of(self.observation_space))["rules"] = rules_of(self.observation_space, model.env)
        rules = Rules.of(rules_of(self.observation_space) | self.rules | {"tactics": tactics})
        self.mlp_extractor: Any = _Heads(self._module(rules))
        self.action_net, self.value_net = nn.Identity(), nn.Identity()  # type: ignore[assignment]
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]
        vars(self.optimizer)["step"] = types.MethodType(one_torch_thread()(type(self.optimizer).step), self.optimizer)

    def play_by(self, rules: dict[str, Any]) -> None:
        """Internal: go on in an environment with these rules."""
        if Rules.of(rules | self.rules) != (played := Rules.of(rules)):
            raise SchottenError(f"The 'rules' in policy_kwargs, {self.rules}, differ from the environment's: {rules}.")
        self.mlp_extractor.module.use_rules(played)

    def _module(self, rules: Rules) -> nn.Module:
        """A saved model must load in any release and on any machine, so it keeps no bare name and no path."""
        if self.checkpoint:
            module: Any = load_module(self.checkpoint, **rules.to_dict())
            self.checkpoint = pinned_name(find_checkpoint(self.checkpoint, rules), rules)
            if isinstance(module, MoveScorer):
                self.checkpoint, self._saved_kwargs["width"] = None, module.game.out_features
            elif os.path.isabs(self.checkpoint):
                self.checkpoint, self.network = None, module.network.config.model_dump(mode="json")
            self._saved_kwargs.update(checkpoint=self.checkpoint, network=self.network)
            return module
        if self.network:
            network: Any = seeded_policy(NetworkConfig(**self.network), rules.tactics, 0)
            return PairModule(network, rules)
        return MoveScorer(width=self.width, tactics=rules.tactics)

    def load_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> Any:
        """As in PyTorch. For a `state_dict` of version 0.2.0, it first finds which champion `champion` meant then."""
        device, rate = self.device, self.optimizer.defaults["lr"]
        for name in CHAMPION_NAMES if self._names_no_version else ():
            if _shapes(self.state_dict()) != _shapes(state_dict):
                self.checkpoint = name
                self._build(lambda _: rate)
                self.to(device)
        self._lacks_weights = False
        return super().load_state_dict(state_dict, *args, **kwargs)

    @one_torch_thread()
    def forward(self, obs: Any, *args: Any, **kwargs: Any) -> Any:
        """For unscaled `obs` `[games, size]`: actions `[games]`, values `[games, 1]`, log-probabilities `[games]`."""
        if self._lacks_weights:
            raise SchottenError("A saved model's policy_kwargs hold no weights. Load it, or name a 'checkpoint'.")
        if is_scaled(self.features_extractor(obs), self.mlp_extractor.module.tactics):
            raise SchottenError(
                "ScorerPolicy reads each move's stone and legality from the observation, which has been scaled. "
                "It needs no normalising: give VecNormalize norm_obs=False."
            )
        return super().forward(obs, *args, **kwargs)

    @one_torch_thread()
    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> Any:
        """For `obs` `[games, size]`, `actions` `[games]` and `action_masks` `[games, actions]`: values `[games, 1]`,
        and the actions' log-probabilities and the entropies, each `[games]`.
        """
        results = super().evaluate_actions(obs, actions, action_masks)
        for result in results:
            if result is not None and result.requires_grad and result.is_cpu:
                result.register_hook(_finish_backward_on_one_thread)
        return results

    get_distribution = one_torch_thread()(MaskableActorCriticPolicy.get_distribution)
    predict_values = one_torch_thread()(MaskableActorCriticPolicy.predict_values)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        inherited = {
            key: value for key, value in super()._get_constructor_parameters().items() if key not in _WITHOUT_EFFECT
        }
        return inherited | {key: vars(self).get(key) for key in ("width", "checkpoint", "rules", "network")}


def array_of(obs: Any) -> Any:
    """An observation's array or its space, whether or not it comes in a dict beside the mask."""
    return obs["observation"] if isinstance(obs, dict | spaces.Dict) else obs


def rules_of(space: Any, env: Any = None) -> dict[str, Any]:
    """The rules that the environment's observation space tells, or else this one, which may be from a model's file."""
    return getattr(array_of(getattr(env, "observation_space", None)), "rules", getattr(array_of(space), "rules", {}))


def is_scaled(rows: Any, tactics: bool) -> bool:
    """Whether stacked arrays of the feature view have been normalised: the column `legal` then shows it."""
    moves = LAYOUTS[tactics]["moves"]
    legal = rows[:, moves.slice][:, :: moves.shape[1]]
    return bool(((legal != 0) & (legal != 1)).any())


def _model_with(lr_schedule: Any) -> Any:
    """The model that is making its policy, if one is. It saves its own `policy_kwargs`, and hands on only a copy."""
    callers = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(None))
    models = (caller for caller in callers if isinstance(caller, BaseAlgorithm))
    return next((model for model in models if getattr(model, "lr_schedule", None) is lr_schedule), None)


def _finish_backward_on_one_thread(_gradient: Tensor) -> None:
    """SB3 calls `backward` itself. The callback at its end runs no Python, which a Ctrl-C could cut short."""
    if (threads := torch.get_num_threads()) > 1:
        torch.autograd.Variable._execution_engine.queue_callback(functools.partial(torch.set_num_threads, threads))
        torch.set_num_threads(1)


def _shapes(weights: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


class _ObservationArray(BaseFeaturesExtractor):
    """The array, whether or not it comes in a dict beside the mask."""

    def __init__(self, space: Any) -> None:
        super().__init__(space, spaces.flatdim(array_of(space)))

    def forward(self, obs: Any) -> Tensor:
        return array_of(obs)


class _Heads(nn.Module):
    """In place of SB3's `MlpExtractor`. What it calls the two latent vectors are already the logits and the value."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        logits, value = self.module(observation)
        return logits, value[:, None]

    def forward_actor(self, observation: Tensor) -> Tensor:
        return self(observation)[0]

    def forward_critic(self, observation: Tensor) -> Tensor:
        return self(observation)[1]
