import pytest
from puzzles import position

from schotten_env.errors import SchottenError
from training.play.terminal.answers import list_moves, understand


@pytest.mark.parametrize(
    ("before", "typed", "move"),
    [
        ([], "r9 3", "R9@3"),
        (["R9@3"], "T", "draw tactic"),
        (["R9@3"], "clan", "draw clan"),
        (["R9@3"], "draw clan", "draw clan"),
        (["STRATEGIST"], "r1 5", "move R1@5"),
        (["STRATEGIST"], "r1", "discard R1"),
        (["BANSHEE"], "g1", "discard G1"),
        (["TRAITOR"], "G1@2", "move G1@2"),
        (["RECRUITER", "draw clan", "draw clan", "draw clan"], "banshee", "return BANSHEE"),
    ],
)
def test_short_answers(before, typed, move):
    game = position("R9 RECRUITER STRATEGIST BANSHEE TRAITOR", tactic_deck="SPY", stone_1=("R1", "G1"))
    for earlier in before:
        game.play(earlier)
    assert understand(typed, game) == move


def test_moves_are_listed_by_card():
    assert list_moves(position("R9 B1 BANSHEE", stone_1=("R1 R2 G4", "G1"))) == "R9, B1 on 2 3 4 5 6 7 8 9; BANSHEE"


def test_a_ruses_choices_are_listed_by_card():
    game = position("TRAITOR", stone_1=("R1 R2 G4", "G1 SPY"), stone_2=("", "B3"))
    game.play("TRAITOR")
    assert list_moves(game) == "move G1, B3 to 2 3 4 5 6 7 8 9"


def test_an_unreadable_answer_gets_the_choices():
    game = position("BANSHEE", stone_1=("R1", "G1 G5"))
    game.play("BANSHEE")
    with pytest.raises(SchottenError, match="Your choices: discard G1, G5"):
        understand("that one", game)
