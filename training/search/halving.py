"""Sequential halving: spending more and more worlds on fewer and fewer moves."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from schotten_env.type_aliases import Floats, Integers


class Stage(NamedTuple):
    candidates: int
    worlds: int  # fresh ones, which all candidates share
    decisions: int  # played in each after the candidate


def sequential_halving(
    actions: Integers, priors: Floats, stages: Iterable[Stage], worth: Callable[[Integers, int, int], Floats]
) -> int:
    """The best of the actions, which come likeliest first. Its merit is its mean worth plus its prior.

    `worth(actions, worlds, decisions)` sums each one's over the worlds.
    """
    ranking, totals, played = np.arange(len(actions)), np.zeros(len(actions)), 0
    for candidates, worlds, decisions in stages if len(actions) > 1 else ():
        ranking = ranking[:candidates]
        if worlds:
            totals[ranking] += worth(actions[ranking], worlds, decisions)
            played += worlds
            ranking = ranking[np.argsort(-(totals[ranking] / played + priors[ranking]), kind="stable")]
    return int(actions[ranking[0]])
