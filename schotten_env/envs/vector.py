"""The native Gymnasium vector environment: many one-learner games in one array."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from schotten_env.bots import Agent
from schotten_env.core.observations import Observation
from schotten_env.core.states import checked_seed, results_of, seeds_from
from schotten_env.envs.duels import Duels
from schotten_env.envs.opponents import DEFAULT_OPPONENT
from schotten_env.envs.settings import RENDER_FPS, RENDER_MODES, Settings, checked_actions, checked_games
from schotten_env.errors import SchottenError
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Seeds

Array: TypeAlias = NDArray[Any]


class SchottenTottenVectorEnv(VectorEnv[Observation, Any, Array]):
    """Gives what `num_envs` one-learner environments would under Gymnasium's `SyncVectorEnv`, much faster.

    A game that has ended restarts on the next step, which ignores its action.
    """

    metadata = {  # noqa: RUF012 - the library declares it so
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": RENDER_FPS,
    }

    def __init__(
        self,
        num_envs: int = 1,
        opponent: str | Agent = DEFAULT_OPPONENT,
        seat: int | str = "random",
        *,
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        reveal: bool = False,
        **rules: Any,
    ) -> None:
        self.rules = Rules.of(rules)
        settings = Settings(self.rules, illegal_action, render_mode, reveal)
        self.num_envs = checked_games(num_envs)
        self._duels = Duels(self.num_envs, opponent, seat, settings)
        self._ended = np.zeros(self.num_envs, bool)
        self.render_mode = render_mode
        self.single_observation_space = settings.observation_space()
        self.single_action_space = settings.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start game `i` from `seed + i`, or from `seed[i]`. `options["reset_mask"]` picks the games; else all."""
        seeds = self._seeds(seed)
        games = np.flatnonzero(self._reset_mask(options))
        self._duels.start(games, seeds[games], options)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        self._ended[games] = False
        return self._present(), self._seat_info()

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        duels = self._duels
        duels.play(checked_actions(actions, self.num_envs))
        ended = duels.over() & ~self._ended
        if len(games := np.flatnonzero(self._ended)):
            duels.start(games, duels.next_seeds()[games])
        self._ended = ended.copy()
        info = self._seat_info()
        if ended.any():
            for key, values in results_of(duels.states).info().items():
                info[key], info[f"_{key}"] = values * ended, ended.copy()
        return self._present(), duels.rewards(), ended, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Bytes:
        """The current masks, a row for each game."""
        return self._duels.observe()["action_mask"]

    def render(self) -> tuple[Any, ...]:
        """Each game, as its learner sees it."""
        return tuple(self._duels.render(game) for game in range(self.num_envs))

    def _seeds(self, seed: Any) -> Seeds:
        if seed is None:
            return self._duels.next_seeds()
        if not isinstance(seed, list | tuple | np.ndarray):
            return seeds_from(seed, self.num_envs)
        if np.shape(seed) != (self.num_envs,):
            raise SchottenError(f"Give one seed, or a list of {self.num_envs}: one for each game.")
        following = self._duels.next_seeds().tolist()
        return np.array([following[game] if own is None else checked_seed(own) for game, own in enumerate(seed)], "u8")

    def _reset_mask(self, options: Any) -> Array:
        everything = np.ones(self.num_envs, bool)
        mask = np.asarray(options.get("reset_mask", everything)) if isinstance(options, dict) else everything
        if mask.shape != everything.shape or mask.dtype != bool or not (self._duels.begun or mask.all()):
            raise SchottenError(f"'reset_mask' must be {self.num_envs} booleans, all true on the first reset.")
        return mask

    def _seat_info(self) -> dict[str, Any]:
        return {"seat": self._duels.seats.copy(), "_seat": np.ones(self.num_envs, bool)}

    def _present(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return self._duels.observe()
