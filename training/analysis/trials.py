"""Trying one decision's moves in the same sampled worlds, so that the luck of the cards cancels between them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from schotten_env.bots.endgame import UNKNOWN, solve_moves
from schotten_env.core.notation import MOVE_TEXTS
from schotten_env.engine.layout import AT
from schotten_env.engine.state import STONES
from schotten_env.games import Games
from schotten_env.type_aliases import Bytes, Floats, Integers
from training.networks.agent import decide
from training.networks.policy import Policy
from training.networks.tape import guess_hand
from training.search.playouts import QUICK_ENDGAME_NODES, play_on, play_to_the_end
from training.search.worlds import sample_worlds

_DEPTH = 5  # decisions after the candidate: fewer leave more of the value's error, and more add noise
_LEAST_TRIES = 2  # before a move is dropped
_ENDGAME_NODES = 1_000_000  # for all the moves of a decision together
# The policy's log-odds count as a head start, which matters less as worlds add up.
_PRIOR_WEIGHT, _LEAST_LOG_ODDS = 0.04, -12.0


class Estimate(NamedTuple):
    """A move's worth to its player."""

    move: str
    chance: float  # of winning, with a draw counting half
    error: float  # the standard error of its gap to the best move


class Trials:
    """It is given the mover's observation and nothing else. A move is an index into `actions`."""

    def __init__(self, policy: Policy, observation: Bytes, mask: Bytes, worlds: int, rng: np.random.Generator) -> None:
        self._policy = policy
        root = decide(policy, observation[None], mask[None])
        favourite_first = np.argsort(-root.log_probs, kind="stable")
        self.actions = root.actions[favourite_first]
        self._priors = _PRIOR_WEIGHT * (root.log_probs - root.log_probs.max())[favourite_first].clip(_LEAST_LOG_ODDS)

        is_open = not (observation[AT.clan_deck_size] or (policy.tactics and observation[AT.tactic_deck_size]))
        is_last = observation[AT.rounds_left] == 1
        # A network that never saw a series can judge only the round. The solver knows the points in the last one.
        self.whole_game = bool(policy.plays_for_points or observation[AT.rounds] == 1 or (is_open and is_last))
        belief_logits = guess_hand(policy, observation[None], mask[None])[0]
        self._worlds = sample_worlds(observation, belief_logits, worlds, rng, whole_series=True)
        if not self.whole_game:
            _play_this_round_only(self._worlds)

        self._chances = np.full((len(self.actions), worlds), np.nan)  # NaN: not tried
        self.exact = False
        if is_open and (is_last or not self.whole_game):
            outcomes = solve_moves(observation, self.actions, _ENDGAME_NODES // len(self.actions))
            self._chances[outcomes != UNKNOWN] = (outcomes[outcomes != UNKNOWN, None] + 1) / 2
            self.exact = bool((outcomes != UNKNOWN).all())

    def finalists(self, stages: Sequence[tuple[int, float]]) -> Integers:
        """Sequential halving. Each stage tries a share of the worlds, and then keeps so many moves."""
        moves = np.arange(len(self.actions))
        for kept, share in stages:
            if len(moves) > kept and not self.exact:
                totals = self._tried(moves, max(math.ceil(share * len(self._worlds)), _LEAST_TRIES)).sum(1)
                moves = np.sort(moves[np.argsort(-(totals + self._priors[moves]), kind="stable")[:kept]])
        return moves

    def estimates(self, moves: Integers, action: int | None = None) -> list[Estimate]:
        """Of these moves and that action, from all the worlds, best first. The action wins a tie."""
        given = np.flatnonzero(self.actions == action)
        moves = np.append(given, np.setdiff1d(moves, given))
        chances = self._tried(moves, len(self._worlds))
        order = np.argsort(-chances.mean(1), kind="stable")
        errors = (chances - chances[order[0]]).std(1, ddof=1) / math.sqrt(len(self._worlds))
        return [Estimate(MOVE_TEXTS[self.actions[moves[at]]], float(chances[at].mean()), errors[at]) for at in order]

    def stone_chances(self, action: int, worlds: int) -> Floats:
        """[stones, the mover and the other]: how often each holds the stone when a round that goes on so is over."""
        games = self._worlds[: 1 if self.exact else worlds]
        if not (self.exact and self.whole_game):
            _play_this_round_only(games)
        games.step(np.full(len(games), action))
        play_to_the_end(self._policy, games, _ENDGAME_NODES if self.exact else QUICK_ENDGAME_NODES)
        return (games.states["owned"][:, None] >> np.arange(STONES)[:, None] & 1).mean(0)

    def _tried(self, moves: Integers, worlds: int) -> Floats:
        """[moves, worlds]: the chance after each move in each of the first worlds."""
        rows, untried = np.nonzero(np.isnan(self._chances[moves, :worlds]))
        if len(rows):
            games = self._worlds[untried]
            games.step(self.actions[moves[rows]])
            self._chances[moves[rows], untried] = (play_on(self._policy, games, _DEPTH) + 1) / 2
        return self._chances[moves, :worlds]


def _play_this_round_only(games: Games) -> None:
    games.states["rounds"], games.states["rounds_played"], games.states["points"] = 1, 0, 0
