"""The Gymnasium environment: one learner against a built-in or given opponent."""

from typing import Any

import gymnasium
import numpy as np

from schotten_env.core.states import results_of, seeds_from
from schotten_env.engine.calls import FINISHED
from schotten_env.engine.state import FORFEIT, NOBODY, OVER, UNFINISHED
from schotten_env.envs.base import METADATA
from schotten_env.envs.episodes import NotReset, Options, checked_render_mode
from schotten_env.envs.single_agent import DEFAULT_OPPONENT, SingleAgentEnvironment, SingleAgentEpisodes
from schotten_env.errors import SchottenError
from schotten_env.game import Game
from schotten_env.type_aliases import Bytes


class SchottenTottenEnv(SingleAgentEnvironment, gymnasium.Env[Any, Any]):
    """Each step is one decision of the learner's, and then all of the opponent's that follow it.

    Observations, actions and rewards are those of the AEC environment, for the learner's seat.
    Versions: v0 is the first. Its default opponent never changes.
    """

    metadata = METADATA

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
        options = Options(illegal_action, reveal, view, reward)
        self._episodes = SingleAgentEpisodes(1, self._rules_among(rules), options, opponent, seat, trust_code)
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = self._episodes.view.observation_space(self.rules)
        self.action_space = self._episodes.view.action_space(self.rules)

    @property
    def game(self) -> Game:
        """The game being played. To try moves on it, take its `copy()`."""
        return self._episodes.game(self._index)

    @property
    def seat(self) -> int:
        """The learner's player number in this game. Assigning to it sets the `seat` option for the games to come."""
        return self._episodes.seats.item(self._index)

    @seat.setter
    def seat(self, seat: int | str) -> None:
        if len(self._episodes.seats) > 1:
            raise SchottenError("The games of a vector environment share one 'seat' option. Set it for all of them.")
        self._episodes.set_seat(seat)

    def set_opponent(self, opponent: Any) -> None:
        """Take another opponent from the next game on. A checkpoint is read now."""
        self._episodes.lineup.change({self._index: opponent})

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Start `Game(seed)`, the game that follows the last one, or `options["position"]`."""
        episodes, row = self._episodes, self._index
        episodes.start(np.array([row]), None if seed is None else seeds_from(seed, 1), options)
        super().reset(seed=None if seed is None else int(seed))
        return self._present(episodes.phases.item(row) == OVER)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        episodes, row, reward = self._episodes, self._index, 0.0
        if not episodes.is_ready or episodes.ended.item(row):
            raise NotReset
        if episodes.view.step_one(episodes.games.states[row : row + 1], action, episodes.forfeit) != FINISHED:
            episodes.let_opponent_play()
        elif episodes.games.states[row]["ending"] == FORFEIT:
            episodes.count_forfeit()
        terminated, truncated = episodes.phases.item(row) == OVER, False
        if terminated or episodes.options.reward != "win":
            reward = episodes.collect_results(slice(row, row + 1)).rewards.item(self.seat)
        if episodes.max_steps:  # in a vector
            episodes.steps[row] += 1
            truncated = episodes.steps.item(row) >= episodes.max_steps
        if terminated or truncated:
            episodes.ended[row] = True
        obs, info = self._present(terminated)
        return obs, reward, terminated, truncated, info

    def action_masks(self) -> Bytes:
        """The current mask, under the name that sb3-contrib asks for."""
        return self._episodes.mask_one(self._index)

    def render(self) -> Any:
        """The board as the learner sees it, or with both hands if the environment was made with `reveal`."""
        return self._episodes.render(self._index, self.seat, self.render_mode)

    def close(self) -> None:
        """End any program that plays the opponent."""
        self._episodes.lineup.close()

    def _present(self, is_over: bool) -> tuple[Any, dict[str, Any]]:
        """The observation, and an `info` with the same keys at every step, as those who store episodes need."""
        episodes, row = self._episodes, self._index
        if self.render_mode == "human":
            self.render()
        obs = episodes.observe_one(row)
        info = {"seat": episodes.seats.item(row), "winner": NOBODY, "ending": UNFINISHED, "forfeit": False}
        if is_over:
            info |= results_of(episodes.games.states[row : row + 1]).first_info()
        if episodes.view.gives_arrays:
            return obs, info
        return obs["observation"], info | {"action_mask": obs["action_mask"]}
