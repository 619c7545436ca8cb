"""Positions from a real table, which say only what one player can see."""

import json

import pytest
from folders import DATA
from moments import MAIN_RULES, moments, plain, rules_id
from puzzles import as_seen_by

from schotten_env import Game, SchottenError
from schotten_env.game_files import Position, read_saved
from schotten_env.records import RecordFile

TABLE = json.loads((DATA / "position-unknown-v1.json").read_text("utf-8"))


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_what_a_player_sees_is_enough_to_give_them_the_same_observation(rules):
    for game in moments(rules):
        written = as_seen_by(game, game.to_move)
        assert plain(Game.from_dict(written).observe(game.to_move)) == plain(game.observe(game.to_move))
        assert Position.read(written).known_hands[game.to_move]


def test_the_seed_deals_the_unknown_cards_the_same_way_in_every_release():
    dealt = [Game.from_dict(TABLE | {"seed": seed}).to_dict() for seed in (0, 1)]
    assert dealt[0]["hands"][1] == ["G8", "B7", "B8", "Y1", "P4", "P5", "TRAITOR"]
    assert dealt[0]["hands"][1] != dealt[1]["hands"][1]
    assert dealt[0]["clan_deck"] != dealt[1]["clan_deck"]


def test_a_deck_may_be_known_in_part():
    game = Game.from_dict(TABLE | {"tactic_deck": ["MUD", *["?t"] * 6, "SPY"]})
    assert game.to_dict()["tactic_deck"][::7] == ["MUD", "SPY"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"discard": ["?"]}, "discard lies face up"),
        ({"clan_deck": ["?T"]}, r"\?T cannot be in clan_deck"),
        ({"clan_deck": ["?"] * 54}, "60 clan cards are unknown, but only 42 are left"),
        ({"clan_deck": ["?"]}, "missing .* or omit the deck"),
        ({"rules": {}, "hands": [["R9"], ["?T"]], "discard": []}, r"has the tactic card \?T"),
    ],
)
def test_unknown_cards_that_cannot_be_dealt(change, cause):
    with pytest.raises(SchottenError, match=cause):
        Game.from_dict(TABLE | change)


def test_there_is_no_advice_for_a_hand_that_is_unknown():
    with pytest.raises(SchottenError, match="player 1 is to move, but some of their cards are unknown"):
        Position.read(TABLE | {"to_move": 1}).movers_game()


def test_a_file_is_told_by_its_contents_even_when_it_is_broken(tmp_path):
    assert isinstance(read_saved(DATA / "position-v1.json"), Position)
    assert isinstance(read_saved(DATA / "records-v2.jsonl"), RecordFile)
    (tmp_path / "cut.json").write_bytes((DATA / "records-v1.jsonl").read_bytes()[:-30])
    with pytest.raises(SchottenError, match=r"cut\.json, line 2: not valid JSON"):
        list(read_saved(tmp_path / "cut.json"))
