"""The native vector environment as an SB3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

from schotten_env.core.states import batch_seeds
from schotten_env.envs.vector import SchottenTottenVectorEnv
from schotten_env.errors import SchottenError
from schotten_env.rules import OPTIONS as RULE_OPTIONS
from schotten_env.type_aliases import Bytes

# What is read from the native environment, and assigned to it.
_OPTIONS = {"opponent", "seat", "render_mode", "max_episode_steps", "view", "reward", "illegal_action", "reveal"}
_OPTIONS |= {"rules", "threads", *RULE_OPTIONS}


def make_vec_env(n_envs: int, seed: int | Sequence[int] | None = None, **options: Any) -> VecEnv:
    """The vector environment as an SB3 `VecEnv`. Its observation is the array alone, `[n_envs, size]`.

    `env.unwrapped.set_opponent(x)` changes the opponent.

    Args:
        n_envs: Games played side by side.
        seed: One seed for all the games, or one for each.
        **options: Those of `gym.make_vec`, such as `opponent` and the rule options. `view` defaults to "features".
    """
    if "autoreset_mode" in options:
        raise SchottenError("An SB3 VecEnv always restarts a game in the same step. Leave out 'autoreset_mode'.")
    options.setdefault("view", "features")
    env = _Monitor(_NativeVecEnv(SchottenTottenVectorEnv(n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)))
    env.seed(seed)  # type: ignore[arg-type]
    return env


def _by_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    rows = zip(*(info[key].tolist() for key in ("seat", "winner", "ending", "forfeit")), strict=True)
    return [{"seat": seat, "winner": won, "ending": ending, "forfeit": lost} for seat, won, ending, lost in rows]


class _Monitor(VecMonitor):
    """A wrapper passes on what is read from it, but not what is assigned."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _OPTIONS:
            setattr(self.venv, name, value)
        if name not in _OPTIONS or name == "render_mode":  # every `VecEnv` has one of its own
            super().__setattr__(name, value)


class _NativeVecEnv(VecEnv):
    def __init__(self, native: SchottenTottenVectorEnv) -> None:
        native._require_arrays("An SB3 VecEnv")
        self.native = native
        self._masks: Bytes | None = None  # as of the last step or reset
        observations: Any = native.single_observation_space
        super().__init__(native.num_envs, observations["observation"], native.single_action_space)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.native, name) if name in _OPTIONS else super().__getattribute__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _OPTIONS:
            setattr(self.native, name, value)
        else:
            super().__setattr__(name, value)

    def seed(self, seed: Any = None) -> list[Any]:
        """As `BatchEnv` is seeded. With SB3's `seed + i`, runs with seeds 0 and 1 would share all games but one."""
        self._seeds = batch_seeds(super().seed()[0] if seed is None else seed, self.num_envs).tolist()
        return self._seeds

    def reset(self) -> Any:
        obs, info = self.native.reset(seed=self._seeds)
        self.reset_infos = _by_game(info)
        for game, options in enumerate(self._options):
            if options:
                env = self.native.envs[game]
                seen, self.reset_infos[game] = env.reset(seed=env.game.seed, options=options)
                for key, row in seen.items():
                    obs[key][game] = row
        self._reset_seeds()
        self._reset_options()
        self._masks = obs["action_mask"]
        return obs["observation"]

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> Any:
        obs, rewards, terminated, truncated, info = self.native.step(self._actions)
        self._masks, done = obs["action_mask"], terminated | truncated
        infos = _by_game(info)
        finals = _by_game(info["final_info"]) if "final_info" in info else []
        for game in np.flatnonzero(done).tolist():
            self.reset_infos[game], own = infos[game], finals[game]
            infos[game] = own
            own["terminal_observation"] = info["final_obs"][game]["observation"]
            own["TimeLimit.truncated"], own["is_success"] = not terminated[game], own["winner"] == own["seat"]
        for own in infos:
            own.setdefault("TimeLimit.truncated", False)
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
