"""The native Gymnasium vector environment: many single-agent games in one array."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from schotten_env.core.observations import Observation
from schotten_env.core.states import all_rows, batch_seeds, following_seeds, is_seed_list, results_of, seeds_from
from schotten_env.engine.state import OVER
from schotten_env.envs.base import METADATA, checked_games, whole_step
from schotten_env.envs.episodes import Options, checked_render_mode
from schotten_env.envs.single import SchottenTottenEnv
from schotten_env.envs.single_agent import DEFAULT_OPPONENT, SingleAgentEnvironment, SingleAgentEpisodes
from schotten_env.errors import SchottenError, one_of, whole_number
from schotten_env.threads import Threads, with_own_threads
from schotten_env.type_aliases import Bytes, Seeds

Array: TypeAlias = NDArray[Any]

_MODES = [mode.value for mode in AutoresetMode]


class SchottenTottenVectorEnv(SingleAgentEnvironment, VectorEnv[Observation, Any, Array]):
    """Gives what `num_envs` single-agent environments would under Gymnasium's `SyncVectorEnv`, much faster.

    By default a game that has ended restarts on the next step, which ignores its action.
    `threads` share the work of a step, with the same results for any number.
    `copy` and `disable_env_checker` are Gymnasium's, and change nothing: arrays are always fresh, and no checker runs.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Any = DEFAULT_OPPONENT,
        seat: int | str = "random",
        *,
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        reveal: bool = False,
        view: str = "cards",
        reward: str = "win",
        trust_code: bool = False,
        threads: int = 1,
        autoreset_mode: str | AutoresetMode = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        copy: bool = True,
        disable_env_checker: bool | None = None,
        **rules: Any,
    ) -> None:
        self.num_envs, played = checked_games(num_envs), self._rules_among(rules)
        options = Options(illegal_action, reveal, view, reward)
        self._episodes = SingleAgentEpisodes(self.num_envs, played, options, opponent, seat, trust_code)
        self._episodes.threads = Threads(threads)
        self.autoreset_mode, self.max_episode_steps = autoreset_mode, max_episode_steps
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space = self._episodes.view.observation_space(played)
        self.single_action_space = self._episodes.view.action_space(played)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def autoreset_mode(self) -> Any:
        return self.metadata["autoreset_mode"]

    @autoreset_mode.setter
    def autoreset_mode(self, mode: str | AutoresetMode) -> None:
        chosen = AutoresetMode(one_of("'autoreset_mode'", getattr(mode, "value", mode), _MODES))
        self.metadata = self.metadata | {"autoreset_mode": chosen}

    @property
    def max_episode_steps(self) -> int | None:
        """The step at which an episode is truncated, as by Gymnasium's `TimeLimit`."""
        return self._episodes.max_steps or None

    @max_episode_steps.setter
    def max_episode_steps(self, steps: int | None) -> None:
        self._episodes.max_steps = 0 if steps is None or steps == -1 else whole_number("'max_episode_steps'", steps, 1)

    @functools.cached_property
    def envs(self) -> list[SchottenTottenEnv]:
        """Each game as a single environment, which shares its state with this one."""
        return [_SubEnv(self, index) for index in range(self.num_envs)]

    @property
    def seat(self) -> int | str:
        """The `seat` option. Assigning to it takes effect from each game's next start."""
        return self._episodes.seat

    @seat.setter
    def seat(self, seat: int | str) -> None:
        self._episodes.set_seat(seat)

    def set_opponent(self, opponent: Any) -> None:
        """Give every game another opponent from its next start on. A checkpoint is read now."""
        self._episodes.lineup.change(dict.fromkeys(range(self.num_envs), opponent))

    @with_own_threads
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start game `i` from `seed + i`, or from `seed[i]`. `options["reset_mask"]` picks the games; else all."""
        seeds, starting = self._seeds(seed), self._reset_mask(options)
        self._episodes.start(np.flatnonzero(starting), seeds[starting], options)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        return self._present(starting)

    @whole_step
    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        episodes, idle = self._episodes, self._episodes.ended
        if self.autoreset_mode == AutoresetMode.DISABLED and idle.any():
            raise SchottenError(f"Game {idle.argmax()} has ended. Call reset(options={{'reset_mask': ended}}).")
        episodes.phases[idle] = OVER  # so that a truncated game ignores its action too
        episodes.step(actions)
        episodes.let_opponent_play()
        terminated, truncated = episodes.games.is_over & ~idle, np.zeros(self.num_envs, bool)
        rewards = episodes.collect_results().rewards[all_rows(self.num_envs), episodes.seats].astype(np.float64)
        rewards[idle] = 0
        if episodes.max_steps:
            episodes.steps += 1
            truncated = (episodes.steps >= episodes.max_steps) & ~idle
        episodes.ended = ended = terminated | truncated
        restarting, final = ended if self.autoreset_mode == AutoresetMode.SAME_STEP else idle, {}
        if restarting is ended and ended.any():
            final = self._final_info(ended)
        if len(rows := restarting.nonzero()[0]):
            episodes.start(rows)
        obs, info = self._present(np.ones(self.num_envs, bool))
        return obs, rewards, terminated, truncated, info | final

    @with_own_threads
    def action_masks(self) -> Bytes:
        """The current masks, a row for each game."""
        return self._episodes.observe()["action_mask"]

    def render(self) -> tuple[Any, ...]:
        """Each game, as its learner sees it."""
        seats = enumerate(self._episodes.seats.tolist())
        return tuple(self._episodes.render(row, seat, self.render_mode) for row, seat in seats)

    def close(self, **options: Any) -> None:
        """End its threads, and any program that plays the opponent. Another step would start them again."""
        super().close(**options)
        self._episodes.lineup.close()
        self._threads.close()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Call a method of each game's environment, or read an attribute."""
        if name == "set_opponent":  # once for all, so that one agent answers all games in one batch
            self.set_opponent(*args, **kwargs)
            return (None,) * self.num_envs
        found = (env.get_wrapper_attr(name) for env in self.envs)
        return tuple(value(*args, **kwargs) if callable(value) else value for value in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each game's environment: to one value, or to its own from a list."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise SchottenError(f"Give one value, or a list of {self.num_envs}: one for each game.")
        if name == "opponent":
            self._episodes.lineup.change(dict(enumerate(values)))
        elif name == "seat" and all(value == values[0] for value in values):
            self.seat = values[0]
        else:
            for env, value in zip(self.envs, values, strict=True):
                setattr(env, name, value)

    def _seeds(self, seed: Any) -> Seeds:
        following = following_seeds(self._episodes.seeds)
        if is_seed_list(seed):
            given = batch_seeds(seed, self.num_envs)
            return np.where([own is None for own in seed], following, given)
        return following if seed is None else seeds_from(seed, self.num_envs)

    def _reset_mask(self, options: Any) -> Array:
        everything = np.ones(self.num_envs, bool)
        mask = np.asarray(options.get("reset_mask", everything)) if isinstance(options, dict) else everything
        if mask.shape != everything.shape or mask.dtype != bool or not (self._episodes.is_ready or mask.all()):
            raise SchottenError(f"'reset_mask' must be {self.num_envs} booleans, all true on the first reset.")
        return mask

    def _info(self, games: Array, obs: Observation | None = None) -> dict[str, Any]:
        """In Gymnasium's form: zeros for the other games, and a mask beside each key."""
        episodes = self._episodes
        values = {"seat": episodes.seats.copy(), **results_of(episodes.games.states).info()}
        if not episodes.view.gives_arrays:
            values["action_mask"] = (obs or episodes.observe())["action_mask"]
        info = values if games.all() else {key: (array.T * games).T for key, array in values.items()}
        return info | {f"_{key}": games.copy() for key in values}

    def _final_info(self, ended: Array) -> dict[str, Any]:
        final_obs = np.full(self.num_envs, None)
        for row in np.flatnonzero(ended).tolist():
            obs = self._episodes.observe_one(row)
            final_obs[row] = obs if self._episodes.view.gives_arrays else obs["observation"]
        info = {"final_obs": final_obs, "_final_obs": ended.copy()}
        return info | {"final_info": self._info(ended), "_final_info": ended.copy()}

    def _present(self, games: Array) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        obs = self._episodes.observe()
        return obs if self._episodes.view.gives_arrays else obs["observation"], self._info(games, obs)


class _SubEnv(SchottenTottenEnv):
    """One game of a vector environment."""

    def __init__(self, vector: SchottenTottenVectorEnv, index: int) -> None:
        self._vector, self._index, self.spec = vector, index, vector.spec
        self.observation_space, self.action_space = vector.single_observation_space, vector.single_action_space

    @property
    def _episodes(self) -> SingleAgentEpisodes:  # type: ignore[override]
        return self._vector._episodes

    @property
    def render_mode(self) -> str | None:
        return self._vector.render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._vector.render_mode = mode
