"""Each column holds what its name says."""

import numpy as np
import pytest
from puzzles import play, position

from schotten_env import move_text
from schotten_env.features.versions import FEATURE_SETS

V1 = FEATURE_SETS[1]


def named(game):
    """The game's row, the stones' by number, and the moves' by text, each from a column's name to its value."""
    obs = game.observe(game.to_move)
    actions = np.flatnonzero(obs["action_mask"])
    features = V1.compute(obs["observation"][None], np.array([len(actions)]), actions)

    def rows(table, array):
        names = [column.name for column in table.columns(game.rules.tactics)]
        return [dict(zip(names, row.tolist(), strict=True)) for row in array]

    stones, moves = rows(V1.stones, features.stones[0]), rows(V1.moves, features.moves)
    return (
        rows(V1.game, features.game)[0],
        dict(enumerate(stones, 1)),
        dict(zip(map(move_text, actions), moves, strict=True)),
    )


def assert_has(row, **expected):
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("table", "widths"), [(V1.game, (16, 50)), (V1.stones, (60, 64)), (V1.moves, (36, 56))])
def test_every_column_has_its_own_name_and_a_meaning_and_the_base_games_come_first(table, widths):
    columns = table.columns(True)
    assert (table.width(False), table.width(True)) == widths
    assert table.columns(False) == columns[: widths[0]]
    assert len({column.name for column in columns}) == len(columns)
    assert all(column.name.isidentifier() and column.meaning.endswith(".") for column in columns)


def test_a_move_that_wins_the_round():
    game, stones, moves = named(position("R9 R6 G9", "B1", stone_3=("R7 R8", "Y2"), owners={1: 0, 2: 0, 9: 1}))
    assert_has(game, my_stones=1, their_stones=0.5, my_clan_cards=-1, my_free_slots=16 / 13 - 1, clan_deck_empty=0)
    assert_has(stones[2], next_to_end=1, at_end=0, mine=1, theirs=0, chance=1, weight=0)
    assert_has(stones[3], my_side_lacks_one=1, my_side_outs_run_held=2, my_side_total=1, from_hand_colour_run=1)
    assert_has(stones[3], their_side_lacks_two=1, their_side_outs_value_unseen=5 / 3, their_side_recency=2)
    assert_has(moves["R9@3"], value=4 / 3, completes=1, forecast_colour_run=1, forecast_mean_value=1, value_partners=1)
    assert_has(moves["R9@3"], chance=1, claims=1, wins_round=1, needed_elsewhere=0)
    assert_has(moves["R9@5"], leaves_more=1, wanted_elsewhere=1, needed_elsewhere=1, outs_value_held=1, wins_round=0)
    assert_has(moves["G9@3"], forecast_run=1, forecast_same_colour=0, from_hand_run=1, claims=0)


def test_a_card_that_proves_another_stone():
    _, _, moves = named(position("G7 N1", stone_1=("R1 R2 R3", "G8 G9")))
    assert_has(moves["G7@5"], proves_stones=1, they_want=1, they_need=1)
    assert_has(moves["N1@5"], proves_stones=0, they_want=0)


def test_tactic_cards():
    start = position("BANSHEE MUD R1", "JOKER", tactic_deck="SHIELD", stone_4=("", "SPY G5 G6", "BLIND"))
    game, stones, moves = named(start)
    assert_has(game, held_banshee=1, held_spy=0, unseen_joker=1, unseen_mud=0, behind_on_tactics=1, phase_play=1)
    assert_has(game, my_tactic_cards=1, their_tactic_cards=0.5, they_hold_tactics=1, tactic_deck=-0.8)
    assert_has(stones[4], blind=1, mud=0, their_troops=1, my_troops=0, they_completed_first=1, their_side_complete=1)
    assert_has(moves["MUD@4"], uses_tactic_card=1, card_mud=1, plays_ruse=0, reopens_their_side=1)
    assert_has(moves["BANSHEE"], plays_ruse=1, card_banshee=1)
    game, _, moves = named(play(start, "BANSHEE"))
    assert_has(game, phase_banshee=1, phase_play=0)
    assert_has(moves["discard SPY"], discards=1, card_spy=1, lifts_here=1, moves_card=0)
    assert_has(named(play(start, "discard SPY"))[2]["draw clan"], draws=1, deck=-1)
