"""Intervals in which the unit is a training run, so that they cover the randomness of training and of the deals."""

import functools
import math
import statistics
from collections.abc import Sequence
from typing import Literal, NamedTuple

LEAST_SEEDS = 3  # two give a spread, but one too unsure to judge by

Verdict = Literal["higher", "lower", "noise", "too few seeds"]


class SeedMean(NamedTuple):
    """The mean score of some runs that differ only in their seed."""

    mean: float
    variance: float  # of that mean
    seeds: int
    most: float = 1.0  # that a score can be

    @classmethod
    def of(cls, scores: Sequence[float], least_variance: float, most: float = 1.0) -> "SeedMean":
        """`least_variance` is what the deals alone give a run. Runs that agree better than that do so by chance."""
        variance = max(statistics.variance(scores) if len(scores) > 1 else 0.0, least_variance)
        return cls(statistics.fmean(scores), variance / len(scores), len(scores), most)

    def interval(self) -> list[float]:
        """Student's 95% interval. One run says nothing of the spread, and gets 0 to `most`."""
        reach = _reach(self.variance, self.seeds - 1, 0.05)
        return [max(0.0, self.mean - reach), min(self.most, self.mean + reach)]


def difference(one: SeedMean, other: SeedMean, pairs: int = 1) -> tuple[list[float], Verdict]:
    """Welch's interval for `one` less `other`, widened by Bonferroni's rule so that all `pairs` hold together.

    Welch's degrees of freedom flatter a small group beside a large one, so they are capped at those of two small ones.
    """
    seeds, gap, variance = min(one.seeds, other.seeds), one.mean - other.mean, one.variance + other.variance
    welch = variance**2 / sum(each.variance**2 / (each.seeds - 1) for each in (one, other)) if seeds > 1 else 0
    reach = _reach(variance, min(round(welch, 1), 2 * (seeds - 1)), 0.05 / pairs)
    interval = [max(-one.most, gap - reach), min(one.most, gap + reach)]
    if seeds < LEAST_SEEDS:
        return interval, "too few seeds"
    return interval, "noise" if abs(gap) <= reach else "higher" if gap > 0 else "lower"


def _reach(variance: float, freedom: float, risk: float) -> float:
    return math.sqrt(variance) * t_quantile(freedom, risk) if freedom else math.inf


@functools.cache
def t_quantile(freedom: float, risk: float) -> float:
    """The size that Student's t exceeds with this chance. Not by SciPy, which Numba would load at every start."""
    import mpmath

    def excess(log_t: float) -> float:
        tails = mpmath.betainc(freedom / 2, 0.5, 0, freedom / (freedom + mpmath.exp(2 * log_t)), regularized=True)
        return mpmath.log(tails / risk)

    return math.exp(mpmath.findroot(excess, (0, 16), solver="illinois", tol=1e-18, verify=False))
