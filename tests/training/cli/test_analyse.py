"""`schotten analyse`."""

import dataclasses
import json

import pytest
from folders import DATA
from PIL import Image
from recorded_games import random_record
from sample_agents import schotten
from solved_endgames import forced_wins

from schotten_env.records import write_records
from training import analyse

NAMES = ("[bold]$x^$", "_\x1b[2JBo")
GAMES = [dataclasses.replace(game, moves=game.moves[:12]) for game in (random_record(seed, NAMES) for seed in range(3))]
TABLE = DATA / "position-unknown-v1.json"


@pytest.fixture(autouse=True)
def _three_games(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records("games.jsonl", GAMES)


@pytest.mark.parametrize(
    ("arguments", "subject"),
    [
        (["analyze", TABLE], TABLE),
        (["analyse", "games.jsonl"], GAMES),
        (["analyse", "games.jsonl", "--first", 2], GAMES[:2]),
        (["analyse", "games.jsonl", "--game", 2], GAMES[1]),
        (["analyse", "games.jsonl", "--first", 10**20], GAMES),
        (["analyse", "games.jsonl", "--game", 3, "--move", 12], GAMES[2].game()),
    ],
)
def test_the_json_is_what_python_gets(capsys, arguments, subject):
    status, out, _ = schotten(capsys, *arguments, "--effort", 0.1, "--seed", 4, "--json")
    assert (status, json.loads(out)) == (0, analyse(subject, seed=4, effort=0.1))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [([TABLE], "Chance to win the game"), (["games.jsonl"], NAMES[0]), (["games.jsonl", "--game", 1], NAMES[0])],
)
def test_tables_and_plots_take_any_names_and_say_whose_opinion_they_are(capsys, arguments, words):
    status, out, _ = schotten(capsys, "analyse", *arguments, "--effort", 0.1, "--plot", "plot.png")
    assert (status, words in out, "the opinion of champion" in out, "\x1b" in out) == (0, True, True, False)
    with Image.open("plot.png") as picture:
        assert len(picture.getcolors(1 << 20)) > 50


@pytest.mark.parametrize("made", range(3))
def test_a_position_of_a_record_has_the_move_that_was_played_there(capsys, made):
    _, out, _ = schotten(capsys, "analyse", "games.jsonl", "--move", made, "--effort", 0.1, "--json")
    assert GAMES[0].moves[made] in [each["move"] for each in json.loads(out)["moves"]]


def test_a_solved_position_is_called_exact(capsys):
    next(forced_wins(1)).game.save("endgame.json")
    _, out, _ = schotten(capsys, "analyse", "endgame.json")
    assert "Exact: best play wins the game." in out
    assert "opinion" not in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["games.jsonl", "--game", 4], "has no game 4"),
        (["games.jsonl", "--move", 13], "no move 13"),
        (["games.jsonl", "--first", 2, "--game", 1], "Leave one out"),
        ([TABLE, "--move", 1], "is a position"),
        ([DATA / "records-v1.jsonl", "--game", 2, "--move", 78], "The game is over"),
        (["nowhere.jsonl"], "nowhere.jsonl"),
    ],
)
def test_a_request_that_cannot_be_met(capsys, arguments, cause):
    status, out, err = schotten(capsys, "analyse", *arguments)
    assert (status != 0, out, cause in err) == (True, "", True)
