"""Intervals over seeds, on simulated runs."""

import numpy as np
import pytest

from training.evaluation.intervals import PairedScore
from training.evaluation.seeds import t_quantile
from training.studies.compare import differences, seed_mean

STUDIES = 1500


def simulated(rng, seeds, spread, strength=0.7, deals=1000):
    chances = rng.normal(strength, spread, seeds).clip(0, 1)
    return seed_mean(
        [PairedScore(rng.multinomial(deals, [(1 - p) ** 2, 0, 2 * p * (1 - p), 0, p**2])) for p in chances]
    )


@pytest.mark.parametrize(
    ("freedom", "risk", "size"),
    [(1, 0.05, 12.706), (2, 0.05, 4.303), (10, 0.01, 3.169), (200, 0.05, 1.972), (1, 1e-5, 63662)],
)
def test_students_t_is_that_of_the_tables(freedom, risk, size):
    assert t_quantile(freedom, risk) == pytest.approx(size, rel=3e-4)


@pytest.mark.parametrize(
    "groups",
    [
        [(3, 0.02)] * 2,
        [(10, 0.02)] * 2,
        [(5, 0)] * 2,
        [(3, 0.05), (10, 0.01)],
        [(3, 0.03), (12, 0.03)],
        [(4, 0.02)] * 4,
    ],
)
def test_a_difference_that_is_not_there_is_seldom_claimed(groups):
    rng = np.random.default_rng(0)
    found = [differences([simulated(rng, *group) for group in groups]) for _ in range(STUDIES)]
    share = np.mean([any(pair["verdict"] != "noise" for pair in pairs) for pairs in found])
    assert share < 0.06


def test_a_real_difference_is_found_and_a_groups_interval_covers_its_strength():
    rng = np.random.default_rng(0)
    studies = [[simulated(rng, 5, 0.02, 0.76), simulated(rng, 5, 0.02)] for _ in range(STUDIES)]
    assert np.mean([differences(means)[0]["verdict"] == "higher" for means in studies]) > 0.9
    assert 0.94 < np.mean([low <= 0.7 <= high for low, high in (means[1].interval() for means in studies)]) < 0.98


def test_runs_that_all_score_alike_prove_nothing_by_it():
    all_won, one_lost = PairedScore(np.array([0, 0, 0, 0, 10])), PairedScore(np.array([0, 0, 1, 0, 9]))
    assert differences([seed_mean([all_won] * 3), seed_mean([one_lost] * 3)])[0]["verdict"] == "noise"
