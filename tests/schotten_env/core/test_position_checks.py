"""Slips in copying a table: which stop advice, which are only pointed out, and that real play has none."""

import random

import pytest
from moments import MAIN_RULES, rules_id
from puzzles import as_seen_by, position

from schotten_env import Game
from schotten_env.game_files import Position

HAND = ["Y1", "Y2", "Y3", "Y4", "Y5", "Y6"]
TACTIC = {"rules": {"tactics": True}, "hands": [[*HAND, "JOKER"], ["?"] * 7]}


def table(owners=(), **more):
    """As a player copies it. `stone_3=("R1 R2", "G4")` gives both sides, and a third text the modes."""
    stones = []
    for number in range(1, 10):
        mine, theirs, modes = (text.split() for text in [*more.pop(f"stone_{number}", ("", "")), ""][:3])
        first = 0 if len(mine) == len(theirs) == 3 else None
        owner = dict(owners).get(number)
        stones.append({"sides": [mine, theirs], "modes": modes, "owner": owner, "first_complete": first})
    return {"to_move": 0, "hands": [HAND, ["?"] * 6], "stones": stones} | more


STOPPING = [
    (table(hands=[HAND, ["?"]]), "Their hand has 1 of its 6 cards"),
    (table(hands=[["?"] * 5, HAND]), "Their hand has 5 of its 6 cards"),
    (table(hands=[HAND, []]), "Their hand has 0 of its 6 cards"),
    (table(hands=[HAND, ["?"] * 7]), "Their hand has 7 of its 6 cards"),
    (table(stone_1=("", "", "MUD"), **TACTIC), "should add up to the 1 on the table"),
    (table(stone_1=("", "", "BLIND"), tactics_played=[0, 0], **TACTIC), "should add up to the 1 on the table"),
    (table(discard=["BANSHEE"], **TACTIC), "should add up to the 1 on the table"),
    (table(stone_1=("SPY", ""), tactics_played=[0, 1], **TACTIC), "should count each troop"),
    (table(discard=["BANSHEE", "TRAITOR"], tactics_played=[0, 2], **TACTIC), "nobody may get two ahead"),
    (table(discard=["JOKER", "BANSHEE"], tactics_played=[1, 1], **TACTIC), "Say who has played one"),
    (table(owners={4: 1, 5: 1, 6: 1}), "They have already won, with stones 4, 5 and 6"),
    (table(owners=dict.fromkeys((1, 3, 5, 7, 9), 0)), "You have already won"),
]
POINTED_OUT = [
    (table(owners={6: 0}), "You hold stone 6, where your side is not complete"),
    (table(owners={2: 1}, stone_2=("R7 R8 R9", "G1 B2 P4")), "They hold stone 2, where their side is beaten"),
    (table(owners={2: 1}, stone_2=("R7 R8", "G1 B2 P4")), "or still can be"),
    (table(stone_1=("R1 R2", ""), stone_2=("R3 R4", "")), "You have 4 cards on the table and they have 0"),
    (table(stone_1=("R1 R2", "G1")), "You have 2 cards on the table and they have 1, and you are to move"),
    (table(stone_1=("SPY", "JOKER JOKER"), **TACTIC | {"hands": [[*HAND, "Y7"], ["?"] * 7]}), "They have both Jokers"),
    (table(hands=[HAND[:2], ["?"] * 2]), "Their hand has 2 of its 6 cards"),
    (table(hands=[HAND[:2], ["?"] * 6]), "Your hand has 2 of its 6 cards"),
    (table(hands=[HAND, ["?"]], clan_deck=["?"] * 47), "Their hand has 1 of its 6 cards"),
    (position("JOKER R1", "G1", clan_deck="").to_dict(), "should add up to the 9"),
]


@pytest.mark.parametrize(("written", "words"), STOPPING + POINTED_OUT)
def test_a_slip_is_told_in_a_players_words_and_stops_only_if_it_leaves_a_guess(written, words):
    slips = Position.read(written).slips()
    assert any(words in slip.text for slip in slips)
    assert any(slip.stops for slip in slips) == ((written, words) in STOPPING)


@pytest.mark.parametrize(("written", "words"), STOPPING)
def test_such_a_position_still_opens_with_a_warning(written, words):
    with pytest.warns(UserWarning, match=words):
        assert Game.from_dict(written).legal_moves()


def test_saying_who_played_a_mode_settles_whether_the_joker_may_be_played():
    for played, may in (([1, 0], False), ([0, 1], True)):
        game = Position.read(table(stone_1=("", "", "MUD"), tactics_played=played, **TACTIC)).movers_game()
        assert ("JOKER@2" in game.legal_moves()) == may


def play_at_random(game, dice):
    """Each game has its own tastes, so that some hoard tactic cards, keep a Recruiter to the end, or pass a lot."""
    tastes = {word: dice.choice([0.001, 1, 1000]) for word in ("draw tactic", "pass", "RECRUITER")}
    while not game.is_over:
        moves = game.legal_moves()
        game.play(dice.choices(moves, [tastes.get(move, 1) for move in moves])[0])
        yield game


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_no_position_of_real_play_has_a_slip(rules):
    for seed in range(8):
        for game in play_at_random(Game(seed, **rules), random.Random(seed)):
            assert Position.read(as_seen_by(game, seed % 2)).slips() == []


def test_a_recruiter_that_finds_one_card_leaves_a_short_hand_beside_a_deck():
    game = position("RECRUITER R1 R2 R3 R4 R5 R6", "G1 G2 G3 G4 G5 G6 G7", clan_deck="B1")
    for move in ("RECRUITER", "return R1", "return R2"):
        game.play(move)
    assert (len(game.to_dict()["hands"][0]), len(game.to_dict()["clan_deck"])) == (6, 1)
    assert not [slip for slip in Position.read(as_seen_by(game, 1)).slips() if "hand" in slip.text]
