"""The Gymnasium environment: one learner against a built-in or given opponent."""

from typing import Any

import gymnasium
import numpy as np

from schotten_env.core.notation import action_number
from schotten_env.core.states import results_of, seeds_from
from schotten_env.engine.layout import AT
from schotten_env.engine.state import NOBODY, UNFINISHED
from schotten_env.envs.duels import SEATS, Duels, HasDuels
from schotten_env.envs.opponents import DEFAULT_OPPONENT
from schotten_env.envs.settings import RENDER_FPS, RENDER_MODES, Settings, not_reset
from schotten_env.errors import one_of
from schotten_env.game import Game
from schotten_env.text.describing import describe
from schotten_env.type_aliases import Bytes


class SchottenTottenEnv(HasDuels, gymnasium.Env[Any, Any]):
    """Each step is one decision of the learner's, and then all of the opponent's that follow it.

    Observations, actions and rewards are those of the AEC environment, for the learner's seat.
    Versions: v0 is the first. Its default opponent never changes.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012 - the library declares it so

    def __init__(
        self,
        opponent: Any = DEFAULT_OPPONENT,
        seat: int | str = "random",
        *,
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        reveal: bool = False,
        view: str = "cards",
        reward: str = "win",
        trust_code: bool = False,
        **rules: Any,
    ) -> None:
        self._settings = Settings(self._rules_among(rules), illegal_action, render_mode, reveal, view, reward)
        self._duels = Duels(1, opponent, seat, self._settings, trust_code)
        self._playing = False
        self.render_mode = render_mode
        self.observation_space = self._settings.observation_space()
        self.action_space = self._settings.action_space()

    @property
    def game(self) -> Game:
        """The game being played. To try moves on it, take its `copy()`."""
        return self._duels.game(self._index)

    @property
    def seat(self) -> int:
        """The learner's player number in this game. Assigning to it sets the `seat` option for the games to come."""
        return int(self._duels.seats[self._index])

    @seat.setter
    def seat(self, seat: int | str) -> None:
        self._set_seat(seat)

    def _set_seat(self, seat: int | str) -> None:
        self._duels.seat = one_of("'seat'", seat, SEATS)

    def set_opponent(self, opponent: Any) -> None:
        """Take another opponent from the next game on. A checkpoint is read now."""
        self._duels.set_opponents({self._index: opponent})

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start `Game(seed)`, the game that follows the last one, or `options["position"]`."""
        duels, index = self._duels, self._index
        seeds = duels.next_seeds(slice(index, index + 1)) if seed is None else seeds_from(seed, 1)
        duels.start(np.array([index]), seeds, options)
        super().reset(seed=None if seed is None else int(seed))
        self._playing = True
        return self._present(info := self._info(bool(duels.over()[index]))), info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise not_reset()
        duels, index, reward = self._duels, self._index, 0.0
        if self._settings.view == "text":
            action = self._settings.action_in(action, duels.observe_one(index))
        if type(action) is not int:
            action = action_number(action)
        obs = duels.exchange(index, action) if self.render_mode != "human" else None
        if obs and not obs["observation"].item(AT.game_over):  # the usual step
            return obs, 0.0, False, False, self._info(False)
        over = bool(obs) or duels.play_one(index, action)
        if over or duels.bonus is not None:
            reward = duels.collect_rewards(slice(index, index + 1)).item()
        self._playing = not over
        return self._present(info := self._info(over)), reward, over, False, info

    def action_masks(self) -> Bytes:
        """The current mask, under the name that sb3-contrib asks for."""
        return self._duels.observe_one(self._index)["action_mask"]

    def render(self) -> Any:
        """The board as the learner sees it, or with both hands if the environment was made with `reveal`."""
        return self._duels.render(self._index, self.render_mode)

    def close(self) -> None:
        """End any program that plays the opponent."""
        self._duels.opponent.close()

    def _info(self, over: bool) -> dict[str, Any]:
        """It has the same keys at every step, as those who store episodes need."""
        duels, index = self._duels, self._index
        info = {"seat": duels.seats.item(index), "winner": NOBODY, "ending": UNFINISHED, "forfeit": False}
        return info | results_of(duels.states[index : index + 1]).first_info() if over else info

    def _present(self, info: dict[str, Any]) -> Any:
        """The observation. A text has no room for the mask, which then joins the `info`."""
        if self.render_mode == "human":
            self.render()
        obs = self._duels.observe_one(self._index)
        if self._settings.view != "text":
            return obs
        info["action_mask"] = obs["action_mask"]
        return describe(obs)
