"""The Gymnasium environment: one learner against a built-in or given opponent."""

from typing import Any

import gymnasium
import numpy as np

from schotten_env.bots import Agent
from schotten_env.core.notation import action_number
from schotten_env.core.observations import Observation
from schotten_env.core.refusals import refusal
from schotten_env.core.states import results_of, seeds_from
from schotten_env.envs.duels import Duels
from schotten_env.envs.opponents import DEFAULT_OPPONENT
from schotten_env.envs.settings import NO_ACTION, RENDER_FPS, RENDER_MODES, Settings, not_reset
from schotten_env.game import Game
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes

_ONLY_GAME = np.zeros(1, np.int64)


class SchottenTottenEnv(gymnasium.Env[Observation, Any]):
    """Each step is one decision of the learner's, and then all of the opponent's that follow it.

    Observations, actions and rewards are those of the AEC environment, for the learner's seat.
    Versions: v0 is the first. Its default opponent never changes.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012 - the library declares it so

    def __init__(
        self,
        opponent: str | Agent = DEFAULT_OPPONENT,
        seat: int | str = "random",
        *,
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        reveal: bool = False,
        **rules: Any,
    ) -> None:
        self.rules = Rules.of(rules)
        self._settings = Settings(self.rules, illegal_action, render_mode, reveal)
        self._duels = Duels(1, opponent, seat, self._settings)
        self._playing = False
        self.render_mode = render_mode
        self.observation_space = self._settings.observation_space()
        self.action_space = self._settings.action_space()

    @property
    def game(self) -> Game:
        """The game being played. To try moves on it, take its `copy()`."""
        return self._duels.game(0)

    @property
    def seat(self) -> int:
        """The learner's player number in this game."""
        return int(self._duels.seats[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start `Game(seed)`, the game that follows the last one, or `options["position"]`."""
        seeds = self._duels.next_seeds() if seed is None else seeds_from(seed, 1)
        self._duels.start(_ONLY_GAME, seeds, options)
        super().reset(seed=None if seed is None else int(seed))
        self._playing = True
        return self._present(), {"seat": self.seat}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise not_reset()
        duels, number = self._duels, action_number(action)
        in_range = 0 <= number < self.action_space.n  # type: ignore[attr-defined]
        if not in_range and not self._settings.forfeits:
            raise refusal(duels.states, number)
        duels.play(np.array([number if in_range else NO_ACTION]))
        if not duels.over()[0]:
            return self._present(), 0.0, False, False, {"seat": self.seat}
        self._playing = False
        info = {"seat": self.seat, **results_of(duels.states).first_info()}
        return self._present(), float(duels.rewards()[0]), True, False, info

    def action_masks(self) -> Bytes:
        """The current mask, under the name that sb3-contrib asks for."""
        return self._observe()["action_mask"]

    def render(self) -> Any:
        """The board as the learner sees it, or with both hands if the environment was made with `reveal`."""
        return self._duels.render(0)

    def _observe(self) -> Observation:
        return self.game.observe(self.seat)

    def _present(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return self._observe()
