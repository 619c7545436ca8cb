import itertools

import numpy as np
import pytest
from moments import moments
from puzzles import position

from schotten_env.compiling import compiled
from schotten_env.engine.determinize import read_observation
from schotten_env.engine.formations import COLOUR_RUN
from schotten_env.odds.outlook import expect_cards, survey
from schotten_env.odds.workspace import own_scratch


@compiled
def _survey(observation, scratch):
    state, outlook, forecasts = scratch[0][0], scratch[1][0], scratch[2]
    read_observation(observation, state)
    expect_cards(outlook, state)
    survey(outlook, forecasts, state)


def surveyed(game):
    workspace = own_scratch()
    _survey(game.observe(game.to_move)["observation"], workspace)
    return workspace[1].copy()[0], workspace[2].copy()


def test_every_forecast_is_a_distribution_that_fits_its_record():
    for game in moments({"tactics": True}):
        for forecast in surveyed(game)[1].flat:
            if forecast["length"]:
                assert forecast["length"] <= len(forecast["chances"])
                assert forecast["chances"][: forecast["length"]].sum() == pytest.approx(1, abs=1e-4)


def test_a_formation_in_hand_is_certain_and_one_whose_cards_are_gone_is_not_counted():
    game = position("R9", "B1", stone_1=("R7 R8", "G1 G2"), stone_2=("G3", ""))
    outlook, forecasts = surveyed(game)
    assert forecasts[0, 0]["below"][COLOUR_RUN] == 0
    assert forecasts[1, 0]["below"][COLOUR_RUN] == 1
    assert outlook["chance"][0] == pytest.approx(1)


def test_the_chance_of_the_round_and_the_weight_of_a_stone_equal_a_sum_over_all_outcomes():
    def wins(stones):
        return sum(stones) >= 5 or "111" in "".join(map(str, stones))

    def round_chance(chances):
        return sum(
            np.where(mine, chances, 1 - chances).prod() * (1 + wins(mine) - wins([1 - s for s in mine])) / 2
            for mine in itertools.product([0, 1], repeat=9)
        )

    outlook, _ = surveyed(moments({})[3])
    won, lost = outlook["chance"].copy(), outlook["chance"].copy()
    won[2], lost[2] = 1, 0
    assert outlook["round_chance"] == pytest.approx(round_chance(outlook["chance"]))
    assert outlook["weight"][2] == pytest.approx(round_chance(won) - round_chance(lost))
