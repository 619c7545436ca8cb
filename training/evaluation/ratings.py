"""Bradley-Terry ratings on the Elo scale, with 95% intervals, from the matches of a round robin."""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from training.evaluation.intervals import Z95, PairedScore

Floats: TypeAlias = NDArray[np.float64]

ELO_PER_LOGIT = 400 / math.log(10)
MAX_ITERATIONS = 500
TOLERANCE = 1e-9


class Ratings(NamedTuple):
    elo: Floats  # their mean is 0
    reach: Floats  # of the 95% interval, to either side
    bounded: bool  # False if some agents took every point from all the rest, so that the gap could be any size


def fit_ratings(agents: int, scores: Mapping[tuple[int, int], PairedScore]) -> Ratings:
    """Ratings from the first agent's score in each pairing. Different pairings must have had different deals.

    Firth's correction keeps ratings finite at 100%: it adds a fraction of a drawn game to each pairing, less than one
    game for each agent. The intervals are sandwich estimates from the spread between deals, so they assume neither
    that a deal's two games are independent nor that the agents lie on one scale.
    """
    first, second = np.array(list(scores)).T
    design = np.eye(agents)[first] - np.eye(agents)[second]  # [pairings, agents]
    games = np.array([2 * score.deals for score in scores.values()])
    points = games * np.array([score.mean for score in scores.values()])

    strengths, imagined = np.zeros(agents), np.zeros(len(games))
    for _ in range(MAX_ITERATIONS):
        expected = (1 + np.tanh(design @ strengths / 2)) / 2  # the logistic function, free of overflow
        weights = (games + imagined) * expected * (1 - expected)
        inverse = _centred_inverse(design.T @ (weights[:, None] * design))
        imagined = weights * (design @ inverse * design).sum(axis=1)  # each pairing's leverage
        step = inverse @ design.T @ (points + imagined / 2 - (games + imagined) * expected)
        strengths += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < TOLERANCE:
            break

    # A deal is worth twice its mean score in points. The imagined games count as wholly uncertain.
    spread = 4 * np.array([score.squared_deviations for score in scores.values()]) + imagined
    variances = spread @ (design @ inverse) ** 2
    took_points = np.eye(agents, dtype=bool)
    took_points[first, second], took_points[second, first] = points > 0, points < games
    bounded = bool(np.linalg.matrix_power(took_points, agents).all())
    return Ratings(ELO_PER_LOGIT * strengths, ELO_PER_LOGIT * Z95 * np.sqrt(variances), bounded)


def _centred_inverse(information: Floats) -> Floats:
    """The pseudo-inverse. Games tell nothing of the mean rating, so that one direction is set aside."""
    return np.linalg.inv(information + 1 / len(information)) - 1 / len(information)
