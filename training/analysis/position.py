"""One decision as a judge tries it: from the mover's observation, and nothing else."""

import functools
import math
from typing import NamedTuple

import numpy as np

from schotten_env.bots.endgame import UNKNOWN, solve_endgames, solve_moves
from schotten_env.core.notation import MOVE_TEXTS
from schotten_env.core.observations import Observation
from schotten_env.engine.layout import AT
from schotten_env.engine.state import STONES
from schotten_env.games import Games
from schotten_env.type_aliases import Floats
from training.networks.agent import decide
from training.networks.policy import Policy
from training.search.halving import Schedule, search
from training.search.players import Players
from training.search.playouts import QUICK_ENDGAME_NODES, play_on
from training.search.worlds import sample_worlds

_ENDGAME_NODES = 1_000_000  # for all the moves of a decision together


class Estimate(NamedTuple):
    """A move's value to its player."""

    move: str
    chance: float  # of winning, with a draw counting half
    error: float  # the standard error of its gap to the best move


class JudgedPosition:
    def __init__(self, policy: Policy, obs: Observation, rng: np.random.Generator) -> None:
        observation, mask = obs.values()
        self._policy, self._root = policy, decide(policy, observation[None], mask[None])
        self._sample = functools.partial(sample_worlds, policy, obs, rng, whole_series=True)
        is_open = not (observation[AT.clan_deck_size] or (policy.tactics and observation[AT.tactic_deck_size]))
        is_last, actions = observation[AT.rounds_left] == 1, self._root.actions
        # A network that never saw a series can judge only the round. The solver knows the points in the last one.
        self.whole_game = bool(policy.plays_for_points or observation[AT.rounds] == 1 or (is_open and is_last))
        self._outcomes = np.full(len(actions), UNKNOWN, np.int8)
        if is_open and (is_last or not self.whole_game):
            self._outcomes = solve_moves(observation, actions, _ENDGAME_NODES // len(actions))
        self.exact = bool((self._outcomes != UNKNOWN).all())

    def estimates(self, worlds: int, schedule: Schedule, action: int | None) -> list[Estimate]:
        """Of the moves that last to the schedule's end, and of that action, best first. The action wins a tie."""
        actions, log_probs, results = self._root.actions, self._root.log_probs, np.zeros((len(self._outcomes), worlds))
        if not self.exact:
            sample = functools.partial(self._worlds, self.whole_game)
            roll_out = functools.partial(play_on, Players(self._policy))
            trials, results[:] = search(actions, log_probs, sample, roll_out, worlds, schedule, action), np.nan
            results[np.searchsorted(actions, trials.actions)] = trials.results
        results[self._outcomes != UNKNOWN] = self._outcomes[self._outcomes != UNKNOWN, None]
        chances = (results + 1) / 2
        means = chances.mean(1).round(6)  # mirrored moves differ only by rounding
        order = [at for at in np.lexsort([-log_probs, actions != action, -means]) if not np.isnan(means[at])]
        errors = (chances - chances[order[0]]).std(1, ddof=1) / math.sqrt(worlds)
        return [Estimate(MOVE_TEXTS[actions[at]], float(means[at]), errors[at]) for at in order]

    def stone_chances(self, action: int, worlds: int) -> Floats:
        """[stones, the mover and the other]: how often each holds the stone when a round that goes on so is over.

        Both sides make the policy's best moves, or the solver's where it can hold a draw or better.
        """
        games = self._worlds(self.exact and self.whole_game, 1 if self.exact else worlds)
        games.step(actions := np.full(len(games), action))
        while len(playing := np.flatnonzero(~games.is_over)):
            observations = games[playing].observe()["observation"]
            solved, outcomes = solve_endgames(observations, _ENDGAME_NODES if self.exact else QUICK_ENDGAME_NODES)
            actions[playing] = np.where(
                outcomes >= 0, solved, Players(self._policy).moves_and_values(games[playing])[0]
            )
            games.step(actions)
        return (games.states["owned"][:, None] >> np.arange(STONES)[:, None] & 1).mean(0)

    def _worlds(self, whole_game: bool, count: int) -> Games:
        games = self._sample(count)
        if not whole_game:
            games.states["rounds"], games.states["rounds_played"], games.states["points"] = 1, 0, 0
        return games
