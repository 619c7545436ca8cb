"""Bradley-Terry ratings on the Elo scale, with 95% intervals, from the matches of a round robin."""

import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np

from schotten_env.errors import printable
from schotten_env.type_aliases import Doubles
from training.evaluation.intervals import Z95, PairedScore
from training.evaluation.matches import Result

ELO_PER_LOGIT = 400 / math.log(10)
MAX_ITERATIONS = 500
TOLERANCE = 1e-9


class Rating(TypedDict):
    """One agent's place in a tournament.

    Attributes:
        agent: Its name.
        elo, ci95: Its rating, and the 95% confidence interval as `[low, high]`. The ratings average zero.
        score: Its score over all its games.
        steps: Its training steps, in a tournament of one run's checkpoints. Otherwise None.
    """

    agent: str
    elo: float
    ci95: list[float]
    score: float
    steps: int | None


class Standings(TypedDict):
    """A tournament, as plain JSON. Agents are in the order in which they were given.

    Attributes:
        ratings: A `Rating` for each agent.
        bounded: False if some agents took every point from all the rest. That gap may be far larger than shown.
        cross_table: `[agents][agents]`: the row's score against the column, with None on the diagonal.
        nash: Each agent's weight in the mixture that none of them beats in that table.
        results: A `Result` for each pairing.
        rules: The rule options that were played.
    """

    ratings: list[Rating]
    bounded: bool
    cross_table: list[list[float | None]]
    nash: dict[str, float]
    results: list[Result]
    rules: dict[str, Any]


class RatingFit(NamedTuple):
    elo: Doubles  # their mean is 0
    reach: Doubles  # of the 95% interval, to either side
    bounded: bool  # False if some agents took every point from all the rest, so that the gap could be any size


def fit_ratings(agents: int, scores: Mapping[tuple[int, int], PairedScore]) -> RatingFit:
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
    return RatingFit(ELO_PER_LOGIT * strengths, ELO_PER_LOGIT * Z95 * np.sqrt(variances), bounded)


def ranking(standings: Standings) -> list[int]:
    """The order in which to show the agents: a run's checkpoints as they were trained, and others from the best."""
    ratings = standings["ratings"]
    order = list(range(len(ratings)))
    return order if ratings[0]["steps"] is not None else sorted(order, key=lambda index: -ratings[index]["elo"])


def short_names(standings: Standings) -> list[str]:
    """The agents' names, for a table or a plot: without the suffix of checkpoints, or a folder that they all share."""
    names = [rating["agent"] for rating in standings["ratings"]]
    paths = [name for name in names if name.endswith(".safetensors")]  # another name may have a slash of its own
    folders = {os.path.dirname(path) for path in paths} - {""}
    shorten = paths if len(folders) == 1 and not any(":" in os.path.splitdrive(each)[1] for each in folders) else ()
    return [
        printable(os.path.basename(name) if name in shorten else name).removesuffix(".safetensors") for name in names
    ]


def _centred_inverse(information: Doubles) -> Doubles:
    """The pseudo-inverse. Games tell nothing of the mean rating, so that one direction is set aside."""
    return np.linalg.inv(information + 1 / len(information)) - 1 / len(information)
