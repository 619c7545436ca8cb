"""Intervals and ratings, on simulated matches whose true strengths are known."""

import itertools
import math

import numpy as np
import pytest

from training.evaluation.intervals import PairedScore
from training.evaluation.ratings import fit_ratings

# How a deal's two games go together: luck that swaps sides with the seats, none, and deals that suit one agent.
COUPLINGS = (-0.6, 0.0, 0.6)


def deal_chances(score, coupling):
    """The chance of each of a deal's five results, for an agent that wins each game with chance `score`."""
    miss = 1 - score
    independent = np.array([miss**2, 0, 2 * score * miss, 0, score**2])
    opposite = np.array([max(0, miss - score), 0, 2 * min(score, miss), 0, max(0, score - miss)])
    alike = np.array([miss, 0, 0, 0, score])
    return (1 - abs(coupling)) * independent + abs(coupling) * (alike if coupling > 0 else opposite)


def score_coverage(chances, deals, trials=2000):
    truth = chances @ np.linspace(0, 1, 5)
    matches = np.random.default_rng(0).multinomial(deals, chances, trials)
    return np.mean([low <= truth <= high for low, high in (PairedScore(counts).interval() for counts in matches)])


def rating_coverage(elo, deals, coupling, trials=400):
    generator, elo = np.random.default_rng(0), np.array(elo) - np.mean(elo)
    chances = {
        (first, second): deal_chances(1 / (1 + 10 ** ((elo[second] - elo[first]) / 400)), coupling)
        for first, second in itertools.combinations(range(len(elo)), 2)
    }
    fits = [
        fit_ratings(len(elo), {pair: PairedScore(generator.multinomial(deals, odds)) for pair, odds in chances.items()})
        for _ in range(trials)
    ]
    return np.mean([abs(fit.elo - elo) <= fit.reach for fit in fits])


def match(lost=0, split=0, won=0):
    return PairedScore(np.array([lost, 0, split, 0, won]))


@pytest.mark.parametrize("coupling", COUPLINGS)
@pytest.mark.parametrize("score", [0.5, 0.75, 0.95])
@pytest.mark.parametrize("deals", [200, 2000])
def test_the_interval_of_a_score_covers_the_truth_95_times_in_100(deals, score, coupling):
    assert 0.935 <= score_coverage(deal_chances(score, coupling), deals) <= 0.97


def test_the_interval_covers_the_truth_with_draws():
    assert 0.935 <= score_coverage(np.array([0.1, 0.1, 0.3, 0.3, 0.2]), 500) <= 0.965


@pytest.mark.parametrize("coupling", COUPLINGS)
@pytest.mark.parametrize(("deals", "score"), [(1, 0.5), (5, 0.5), (10, 0.8), (50, 0.99), (200, 0.998)])
def test_with_few_games_or_few_losses_the_interval_errs_on_the_safe_side(deals, score, coupling):
    assert score_coverage(deal_chances(score, coupling), deals) >= 0.94


def test_the_interval_at_100_percent_has_width_and_narrows_with_games():
    (few, top), (many, same_top) = match(won=10).interval(), match(won=1000).interval()
    assert 0.6 < few < 0.75 < 0.99 < many < top == same_top == 1
    assert match(lost=10).interval() == pytest.approx([0, 1 - few])


def test_luck_that_cancels_within_a_deal_narrows_the_interval():
    assert np.ptp(match(lost=50, split=900, won=50).interval()) < np.ptp(match(lost=500, won=500).interval()) / 3


def test_games_are_paired_with_their_neighbours():
    score = PairedScore()
    score.add(np.array([1, 1, 1, -1, 0, 1, -1, -1], np.int8))
    assert score.counts.tolist() == [1, 0, 1, 1, 1]


@pytest.mark.parametrize("coupling", COUPLINGS)
@pytest.mark.parametrize(
    ("elo", "deals"),
    [([-150, -20, 30, 140], 200), ([-150, -20, 30, 140], 20), ([-800, 100, 300, 400], 200), (range(0, 800, 100), 50)],
)
def test_the_intervals_of_ratings_cover_the_truth_95_times_in_100(elo, deals, coupling):
    assert 0.925 <= rating_coverage(list(elo), deals, coupling) <= 0.975


def test_ratings_are_on_the_elo_scale_around_zero():
    fit = fit_ratings(2, {(0, 1): match(lost=10_000, won=100_000)})
    assert fit.elo == pytest.approx([200, -200], abs=0.1)
    assert fit.bounded


@pytest.mark.parametrize("agents", [2, 3, 12])
@pytest.mark.parametrize("deals", [1, 100_000])
def test_perfect_scores_give_finite_ratings_in_order_and_say_that_the_gaps_are_unbounded(agents, deals):
    fit = fit_ratings(agents, dict.fromkeys(itertools.combinations(range(agents), 2), match(won=deals)))
    assert (np.diff(fit.elo) < 0).all()
    assert all(0 < reach < math.inf for reach in fit.reach)
    assert not fit.bounded


def test_a_circle_of_perfect_scores_is_a_tie():
    fit = fit_ratings(3, {(0, 1): match(won=50), (1, 2): match(won=50), (0, 2): match(lost=50)})
    assert fit.elo == pytest.approx([0, 0, 0], abs=1e-6)
    assert fit.bounded
