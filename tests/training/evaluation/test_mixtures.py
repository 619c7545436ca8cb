"""The equilibrium of a cross table, and the NashConv of a mixture."""

import numpy as np
import pytest
from sample_agents import Lowest, schotten

from schotten_env import SchottenError
from training import nash_conv, tournament
from training.evaluation.mixtures import equilibrium_mixture


def test_a_weighted_cycle_has_its_known_mixture():
    lead = np.array([[0, 1, -2, 1], [-1, 0, 3, 1], [2, -3, 0, 1], [-1, -1, -1, 0]]) / 10
    assert equilibrium_mixture(0.5 + lead) == pytest.approx([3 / 6, 2 / 6, 1 / 6, 0])


@pytest.mark.parametrize(("agents", "levels"), [(2, 1), (5, 2), (12, 2), (30, 400), (100, 3), (100, 400)])
def test_no_agent_beats_the_mixture_even_among_ties(agents, levels):
    for seed in range(3):
        points = np.random.default_rng(seed).integers(levels, size=(agents, agents)) / levels
        weights = equilibrium_mixture(scores := (1 + points - points.T) / 2)
        assert (weights >= 0).all()
        assert weights.sum() == pytest.approx(1)
        assert (weights @ scores).min() == pytest.approx(0.5, abs=1e-8)


def test_a_tournament_gives_and_shows_its_mixture(capsys):
    assert tournament(["random", "heuristic", "random"], 20)["nash"] == {"random": 0, "heuristic-v1": 1}
    lines = schotten(capsys, "tournament", "random", "heuristic", "--games", 20)[1].splitlines()
    assert [line.split()[-1] for line in lines if "Elo" in line or " to " in line] == ["Nash", "100.0%", "0.0%"]


def test_a_mixture_is_drawn_once_for_each_game():
    alone = [nash_conv(agent, "small") for agent in ("heuristic", "champion")]
    assert nash_conv({"heuristic": 2, Lowest(): 0}, "small") == pytest.approx(alone[0])
    assert 0 < nash_conv({"heuristic": 1, "champion": 1}, "small") < np.mean(alone) - 1e-3
    by_game, by_move = nash_conv({"heuristic": 1, "random": 1}, "medium"), nash_conv("noisy:0.5:heuristic", "medium")
    assert abs(by_game - by_move) > 0.01


@pytest.mark.parametrize("mixture", [{}, {"random": 0}, {"random": -1, "heuristic": 2}, {"name": "random"}])
def test_bad_weights_are_refused(mixture):
    with pytest.raises(SchottenError, match="A mixture gives each agent a weight"):
        nash_conv(mixture, "small")
