import dataclasses
import itertools
import random
import re

import numpy as np
import pytest
from moments import with_hidden_cards_shuffled
from puzzles import position
from recorded_games import random_record
from referee_formations import CLAN, TACTICS

from schotten_env.engine.bits import set_of
from schotten_env.engine.cards import BANSHEE, JOKER, SECOND_JOKER
from schotten_env.errors import SchottenError
from schotten_env.game import Game
from schotten_env.rendering import cards
from schotten_env.rendering.image import draw_image, render_image
from schotten_env.rendering.scene import scene_of
from schotten_env.rendering.text import draw_text, render_text

RULES = [{}, {"tactics": True}, {"tactics": True, "expert": True, "rounds": 2, "scoring": "publisher"}]


def positions(seed=0, **rules):
    record = random_record(seed, **rules)
    game = record.game(0)
    for move in record.moves:
        game.play(move)
        yield game


def row_of(text, piece):
    return next(row for row, line in enumerate(text.splitlines()) if piece in line)


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_text_is_narrow_ascii_and_names_just_the_visible_cards(rules):
    for game, viewer in ((game, viewer) for game in positions(**rules) for viewer in range(2)):
        text, whole = render_text(game, viewer), game.to_dict()
        assert text.isascii()
        assert max(map(len, text.splitlines())) < 80
        table = [card for stone in whole["stones"] for side in stone["sides"] for card in side]
        visible = {*table, *whole["discard"], *whole["hands"][viewer]}
        assert set(re.findall(r"\b[RGBYPN][1-9]\b", text)) == visible & set(CLAN)


@pytest.mark.parametrize("viewer", [0, 1])
def test_hidden_cards_change_nothing_unless_revealed(viewer):
    for game in itertools.islice(positions(tactics=True), 0, 40, 7):
        other = with_hidden_cards_shuffled(game, viewer, random.Random(0))
        assert render_text(game, viewer) == render_text(other, viewer)
        assert np.array_equal(render_image(game, viewer), render_image(other, viewer))
        assert render_text(game, viewer, reveal=True) != render_text(other, viewer, reveal=True)
        assert not np.array_equal(render_image(game, viewer, reveal=True), render_image(other, viewer, reveal=True))


def test_the_discards_do_not_tell_which_of_the_jokers_is_there():
    game = Game(0, tactics=True)
    texts = set()
    for joker in (JOKER, SECOND_JOKER):
        states = game.get_state()
        states["discard"] = set_of([joker, BANSHEE])
        texts.add(str(Game.from_state(states, game.rules)))
    assert len(texts) == 1


def test_a_returned_card_is_named_only_when_revealed():
    game = position("RECRUITER N9", tactic_deck="SPY")
    for move in ("RECRUITER", "draw clan", "draw clan", "draw clan", "return N9"):
        game.play(move)
    assert "Last move: return a clan card." in render_text(game, 1)
    assert "Last move: return N9." in render_text(game, 1, reveal=True)


def test_colour_adds_nothing_but_colour():
    game = random_record(tactics=True).game()
    coloured = render_text(game, 0, colour=True)
    assert "\x1b[" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == render_text(game, 0)


def test_a_claimed_stone_moves_behind_its_owners_cards():
    game = position("R9", stone_1=("R6 R7 R8", "G1", "MUD"))
    game.play("R9@1")
    pieces = ["G1", "[ 2 ]", "(MUD)", "R6", "R7", "R8", ">R9<", "[#1#]"]
    rows = [row_of(render_text(game, 0), piece) for piece in pieces]
    assert rows == sorted(set(rows))
    assert row_of(render_text(game, 1), "[#1#]") < row_of(render_text(game, 1), ">R9<")


@pytest.mark.parametrize("rules", RULES, ids=str)
def test_every_move_changes_the_picture_but_never_its_size(rules):
    previous = None
    for game in positions(1, **rules):
        picture = render_image(game, game.to_move)
        assert (picture.shape, picture.dtype) == ((896, 1200, 3), np.uint8)
        assert not np.array_equal(picture, previous)
        previous = picture


def test_the_picture_shows_every_fact_of_a_scene():
    scene = scene_of(random_record(tactics=True, rounds=2).game(30), 0)
    first = scene.stones[0]
    stone_changes = [{"owner": 0}, {"owner": 1}, {"modes": ("MUD",)}, {"modes": ("BLIND",)}]
    stone_changes += [{"modes": ("MUD",), "sides": ((lowest, "R7", "R8", "R9"), ())} for lowest in ("R6", "JOKER")]
    changes = [{"stones": (dataclasses.replace(first, **change), *scene.stones[1:])} for change in stone_changes]
    changes += [{"clan_deck": 0}, {"tactic_deck": 99}, {"discard": ("R1", "SPY")}, {"points": (0, 7)}, {"round": 2}]
    changes += [{"last_move": "pass"}, {"newest": None}, {"tactics_played": (0, 5)}, {"viewer": 1}, {}]
    assert len({draw_image(dataclasses.replace(scene, **change)).tobytes() for change in changes}) == len(changes)


def test_cards_differ_by_shape_and_not_only_by_colour():
    def outline(name):
        band = np.array(cards.card(name).convert("L"), dtype=int)[18:36, 20:86]
        return abs(band - band[0, 0]) > 40

    outlines = [outline(name) for name in {*CLAN, *TACTICS}]
    assert min((one != other).sum() for one, other in itertools.combinations(outlines, 2)) > 5


@pytest.mark.parametrize("extreme", [{"hand": " ".join([*CLAN, "JOKER"])}, {"clan_deck": "", "tactics": True}])
def test_puzzles_with_huge_hands_or_discards_fit(extreme):
    game = position(**extreme)
    assert max(map(len, render_text(game, 0).splitlines())) < 80
    assert render_image(game, 0).shape == (896, 1200, 3)


def test_names_are_made_short_and_harmless():
    scene = scene_of(Game(seed=0), 0, names=("Zoë\x1b[2J\n", "runs/" * 50 + "best.safetensors"))
    assert scene.names == ("Zoe?[2J?", "...s/runs/best.safetensors")
    assert scene_of(Game(seed=0), 0, names=("twin", "twin")).names == ("twin #0", "twin #1")
    assert "Zoe?[2J? to play." in draw_text(scene)


def test_a_viewer_is_a_player():
    with pytest.raises(SchottenError, match="player 0 or 1"):
        render_text(Game(seed=0), 2)
