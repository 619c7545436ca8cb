import pytest
from puzzles import position

from schotten_env import make_bot, move_text


def heuristic_move(game):
    return move_text(make_bot("heuristic").act(game.observe(game.to_move)))


def test_the_heuristic_does_not_spoil_a_colour_run():
    game = position("G1", "B1", stone_5=("R7 R8", "Y4 B4"))
    assert heuristic_move(game) != "G1@5"


@pytest.mark.parametrize(
    ("card", "stone", "moves"),
    [
        ("JOKER", ("R7 R8", "Y4 B4 G4"), ["JOKER@5"]),
        ("SPY", ("R8 R9", "Y4 B4 G4"), ["SPY@5"]),
        ("SHIELD", ("R2 R3", "Y4 B4 G4"), ["SHIELD@5"]),
        ("BLIND", ("R9 G9 B7", "Y1 Y2 Y3"), ["BLIND@5"]),
        ("MUD", ("P7 P8 P6", "Y7 Y8 Y9"), ["MUD@5"]),
        ("BANSHEE", ("R9 G9 B9", "Y1 Y2 Y3"), ["BANSHEE", "discard Y2"]),
        ("STRATEGIST", ("P7 P8 G1", "Y4 B4"), ["STRATEGIST", "G1"]),
        ("TRAITOR", ("Y7 Y8", "Y9 B9 G9"), ["TRAITOR", "move Y9@5"]),
    ],
)
def test_the_heuristic_saves_a_stone_with_each_tactic_card(card, stone, moves):
    game = position(f"{card} P9", "B1", stone_5=stone, discard="R6 R1 R4 Y6 Y5")
    for expected in moves:
        move = heuristic_move(game)
        assert expected in move
        game.play(move)


def test_the_heuristic_recruits_with_a_poor_hand_and_keeps_the_card_it_needs():
    owners = {1: 0, 2: 0, 3: 1, 4: 1, 6: 0, 7: 0, 8: 1, 9: 1}
    game = position("RECRUITER Y1 B3", "Y4", clan_deck="Y5 R9 R6 B9", stone_5=("R7 R8", "R4 B4"), owners=owners)
    assert heuristic_move(game) == "RECRUITER"
    while game.to_move == 0:
        game.play(heuristic_move(game))
    assert "R9" in game.to_dict()["hands"][0]
