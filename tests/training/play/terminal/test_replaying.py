import dataclasses
import re

import numpy as np
import pytest
from PIL import Image, ImageSequence
from recorded_games import random_record
from typer.testing import CliRunner

from schotten_env.errors import SchottenError
from schotten_env.game import Game
from schotten_env.records import write_records
from schotten_env.rendering.image import draw_image
from training import analyse
from training.cli import build_app
from training.play.session.history import History

WHOLE = random_record(3, tactics=True)
SHORT = random_record(4, ("Bot", "You"))
SHORT = dataclasses.replace(SHORT, moves=SHORT.moves[:5])


@pytest.fixture(autouse=True)
def _two_games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records("games.jsonl", [WHOLE, SHORT])


def replay(*flags, typed=""):
    return (
        CliRunner().invoke(build_app(), ["replay", "games.jsonl", *flags], input=typed, catch_exceptions=False).output
    )


def moves_shown(output):
    return [int(number) for number in re.findall(r"^Move (\d+) of", output, re.MULTILINE)]


def test_stepping_back_and_forth():
    shown = replay(typed="b\n\n\nb\n12\n9999\ne\nq\n")
    assert moves_shown(shown) == [0, 0, 1, 2, 1, 12, len(WHOLE.moves)]
    assert f"a move from 0 to {len(WHOLE.moves)}" in shown


def test_without_a_keyboard_the_rest_is_printed():
    shown = replay("--game", "2", "--move", "2")
    assert moves_shown(shown) == [2, 3, 4, 5]
    assert "The record ends here" in shown


@pytest.mark.parametrize(("flags", "seen"), [([], [1]), (["--seat", "0"], [0]), (["--reveal"], [0, 1])])
def test_one_players_view_unless_revealed(flags, seen):
    shown = replay("--game", "2", *flags, typed="q\n")
    hands = SHORT.game(0).to_dict()["hands"]
    assert set(re.findall(r"[RGBYPN]\d", shown)) == {card for player in seen for card in hands[player]}


@pytest.mark.parametrize("number", [1, 2])
def test_an_evaluations_game_is_seen_from_the_evaluated_agents_side(number):
    write_records("games.jsonl", [random_record(5, ("mine", "random")), random_record(5, ("random", "mine"))])
    shown = replay("--game", str(number), typed="q\n")
    assert set(re.findall(r"[RGBYPN]\d", shown)) == set(Game(5).to_dict()["hands"][number - 1])


@pytest.mark.parametrize(("flags", "advised"), [(["--move", "1"], 1), (["--move", "2"], 1), (["--reveal"], 0)])
def test_a_hint_is_for_the_last_decision_whose_hand_is_shown(flags, advised):
    shown = replay("--game", "2", *flags, typed="hint\nq\n")
    best = analyse(SHORT.game(advised), include=SHORT.moves[advised])["moves"][0]["move"]
    assert f"Move {advised + 1} ({SHORT.players[advised]}) was {SHORT.moves[advised]}." in shown
    assert f"champion would choose: {best} (" in shown
    assert f"{SHORT.moves[advised]} (" in shown


def test_there_is_no_hint_for_a_hidden_hand():
    assert "would choose" not in replay("--game", "2", typed="h\nq\n")


@pytest.mark.parametrize(("flags", "move"), [([], -1), (["--move", "0"], 0), (["--move", "30"], 30)])
def test_one_picture(flags, move):
    replay("--png", "game.png", *flags)
    with Image.open("game.png") as picture:
        assert np.array_equal(picture, draw_image(History(WHOLE, 0, reveal=False).steps[move].scene))


def test_a_gif_has_a_true_frame_for_the_deal_and_each_move():
    replay("--game", "2", "--gif", "game.gif")
    pictures = [np.array(draw_image(step.scene), dtype=int) for step in History(SHORT, 1, reveal=False).steps]
    with Image.open("game.gif") as gif:
        assert gif.info["loop"] == 0
        for frame, picture in zip(ImageSequence.Iterator(gif), pictures, strict=True):
            assert (abs(np.array(frame.convert("RGB")) - picture) > 48).mean() < 1e-4


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--game", "3"], "no game 3"),
        (["--move", "-1"], "no move -1"),
        (["--game", "2", "--move", "6"], "from 0 to 5"),
        (["--gif", "games.jsonl"], "the file being read"),
        (["--png", "games.jsonl/game.png"], "Cannot write"),
    ],
)
def test_a_request_that_cannot_be_met(flags, cause):
    with pytest.raises(SchottenError, match=cause):
        replay(*flags)
