"""The one search, under the `search:` agent, the analysis and the exploiter: sequential halving over sampled worlds.

A world is one determinization: a whole game that agrees with the observation. All moves are played out in the same
worlds, so most luck cancels, and after each stage the worse moves are dropped (Karnin, Koren and Somekh, 2013).
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from schotten_env.games import Games
from schotten_env.type_aliases import Doubles, Floats, Integers

Schedule: TypeAlias = Sequence[tuple[int, float]]  # for each stage: its moves, and the share of the worlds by its end

PRIOR_WEIGHT = 0.08  # what a unit of log-odds adds to a move's sum over the worlds, so it matters less as they add up
_LEAST_LOG_ODDS = -12.0
_WINS_AT_ONCE = 1.0  # above every other prior, since in a few worlds a risky move may look as good


class Trials(NamedTuple):
    """What a search found. The moves that lasted longest come first, and the best of them first of all."""

    actions: Integers  # [moves]
    priors: Doubles  # [moves]: log-odds against the policy's favourite
    results: Doubles  # [moves, worlds]: values to the mover, from -1 to 1. NaN once a move has been dropped

    def values(self) -> Doubles:
        """[moves]: each is compared with the best in the worlds that they shared, which may have been lucky ones."""
        return (self.results[0].mean() + np.nanmean(self.results - self.results[0], 1)).clip(-1, 1)

    def probabilities(self) -> Doubles:
        """[moves]: the policy's, reweighted by the evidence. They rank the moves as the search does."""
        logits = self.priors + np.nansum(self.results - self.results[0], 1) / PRIOR_WEIGHT
        return (odds := np.exp(logits - logits.max())) / odds.sum()


def search(
    actions: Integers,
    log_probs: Floats | Doubles,
    sample_worlds: Callable[[int], Games],
    roll_out: Callable[[Games], Floats],
    worlds: int,
    schedule: Schedule,
    keep: int | None = None,
) -> Trials:
    """Try the likeliest of one decision's `actions` `[moves]`, whose `log_probs` `[moves]` are the policy's.

    `sample_worlds(count)` gives games in which the mover is player 0, and `roll_out(games)` gives that player's values
    `[games]`. The action `keep` is tried in every world, however badly it does.
    """
    games, ranking = sample_worlds(worlds), np.argsort(-log_probs, kind="stable")
    priors = (log_probs - log_probs.max()).clip(_LEAST_LOG_ODDS).astype(np.float64)
    results, played = np.full((len(actions), worlds), np.nan), 0
    for candidates, share in schedule:
        left = ranking[(np.arange(len(ranking)) < candidates) | (actions[ranking] == keep)]
        if len(fresh := np.arange(played, played := math.ceil(share * worlds))):
            trials = games[np.tile(fresh, len(left))]
            trials.step(actions[left].repeat(len(fresh)))
            priors[left[(trials.rewards[:, 0] > 0).reshape(len(left), -1).all(1)]] = _WINS_AT_ONCE
            results[left[:, None], fresh] = roll_out(trials).reshape(len(left), -1)
        ranking = left[np.argsort(-results[left, :played].sum(1) - PRIOR_WEIGHT * priors[left], kind="stable")]
    order = np.append(ranking, np.setdiff1d(np.flatnonzero(~np.isnan(results[:, 0])), ranking))
    return Trials(actions[order], priors[order], results[order])
