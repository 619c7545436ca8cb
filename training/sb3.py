"""For sb3-contrib's MaskablePPO: a policy class, a `VecEnv`, and a trained model as an agent."""

import os
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from torch import Tensor, nn

from schotten_env.bots.base import CheckedAgent
from schotten_env.bots.feature_agent import FeatureAgent
from schotten_env.core.observations import Observation, sizes
from schotten_env.core.states import batch_seeds
from schotten_env.envs.vector import SchottenTottenVectorEnv
from schotten_env.errors import SchottenError, warn
from schotten_env.features.view import LAYOUTS, view_sizes
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Integers
from training.agents.names import CHAMPION_NAMES
from training.export import load_module
from training.networks.modules import MoveScorer

try:
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from stable_baselines3.common.vec_env import VecEnv, VecMonitor
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("training.sb3 needs sb3-contrib: pip install sb3-contrib", name=error.name) from error

__all__ = ["ScorerPolicy", "as_agent", "make_agent", "make_vec_env"]

_WITHOUT_EFFECT = {"net_arch", "activation_fn"}  # of SB3's `policy_kwargs`


class ScorerPolicy(MaskableActorCriticPolicy):
    """A `MoveScorer` as MaskablePPO's policy, for any environment with `view="features"`.

    `policy_kwargs` may give its `width`, or a `checkpoint` of ours to fine-tune in its place. For a series, that
    needs the environment's `rules` too, as a dict.
    """

    def __init__(
        self,
        *args: Any,
        width: int = 32,
        checkpoint: str | None = None,
        rules: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> None:
        self.width, self.checkpoint, self.rules = width, checkpoint, rules or {}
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
        module = (
            load_module(self.checkpoint, **self.rules | {"tactics": tactics})
            if self.checkpoint
            else MoveScorer(width=self.width, tactics=tactics)
        )
        self.mlp_extractor: Any = _Heads(module)
        self.action_net, self.value_net = nn.Identity(), nn.Identity()  # type: ignore[assignment]
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]

    def load_state_dict(self, state_dict: Any, *args: Any, **kwargs: Any) -> Any:
        """When these weights were saved, `champion` may have meant an earlier one, of another shape."""
        device, rate = self.device, self.optimizer.defaults["lr"]
        for name in CHAMPION_NAMES if self.checkpoint == "champion" else ():
            if _shapes(self.state_dict()) != _shapes(state_dict):
                self.checkpoint = name
                self._build(lambda _: rate)
                self.to(device)
        return super().load_state_dict(state_dict, *args, **kwargs)

    def forward(self, obs: Any, *args: Any, **kwargs: Any) -> Any:
        """Called once for each step of a rollout, and so the place to see that the view has not been changed."""
        moves = LAYOUTS[self.mlp_extractor.module.tactics]["moves"]
        legal = self.features_extractor(obs)[:, moves.slice][:, :: moves.shape[1]]
        if ((legal != 0) & (legal != 1)).any():
            raise SchottenError(
                "ScorerPolicy reads each move's stone and legality from the observation, which has been scaled. "
                "It needs no normalising: give VecNormalize norm_obs=False."
            )
        return super().forward(obs, *args, **kwargs)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        inherited = {
            key: value for key, value in super()._get_constructor_parameters().items() if key not in _WITHOUT_EFFECT
        }
        return inherited | {"width": self.width, "checkpoint": self.checkpoint, "rules": self.rules}


def make_vec_env(n_envs: int, seed: int | None = None, **options: Any) -> VecEnv:
    """An SB3 `VecEnv` on the native vector environment, whose options it takes. `view` defaults to "features".

    Its observation is the array alone, and `env.set_opponent(x)` changes the opponent.
    """
    if "autoreset_mode" in options:
        raise SchottenError("An SB3 VecEnv always restarts a game in the same step. Leave out 'autoreset_mode'.")
    options.setdefault("view", "features")
    env = _Monitor(_NativeVecEnv(SchottenTottenVectorEnv(n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)))
    env.seed(seed)
    return env


def as_agent(model: Any, **rules: Any) -> CheckedAgent:
    """A trained model as an ordinary agent that plays its best move. Its spaces say which view and game it knows.

    The agent shares the model's weights and any `VecNormalize` statistics, and so changes as the model learns.
    `copy.deepcopy` freezes it.
    """
    policy, actions = model.policy, int(model.action_space.n)
    tactics = actions in (sizes(True)[1], view_sizes(True)[1])
    if Rules.of({"tactics": tactics} | rules).tactics != tactics:
        raise SchottenError(f"This model plays only with tactics={tactics}.")
    kind = _CardAgent if actions == sizes(tactics)[1] else FeatureAgent
    space = model.observation_space
    size = spaces.flatdim(space["observation"] if isinstance(space, spaces.Dict) else space)
    if not isinstance(policy, MaskableActorCriticPolicy) or (size, actions) not in (
        sizes(tactics),
        view_sizes(tactics),
    ):
        raise SchottenError(
            "as_agent takes a MaskablePPO model that was trained on either view as it comes. For any other, "
            "give schotten_env.FeatureAgent a function that asks it."
        )
    return kind(_Predict(policy, model.get_vec_normalize_env()), tactics=tactics)


def make_agent(seed: int, argument: str = "", **rules: Any) -> CheckedAgent:
    """For `py:training.sb3:make_agent:model.zip`. SB3's files hold pickles, so load only those that you trust."""
    if not argument:
        raise SchottenError("Name the model's file, as in py:training.sb3:make_agent:model.zip.")
    with torch.random.fork_rng(devices=[]):
        return as_agent(
            MaskablePPO.load(os.path.expanduser(argument), device="cpu", custom_objects={"seed": None}), **rules
        )


def _shapes(weights: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}


class _ObservationArray(BaseFeaturesExtractor):
    """The array, whether or not it comes in a dict beside the mask."""

    def __init__(self, space: Any) -> None:
        super().__init__(space, spaces.flatdim(space["observation"] if isinstance(space, spaces.Dict) else space))

    def forward(self, obs: Any) -> Tensor:
        return obs["observation"] if isinstance(obs, dict) else obs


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


class _Predict:
    def __init__(self, policy: Any, normalizer: Any) -> None:
        self.policy, self.scaling = policy, None
        if normalizer is not None and normalizer.norm_obs:  # the wrapper itself would bring its environments along
            statistics = normalizer.obs_rms
            statistics = statistics["observation"] if isinstance(statistics, dict) else statistics
            self.scaling = statistics, normalizer.epsilon, normalizer.clip_obs

    def __getstate__(self) -> dict[str, Any]:
        self.policy.action_dist.distribution = None  # it holds the last update's graph, which cannot be copied
        return vars(self)

    def __call__(self, obs: Observation) -> Integers:
        if self.scaling is not None:
            statistics, epsilon, limit = self.scaling
            scaled = (obs["observation"] - statistics.mean) / np.sqrt(statistics.var + epsilon)
            obs = obs | {"observation": scaled.clip(-limit, limit).astype(np.float32)}
        seen = obs if isinstance(self.policy.observation_space, spaces.Dict) else obs["observation"]
        return self.policy.predict(seen, action_masks=obs["action_mask"], deterministic=True)[0]


class _CardAgent(CheckedAgent):
    def __init__(self, predict: _Predict, tactics: bool) -> None:
        self._predict, self.tactics = predict, tactics

    def _decide(self, observations: Bytes, masks: Bytes) -> Integers:
        if masks.shape[1] != sizes(self.tactics)[1]:
            raise SchottenError(f"This model plays only with tactics={self.tactics}.")
        return self._predict({"observation": observations, "action_mask": masks})


class _HasOpponent(VecEnv):
    @property
    def opponent(self) -> Any:
        return self.get_attr("opponent", 0)[0]

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_attr("opponent", opponent)


class _Monitor(VecMonitor, _HasOpponent):
    """A wrapper passes on what is read from it, but not what is assigned."""


class _NativeVecEnv(_HasOpponent):
    def __init__(self, native: SchottenTottenVectorEnv) -> None:
        self.native = native
        self._masks: Bytes | None = None  # as of the last step or reset
        observations: Any = native.single_observation_space
        super().__init__(native.num_envs, observations["observation"], native.single_action_space)

    def seed(self, seed: Any = None) -> list[Any]:
        """As `BatchEnv` is seeded. With SB3's `seed + i`, runs with seeds 0 and 1 would share all games but one."""
        self._seeds = batch_seeds(super().seed()[0] if seed is None else seed, self.num_envs).tolist()
        return self._seeds

    def reset(self) -> Any:
        obs, _ = self.native.reset(seed=self._seeds)
        for game, options in enumerate(self._options):
            if options:
                env = self.native.envs[game]
                for key, row in env.reset(seed=env.game.seed, options=options)[0].items():
                    obs[key][game] = row
        self._reset_seeds()
        self._reset_options()
        self._masks = obs["action_mask"]
        return obs["observation"]

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        obs, rewards, done, _, info = self.native.step(self._actions)
        self._masks = obs["action_mask"]
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": False} for _ in range(self.num_envs)]
        for game in np.flatnonzero(done):
            infos[game] |= {key: values[game].item() for key, values in info["final_info"].items() if key[0] != "_"}
            infos[game]["terminal_observation"] = info["final_obs"][game]["observation"]
            infos[game]["is_success"] = infos[game]["winner"] == infos[game]["seat"]
        return obs["observation"], rewards.astype(np.float32), done, infos

    def set_opponent(self, opponent: Any) -> None:
        self.native.set_opponent(opponent)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        if method_name == "action_masks":  # asked at every step, and mostly known already
            masks = self.native.action_masks() if self._masks is None else self._masks
            return list(masks[list(self._get_indices(indices))])
        self._masks = None
        if indices is None:
            return list(self.native.call(method_name, *args, **kwargs))
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.native.envs[game], attr_name) for game in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        if indices is None:
            self.native.set_attr(attr_name, [value] * self.num_envs)
        else:
            for game in self._get_indices(indices):
                setattr(self.native.envs[game], attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> list[Any]:
        return list(self.native.render())

    def close(self) -> None:
        self.native.close()
