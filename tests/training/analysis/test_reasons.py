import itertools
import random

import pytest
from puzzles import position

from schotten_env import formation
from schotten_env.core.formations import possible_kinds
from schotten_env.core.notation import CARD_NAMES
from training.analysis.reasons import reasons


def effects(game, better, played):
    return [(each["stone"] + 1, each["effect"]) for each in reasons(game, [better], [played])]


@pytest.mark.parametrize("expert", [False, True])
def test_a_move_wins_a_stone_or_leaves_it_open(expert):
    game = position("R9 B1", "Y1 Y2", stone_3=("R7 R8", "G1"), expert=expert)
    assert effects(game, "R9@3", "B1@1") == [(3, "claims"), (1, None)]
    assert effects(game, "B1@1", "R9@3") == [(3, "leaves"), (1, None)]


def test_a_move_saves_a_stone_or_gives_it_up():
    game = position("B1 B2", "Y1 Y2", stone_3=("R7 R8", "G5 B5 Y5"))
    assert effects(game, "B1@1", "B1@3") == [(3, "saves"), (1, None)]
    assert effects(game, "B1@3", "B1@1") == [(3, "gives up"), (1, None)]


def test_the_formations_left_go_by_what_the_mover_sees():
    game = position("B1 G3 G6", "R9 Y2", stone_3=("R7 R8", "G4 G5"), stone_9=("R6", ""))
    first, third = reasons(game, ["B1@1"], ["B1@3"])
    assert third["better"] == [
        {
            "cards": ["R7", "R8"],
            "kinds": ["colour_run", "same_colour", "run", "sum"],
            "total": 24,
            "is_complete": False,
        },
        {"cards": ["G4", "G5"], "kinds": ["same_colour", "run", "sum"], "total": 18, "is_complete": False},
    ]
    assert third["played"][0] == {"cards": ["R7", "R8", "B1"], "kinds": ["sum"], "total": 16, "is_complete": True}
    assert (first["better"][0]["cards"], first["played"][0]["cards"]) == (["B1"], [])


def test_the_possible_kinds_are_those_of_every_completion():
    dice = random.Random(0)
    for _ in range(150):
        size, blind, cards = dice.choice([3, 4]), dice.random() < 0.1, dice.sample(CARD_NAMES[:54], 12)
        side = dice.sample([*cards[:3], "JOKER", "SPY", "SHIELD"], dice.randint(0, size))
        supply = cards[3 : dice.randint(3, 12)]
        completions = itertools.combinations(supply, size - len(side))
        assert possible_kinds(side, size, blind, supply) == {
            formation([*side, *more], blind).kind for more in completions
        }
