"""The score of a match in which each deal is played from both seats, and its 95% interval."""

import dataclasses
import math
import statistics

import numpy as np

from schotten_env.type_aliases import Bytes, Integers

Z95 = statistics.NormalDist().inv_cdf(0.975)
DEAL_SCORES = np.linspace(0, 1, 5)  # the mean of a deal's two games: from two losses to two wins


@dataclasses.dataclass
class PairedScore:
    """How many deals ended with each of `DEAL_SCORES`. Deals are independent; the two games of one are not."""

    counts: Integers = dataclasses.field(default_factory=lambda: np.zeros(len(DEAL_SCORES), np.int64))

    def add(self, results: Bytes) -> None:
        """Count games, given as 1, 0 or -1, with the two of each deal next to each other."""
        self.counts += np.bincount(results.reshape(-1, 2).sum(axis=1) + 2, minlength=len(DEAL_SCORES))

    @property
    def deals(self) -> int:
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        return float(self.counts @ DEAL_SCORES / self.deals)

    @property
    def squared_deviations(self) -> float:
        return float(self.counts @ (DEAL_SCORES - self.mean) ** 2)

    def interval(self) -> list[float]:
        """Agresti and Coull's interval, over deals.

        About two imagined deals lost from both seats, and as many won, keep it from shrinking to a point when all deals
        end alike, as at 100%.
        """
        counts = self.counts + Z95**2 / 2 * np.isin(DEAL_SCORES, (0, 1))
        centre = float(counts @ DEAL_SCORES / counts.sum())
        reach = Z95 * math.sqrt(counts @ (DEAL_SCORES - centre) ** 2) / float(counts.sum())
        return [max(0.0, centre - reach), min(1.0, centre + reach)]
