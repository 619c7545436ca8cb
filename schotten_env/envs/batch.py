"""Many games at once, with both seats in the caller's hands."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schotten_env.core.deals import dealt_states, start_of
from schotten_env.core.observations import Observation, blank_observations, full_states, observe_movers
from schotten_env.core.refusals import refusal
from schotten_env.core.states import (
    Results,
    batch_seeds,
    blank_results,
    copy_of,
    following_seeds,
    results_of,
)
from schotten_env.engine.actions import NO_ACTION
from schotten_env.engine.calls import ALL_LEGAL, first_illegal, start_games, step_and_observe
from schotten_env.engine.state import FORFEIT, UNFINISHED
from schotten_env.envs.settings import (
    RENDER_FPS,
    RENDER_MODES,
    HasSettings,
    Settings,
    checked_actions,
    checked_games,
    not_reset,
)
from schotten_env.envs.stepping import CountsForfeits, take_actions, whole_or_abandoned
from schotten_env.errors import whole_number
from schotten_env.features.view import movers_view
from schotten_env.game import Game
from schotten_env.threads import Threads, in_parts, with_own_threads
from schotten_env.type_aliases import Bytes, Flags, Floats, Integers, Seeds

_WHERE = " in game {}".format
_PLAIN_GAMES_FOR_A_THREAD = 1024


class BatchEnv(CountsForfeits, HasSettings):
    """`num_envs` games, each of which restarts as soon as it ends.

    Batches with different seeds share no deals. With a list of seeds, game `i` starts as `Game(seed=seed[i])`.
    Observations and actions have a leading axis of games, and are those of the player in `to_move`.
    `threads` share the work of a step, with the same results for any number.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": RENDER_FPS}  # noqa: RUF012 - as in the libraries
    _lifted: Integers | None = None
    _abandoned = False
    _own_seeds: dict[int, int] | None = None  # of the games that still play from a position, which has its own

    def __init__(
        self,
        num_envs: int,
        seed: int | Sequence[int] | None = None,
        *,
        illegal_action: str = "raise",
        render_mode: str | None = None,
        reveal: bool = False,
        view: str = "cards",
        reward: str = "win",
        threads: int = 1,
        **rules: Any,
    ) -> None:
        self._settings = Settings(self._rules_among(rules), illegal_action, render_mode, reveal, view, reward)
        self._settings.refuse_text("A BatchEnv")
        self._threads = Threads(threads)
        self.num_envs = checked_games(num_envs)
        self.render_mode = render_mode
        self.single_observation_space = self._settings.observation_space()
        self.single_action_space = self._settings.action_space()
        self.states = dealt_states(batch_seeds(seed, self.num_envs), self.rules)
        self._last_actions = np.full(self.num_envs, NO_ACTION)
        self._lifted = self._settings.nothing_lifted(self.num_envs)
        self._begun = False

    @property
    def to_move(self) -> Integers:
        """The player whose decision it is, in each game."""
        return self.states["to_move"].astype(np.int64)

    @with_own_threads
    def reset(self, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None) -> Observation:
        """Start every game: from `seed`, else the constructor's seed at first, else each from the seed that follows."""
        if seed is not None:
            seeds = batch_seeds(seed, self.num_envs)
        else:
            seeds = self._seeds()
            seeds = following_seeds(seeds) if self._begun else seeds
        self.states, last_action = self._settings.begin(seeds, options)
        self._own_seeds = {game: int(seeds[game]) for game in np.flatnonzero(self.states["seed"] != seeds).tolist()}
        self._last_actions = np.full(self.num_envs, NO_ACTION if last_action is None else last_action)
        self._lifted = self._settings.nothing_lifted(self.num_envs)
        self._abandoned = False
        return self._present(self.observe())

    @whole_or_abandoned
    @with_own_threads
    def step(self, actions: Any) -> tuple[Observation, Floats, Flags, dict[str, NDArray[Any]]]:
        """Take an action in each game. Returns observations, rewards by player, which games ended, and how.

        Where a game ended, the observation is already that of the next one.
        """
        if self._abandoned:
            raise not_reset()
        actions = checked_actions(actions, self.num_envs)
        is_plain = self._lifted is None and self._settings.reward == "win" and not self._own_seeds
        obs, results, made = self._step_plainly(actions) if is_plain else self._step_in_general(actions)
        if self._settings.forfeits and FORFEIT in results.endings:
            self._count_forfeit()
        done = results.endings != UNFINISHED
        made[done], self._last_actions = NO_ACTION, made
        return self._present(obs), results.rewards, done, {**results.info(), "points": results.points}

    @with_own_threads
    def observe(self) -> Observation:
        """The current observations again, in fresh arrays."""
        if self._lifted is None:
            return observe_movers(self.states, self.rules.tactics)
        return movers_view(self.states, self._lifted, self.rules.tactics)

    def state(self) -> Bytes:
        """For critics: each mover's observation array, and then the hidden cards."""
        return full_states(self.states, self.rules.tactics)

    def game(self, index: int) -> Game:
        """A copy of one of the games."""
        index = whole_number("A game's index", index, 0, self.num_envs - 1)
        return self._settings.game(copy_of(self.states[index : index + 1]), int(self._last_actions[index]))

    def render(self) -> tuple[Any, ...]:
        """Each game, as its mover sees it."""
        games = map(self.game, range(self.num_envs))
        return tuple(self._settings.render(game, game.to_move, self.render_mode) for game in games)

    def close(self) -> None:
        """End its threads. Another step would start them again."""
        self._threads.close()

    def _abandon(self) -> None:
        self._abandoned = True

    def _seeds(self) -> Seeds:
        seeds = self.states["seed"].copy()
        for game, seed in (self._own_seeds or {}).items():
            seeds[game] = seed
        return seeds

    def _step_plainly(self, actions: Integers) -> tuple[Observation, Results, Integers]:
        obs, results = blank_observations(self.num_envs, self._settings.rules.tactics), blank_results(self.num_envs)
        forfeits, start = self._settings.forfeits, start_of(self._settings.rules)

        def step_part(rows: slice) -> int:
            own, seen = Results._make(array[rows] for array in results), (array[rows] for array in obs.values())
            return step_and_observe(self.states[rows], actions[rows], forfeits, start, (*own,), *seen)

        if self._threads.count == 1 or self.num_envs < 2 * _PLAIN_GAMES_FOR_A_THREAD:
            game = step_and_observe(self.states, actions, forfeits, start, (*results,), *obs.values())
        elif (game := ALL_LEGAL if forfeits else first_illegal(self.states, actions)) == ALL_LEGAL:
            in_parts(step_part, self.num_envs, _PLAIN_GAMES_FOR_A_THREAD)
        if game != ALL_LEGAL:
            raise refusal(self.states[game:], int(actions[game]), _WHERE(game))
        return obs, results, actions

    def _step_in_general(self, actions: Integers) -> tuple[Observation, Results, Integers]:
        made, bonus = take_actions(self._settings, self.states, actions, self._lifted, _WHERE)
        results = results_of(self.states)
        if bonus is not None:
            results.rewards[:] += bonus
        if self._own_seeds:
            for game in self._own_seeds.keys() & np.flatnonzero(results.endings != UNFINISHED).tolist():
                self.states["seed"][game] = self._own_seeds.pop(game)
        start_games(self.states, True, start_of(self.rules))
        return self.observe(), results, np.where(made == NO_ACTION, self._last_actions, made)

    def _present(self, obs: Observation) -> Observation:
        self._begun = True
        if self.render_mode == "human":
            self.render()
        return obs
