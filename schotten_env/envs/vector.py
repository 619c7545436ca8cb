"""The native Gymnasium vector environment: many one-learner games in one array."""

import functools
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from schotten_env.core.observations import Observation
from schotten_env.core.states import batch_seeds, is_seed_list, results_of, seeds_from
from schotten_env.engine.state import OVER
from schotten_env.envs.duels import SEATS, Duels, HasDuels
from schotten_env.envs.opponents import DEFAULT_OPPONENT
from schotten_env.envs.settings import RENDER_FPS, RENDER_MODES, Settings, checked_actions, checked_games
from schotten_env.envs.single import SchottenTottenEnv
from schotten_env.envs.stepping import whole_or_abandoned
from schotten_env.errors import IllegalMove, SchottenError, one_of, shown, whole_number
from schotten_env.text.describing import describe
from schotten_env.threads import Threads, with_own_threads
from schotten_env.type_aliases import Bytes, Integers, Seeds

Array: TypeAlias = NDArray[Any]

_MODES = [mode.value for mode in AutoresetMode]


class SchottenTottenVectorEnv(HasDuels, VectorEnv[Observation, Any, Array]):
    """Gives what `num_envs` one-learner environments would under Gymnasium's `SyncVectorEnv`, much faster.

    By default a game that has ended restarts on the next step, which ignores its action.
    `threads` share the work of a step, with the same results for any number.
    `copy` and `disable_env_checker` are Gymnasium's, and change nothing: arrays are always fresh, and no checker runs.
    """

    metadata = {  # noqa: RUF012 - the library declares it so
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
    }
    _steps: Integers | None = None  # of each game's episode, under a limit
    _max_steps = 0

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
        settings = Settings(self._rules_among(rules), illegal_action, render_mode, reveal, view, reward)
        self.autoreset_mode = autoreset_mode
        self._threads = Threads(threads)
        self.num_envs = checked_games(num_envs)
        self._duels = Duels(self.num_envs, opponent, seat, settings, trust_code)
        self._ended = np.zeros(self.num_envs, bool)
        self.max_episode_steps = max_episode_steps
        self.render_mode = render_mode
        self.single_observation_space = settings.observation_space()
        self.single_action_space = settings.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def _settings(self) -> Settings:  # type: ignore[override]
        return self._duels.settings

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
        return self._max_steps or None

    @max_episode_steps.setter
    def max_episode_steps(self, steps: int | None) -> None:
        self._max_steps = 0 if steps is None or steps == -1 else whole_number("'max_episode_steps'", steps, 1)
        if self._max_steps and self._steps is None:
            self._steps = np.zeros(self.num_envs, np.int64)

    @functools.cached_property
    def envs(self) -> list[SchottenTottenEnv]:
        """Each game as a single environment, which shares its state with this one."""
        return [_SubEnv(self, index) for index in range(self.num_envs)]

    @property
    def seat(self) -> int | str:
        """The `seat` option. Assigning to it takes effect from each game's next start."""
        return self._duels.seat

    @seat.setter
    def seat(self, seat: int | str) -> None:
        self._duels.seat = one_of("'seat'", seat, SEATS)

    def set_opponent(self, opponent: Any) -> None:
        """Give every game another opponent from its next start on. A checkpoint is read now."""
        self._duels.set_opponents(dict.fromkeys(range(self.num_envs), opponent))

    @with_own_threads
    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start game `i` from `seed + i`, or from `seed[i]`. `options["reset_mask"]` picks the games; else all."""
        seeds, starting = self._seeds(seed), self._reset_mask(options)
        games = np.flatnonzero(starting)
        self._duels.start(games, seeds[games], options)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._begin_episodes(games)
        return self._present(), self._info(starting)

    @whole_or_abandoned
    @with_own_threads
    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        duels, idle = self._duels, self._ended
        if self.autoreset_mode == AutoresetMode.DISABLED and idle.any():
            raise SchottenError(f"Game {idle.argmax()} has ended. Call reset(options={{'reset_mask': ended}}).")
        actions = checked_actions(self._read(actions) if self.view == "text" else actions, self.num_envs)
        if self._steps is not None:
            duels.states["phase"][idle] = OVER  # so that a truncated game ignores its action too
        duels.play(actions)
        terminated, rewards = duels.over() & ~idle, np.where(idle, 0.0, duels.collect_rewards())
        truncated = self._count_step(slice(None)) & ~idle if self._max_steps else np.zeros(self.num_envs, bool)
        ended = terminated | truncated
        info: dict[str, Any] = {}
        restarts_now = self.autoreset_mode == AutoresetMode.SAME_STEP
        if restarts_now and np.count_nonzero(ended):
            final_obs = np.full(self.num_envs, None)
            final_obs[ended] = [self._observe_one(game) for game in np.flatnonzero(ended).tolist()]
            info = {
                "final_obs": final_obs,
                "_final_obs": ended.copy(),
                "final_info": self._info(ended),
                "_final_info": ended.copy(),
            }
        games, self._ended = np.flatnonzero(ended if restarts_now else idle), ended
        if len(games):
            duels.start(games, duels.next_seeds()[games])
            self._begin_episodes(games)
        info = self._info(np.ones(self.num_envs, bool)) | info
        return self._present(), rewards, terminated, truncated, info

    @with_own_threads
    def action_masks(self) -> Bytes:
        """The current masks, a row for each game."""
        return self._duels.observe()["action_mask"]

    def render(self) -> tuple[Any, ...]:
        """Each game, as its learner sees it."""
        return tuple(self._duels.render(game, self.render_mode) for game in range(self.num_envs))

    def close(self, **options: Any) -> None:
        """End its threads, and any program that plays the opponent. Another step would start them again."""
        super().close(**options)
        self._duels.opponent.close()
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
            self._duels.set_opponents(dict(enumerate(values)))
        elif name == "seat" and all(value == values[0] for value in values):
            self.seat = values[0]
        else:
            for env, value in zip(self.envs, values, strict=True):
                setattr(env, name, value)

    def _abandon(self) -> None:
        self._duels.begun = False

    def _begin_episodes(self, games: Integers | int) -> None:
        self._ended[games] = False
        if self._steps is not None:
            self._steps[games] = 0

    def _count_step(self, games: slice | int) -> Any:
        """Whether each of these games has reached the limit."""
        assert self._steps is not None
        self._steps[games] += 1
        return self._steps[games] >= self._max_steps

    def _seeds(self, seed: Any) -> Seeds:
        if seed is None:
            return self._duels.next_seeds()
        if not is_seed_list(seed):
            return seeds_from(seed, self.num_envs)
        given = batch_seeds(seed, self.num_envs)
        return np.where([own is None for own in seed], self._duels.next_seeds(), given)

    def _reset_mask(self, options: Any) -> Array:
        everything = np.ones(self.num_envs, bool)
        mask = np.asarray(options.get("reset_mask", everything)) if isinstance(options, dict) else everything
        if mask.shape != everything.shape or mask.dtype != bool or not (self._duels.begun or mask.all()):
            raise SchottenError(f"'reset_mask' must be {self.num_envs} booleans, all true on the first reset.")
        return mask

    def _read(self, answers: Any) -> list[int]:
        if not isinstance(answers, list | tuple | np.ndarray) or len(answers) != self.num_envs:
            raise IllegalMove(f"Give a list of {self.num_envs} texts, an action for each game, not {shown(answers)}.")
        idle, read = self._ended | self._duels.over(), self._settings.action_in
        return [0 if idle[game] else read(answer, self._duels.observe_one(game)) for game, answer in enumerate(answers)]

    def _info(self, games: Array) -> dict[str, Any]:
        """In Gymnasium's form: zeros for the other games, and a mask beside each key."""
        values = {"seat": self._duels.seats, **results_of(self._duels.states).info()}
        if self.view == "text":
            values["action_mask"] = self.action_masks()
        info = {key: (array.T * games).T for key, array in values.items()}
        return info | {f"_{key}": games.copy() for key in values}

    def _observe_one(self, game: int) -> Any:
        obs = self._duels.observe_one(game)
        return describe(obs) if self.view == "text" else obs

    def _present(self) -> Any:
        if self.render_mode == "human":
            self.render()
        return tuple(map(self._observe_one, range(self.num_envs))) if self.view == "text" else self._duels.observe()


class _SubEnv(SchottenTottenEnv):
    """One game of a vector environment."""

    def __init__(self, vector: SchottenTottenVectorEnv, index: int) -> None:
        self._vector, self._duels, self._index = vector, vector._duels, index
        self._settings, self.spec = vector._settings, vector.spec
        self.observation_space, self.action_space = vector.single_observation_space, vector.single_action_space

    @property
    def render_mode(self) -> str | None:
        return self._vector.render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._vector.render_mode = mode

    def reset(self, **arguments: Any) -> tuple[Observation, dict[str, Any]]:
        started = super().reset(**arguments)
        self._vector._begin_episodes(self._index)
        return started

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        obs, reward, terminated, _, info = super().step(action)
        truncated = bool(self._vector._max_steps and self._vector._count_step(self._index))
        self._playing = not (terminated or truncated)
        return obs, reward, terminated, truncated, info

    def _set_seat(self, seat: int | str) -> None:
        raise SchottenError("The games of a vector environment share one 'seat' option. Set it for all of them.")

    @property
    def _playing(self) -> bool:
        return not self._vector._ended[self._index]

    @_playing.setter
    def _playing(self, playing: bool) -> None:
        self._vector._ended[self._index] = not playing
