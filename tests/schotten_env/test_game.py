import collections
import copy
import pickle
import random

import numpy as np
import pytest
from moments import MAIN_RULES, moments, pick, plain, rules_id, with_hidden_cards_shuffled
from puzzles import play, position

import schotten_env
from schotten_env import Game, IllegalMove, SchottenError, formation, move_text
from schotten_env.engine.state import STATE


def test_every_public_name_exists():
    assert all(getattr(schotten_env, name) for name in schotten_env.__all__)
    assert set(schotten_env.__all__) <= set(dir(schotten_env))
    assert not hasattr(schotten_env, "no_such_name")


def test_a_new_game_reports_plain_python_values():
    game = Game(seed=7, first_player=1)
    values = [game.to_move, game.is_over, game.winner, game.points, game.seed, game.phase, game.ending, game.last_move]
    assert repr(values) == "[1, False, None, [0, 0], 7, 'play', 'unfinished', None]"
    assert len(game.legal_moves()) == 6 * 9


def test_a_move_is_text_or_any_kind_of_integer():
    for move in ["R7@3", "r7 3", 56, np.int32(56), np.array(56)]:
        assert play(position("R7"), move).last_move == "R7@3"


def test_games_without_a_seed_differ_and_can_be_dealt_again():
    first, second = Game(), Game()
    assert first.to_dict() != second.to_dict()
    assert Game(first.seed).to_dict() == first.to_dict()


@pytest.mark.parametrize("seed", [-1, 2**64, 1.5, "7", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(SchottenError, match="A seed must be a whole number"):
        Game(seed)


@pytest.mark.parametrize("player", [2, -1, "player_0", None, True])
def test_a_bad_player_is_refused(player):
    for method in (Game(0).observe, Game(0).claimable):
        with pytest.raises(SchottenError, match="A player must be 0 or 1"):
            method(player)


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
@pytest.mark.parametrize("clone", [Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))])
def test_a_copy_is_independent_and_goes_on_identically(rules, clone):
    for game in moments(rules)[::2]:
        before, twin = game.to_dict(), clone(game)
        assert twin._states.dtype is STATE
        assert twin.to_dict() == before
        played = []
        while not twin.is_over and len(played) < 10:
            played.append(pick(twin.observe(twin.to_move)["action_mask"], len(played)))
            twin.play(played[-1])
        assert game.to_dict() == before
        assert play(game, *played).to_dict() == twin.to_dict()


FULL = {f"stone_{number}": (f"R{number} G{number} B{number}", "") for number in range(1, 10)}
CLAIMED = {"stone_3": ("R1 R2 R3", "G5"), "owners": {3: 0}}
REFUSALS = [
    ({"hand": "R7 G2"}, "B1@1", "B1 is not in your hand. You hold R7, G2."),
    ({"hand": "R7", **CLAIMED}, "R7@3", "stone 3 is already claimed. Your open stones are 1, 2, 4, 5, 6, 7, 8, 9."),
    ({"hand": "R7", "stone_1": ("R1 G2 B5", "")}, "R7@1", "your side of stone 1 is full. Your open stones are 2, 3,"),
    ({"hand": "Y7", **FULL}, "Y7@1", "your side of stone 1 is full. You can play pass."),
    ({"hand": "R7"}, "pass", "you may pass only when you cannot place a clan card. You can play R7@1,"),
    ({"hand": "R7"}, "JOKER@1", "it belongs to the tactic game"),
    ({"hand": "R7 SPY"}, "draw clan", "it is time to play a card"),
    ({"hand": "MUD", **CLAIMED}, "MUD@3", "stone 3 is already claimed. The unclaimed stones are 1, 2, 4,"),
    ({"hand": "R7 MUD", "stone_1": ("SPY", "")}, "MUD@1", "more tactic cards than your opponent (1 to 0)"),
    ({"hand": "JOKER", "stone_1": ("JOKER", "SPY")}, "JOKER@2", "you have already played a Joker"),
    ({"hand": "RECRUITER", "clan_deck": ""}, "RECRUITER", "both decks are empty"),
    ({"hand": "STRATEGIST", **CLAIMED}, "STRATEGIST", "you have no card on an unclaimed stone"),
    ({"hand": "BANSHEE", **CLAIMED}, "BANSHEE", "your opponent has no card on an unclaimed stone"),
    ({"hand": "TRAITOR", "stone_1": ("", "SPY")}, "TRAITOR", "your opponent has no clan card on an unclaimed stone"),
    ({"hand": "TRAITOR", **FULL, "stone_1": ("R1 G1 B1", "Y1")}, "TRAITOR", "you have no room for another card"),
    ({"hand": "RECRUITER R7"}, "RECRUITER, R7@1", "the Recruiter must now return a card"),
    ({"hand": "RECRUITER R7"}, "RECRUITER, return N9", "N9 is not in your hand"),
    (
        {"hand": "R7", "tactic_deck": "SPY"},
        "R7@1, pass",
        "choose a deck to draw from. You can play draw clan, draw tactic.",
    ),
    ({"hand": "BANSHEE", "stone_1": ("R7", "G7")}, "BANSHEE, discard R7", "R7 is not on your opponent's side"),
    ({"hand": "BANSHEE", "stone_1": ("", "G7"), **CLAIMED}, "BANSHEE, discard G5", "stone 3, which is already claimed"),
    ({"hand": "BANSHEE", "stone_1": ("", "G7")}, "BANSHEE, move G7@2", "the Banshee must now discard"),
    ({"hand": "TRAITOR", "stone_1": ("", "G7 SPY")}, "TRAITOR, move SPY@2", "the Traitor takes only clan cards"),
    ({"hand": "TRAITOR", "stone_1": ("", "G7"), **CLAIMED}, "TRAITOR, move G7@3", "stone 3 is already claimed"),
    ({"hand": "STRATEGIST", "stone_1": ("G7", "")}, "STRATEGIST, move G7@1", "G7 is already on stone 1"),
    ({"clan_deck": ""}, "pass, pass, pass", "the game is over"),
]


@pytest.mark.parametrize(("setup", "moves", "cause"), REFUSALS, ids=[cause[:30] for *_, cause in REFUSALS])
def test_an_illegal_move_is_told_its_real_cause(setup, moves, cause):
    *legal, illegal = moves.split(", ")
    game = play(position(**setup), *legal)
    with pytest.raises(IllegalMove) as refusal:
        game.play(illegal)
    assert str(refusal.value).startswith(f"Illegal move {illegal}: ")
    assert cause in str(refusal.value)


@pytest.mark.parametrize("rules", [MAIN_RULES[0], MAIN_RULES[3]], ids=rules_id)
def test_whatever_the_mask_forbids_is_refused_and_changes_nothing(rules):
    for index, game in enumerate(moments(rules)):
        before, mask = game.to_dict(), game.observe(game.to_move)["action_mask"]
        assert game.legal_moves() == [move_text(action) for action in np.flatnonzero(mask)]
        for action in [-1, len(mask), 10**30, 1.0, None, True, *np.flatnonzero(mask == 0)[index % 13 :: 13]]:
            with pytest.raises(IllegalMove) as refusal:
                game.play(action)
            assert len(str(refusal.value)) < 220
        assert game.to_dict() == before


def test_observations_are_fresh_arrays():
    game = Game(0)
    expected = plain(game.observe(0))
    for array in game.observe(0).values():
        array[:] = 9
    assert plain(game.observe(0)) == expected


def test_formations_have_a_kind_and_a_total_and_compare():
    best = formation(["R7", "R8", "JOKER"])
    assert (best.kind, best.total) == ("colour_run", 24)
    assert best == formation("g9 g8 g7") > formation("R1 R2 R3") > formation("R9 G9 B9")
    assert repr(formation(["R7", "R8", "JOKER"], blind=True)) == "Formation(kind='sum', total=24)"
    assert formation("JOKER JOKER SPY R6").total == 30


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ("R1 R2", "three cards"),
        ("R1 R1 R2", "more often"),
        ("JOKER JOKER JOKER", "more often"),
        ("R1 R2 MUD", "cannot be in a formation"),
        ("R1 R2 X3", "not a card"),
        (7, "a list of cards"),
    ],
)
def test_a_bad_formation_is_refused(cards, cause):
    with pytest.raises(SchottenError, match=cause):
        formation(cards)


def test_a_game_shows_itself_to_its_mover():
    game = position("R7", "N3")
    assert "R7" in str(game)
    assert "N3" not in str(game)
    assert game._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_a_determinized_game_looks_the_same_to_its_player_and_holds_nothing_hidden(rules):
    dice, changed = random.Random(0), 0
    for seed, game in enumerate(moments(rules)):
        before = game.to_dict()
        assert list(map(move_text, game.legal_actions())) == game.legal_moves()
        for player in range(2):
            world = game.determinize(player, seed)
            assert plain(world.observe(player)) == plain(game.observe(player))
            assert (world.to_move, world.winner, world.ending, world.rules) == (
                game.to_move,
                game.winner,
                game.ending,
                game.rules,
            )
            assert Game.from_dict(world.to_dict()).to_dict() == world.to_dict()
            assert with_hidden_cards_shuffled(game, player, dice).determinize(player, seed).to_dict() == world.to_dict()
            changed += world.to_dict()["hands"] != before["hands"]
            while not world.is_over:
                world.play(world.legal_actions()[0])
        assert game.to_dict() == before
    assert changed > 20


def test_determinizing_deals_each_unseen_card_alike_and_hides_a_returned_one():
    game = Game(0)
    held = collections.Counter(card for seed in range(2000) for card in game.determinize(1, seed).to_dict()["hands"][0])
    assert len(held) == 48
    assert all(190 < count < 310 for count in held.values())
    assert play(position("RECRUITER R1 R2", "G1"), "RECRUITER", "return R1").determinize(1, 0).last_move is None
