"""The file of an evaluation's games: what it keeps when play fails, and what it calls the agents."""

import io
import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from sample_agents import Lowest, Remembering, schotten, write_checkpoint
from web_client import Client

from schotten_env import IllegalMove
from schotten_env.records import Record, read_record, read_records, write_records
from training import analyse, evaluate, tournament
from training.public_names import public_name

GAMES, FAILING = 200, 150


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.StringIO())


@pytest.fixture
def whole():
    """The match as it goes without a fault. The trap is the agent's third decision in one game of it."""
    evaluate("py:sample_agents:Lowest", "random", GAMES, record="whole.jsonl")
    records = list(read_records("whole.jsonl"))
    np.save("trap.npy", records[FAILING - 1].game(5).observe(1)["observation"])
    return [(record.seed, record.moves) for record in records]


def kept():
    return [(record.seed, record.moves) for record in read_records("games.jsonl")]


@pytest.mark.parametrize(("fault", "workers"), [("illegal", 1), ("nonsense", 1), ("raise", 1), ("raise", 2)])
def test_a_fault_keeps_the_games_so_far_and_ends_with_the_one_that_failed(whole, capsys, fault, workers):
    agent = f"py:sample_agents:Stumbling:{fault}"
    flags = ["--vs", "random", "--games", GAMES, "--record", "games.jsonl", "--workers", workers]
    status, out, err = schotten(capsys, "eval", agent, *flags)
    assert (status, out, f"Error: Agent '{agent}'" in err) == (2, "", True)
    assert "in games.jsonl: 128 finished. The last, game 129, is the one that failed." in err
    seed, moves = whole[FAILING - 1]
    assert kept() == [*whole[:128], (seed, moves[:5])]
    assert "ends here" in schotten(capsys, "replay", "games.jsonl", "--game", 129)[1]


@pytest.mark.parametrize(("name", "raised"), [("SIGINT", KeyboardInterrupt), ("SIGTERM", SystemExit)])
def test_a_signal_keeps_the_games_so_far_and_those_under_way(whole, capsys, name, raised):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may have had it ignored
    with pytest.raises(raised):
        evaluate(f"py:sample_agents:Stumbling:{name}", "random", GAMES, record="games.jsonl")
    assert signal.signal(signal.SIGINT, before) == signal.default_int_handler
    assert kept() == [*whole[:128], *((seed, moves[:5]) for seed, moves in whole[128:192])]
    assert "128 finished. Games 129 to 192 were under way." in capsys.readouterr().err


def test_an_object_that_plays_one_game_at_a_time_keeps_its_own_error():
    class Tiring(Remembering):
        games = 0

        def reset(self):
            self.games += 1
            super().reset()

        def act(self, obs):
            return super().act(obs) // (self.games < 3)

    with np.errstate(divide="raise"), pytest.raises(FloatingPointError) as caught:
        evaluate(Tiring(), "random", 6, record="games.jsonl")
    assert "game 3, is the one that failed" in caught.value.__notes__[0]
    assert [record.game().is_over for record in read_records("games.jsonl")] == [True, True, False]


def test_a_failure_at_the_first_move_leaves_a_file_that_can_be_analysed():
    with pytest.raises(IllegalMove, match=r"'py:sample_agents:Passer' chose the illegal action 486 \(pass\)"):
        evaluate("py:sample_agents:Passer", "random", 4, record="games.jsonl")
    assert analyse("games.jsonl", plot="plot.png")["decisions"] == []


def test_a_tournament_that_fails_tells_the_scores_so_far(capsys):
    with pytest.raises(IllegalMove):
        tournament({"a": Lowest(), "b": Lowest(), "c": "py:sample_agents:Passer"}, 4)
    assert capsys.readouterr().err == "Finished: a scored 50.0% against b in 4 games.\n"


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("/home/ada/runs/a/best.safetensors", "a/best#"),
        ("/home/ada/best.safetensors", "best#"),
        ("noisy:0.1:search:8:/home/ada/a/best.safetensors", "noisy:0.1:search:8:a/best#"),
        ("sample:C:\\Users\\ada\\a\\best.safetensors", "sample:a/best#"),
        ("py:m:f:/home/ada/models/a.zip", "py:m:f:models/a.zip#"),
        ("py:m:f:http://host/a", "py:m:f:http://host/a"),
        ('exec:"C:\\Users\\Ada Lovelace\\bot.exe" --key k', "exec:bot.exe#"),
        ("exec:python '/home/Ada Lovelace/bot.py'", "exec:python bot.py#"),
        ("runs/a/best.safetensors", "runs/a/best.safetensors"),
    ],
)
def test_a_public_name_has_no_absolute_path(monkeypatch, name, shown):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, "/home/ada")
    assert public_name(name)[: -6 if shown.endswith("#") else None] == shown
    assert public_name(public_name(name)) == public_name(name)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
def test_files_are_read_and_written_under_names_that_are_not_utf_8(capsys):
    folder = os.fsdecode(b"caf\xe9")
    games, flags = f"{folder}/games.jsonl", ["--games", 2, "--workers", 1]
    for command in (
        ["eval", f"{folder}=random", "--record", games, *flags],
        ["tournament", f"{folder}=random", "heuristic", "--plot", f"{folder}/a.svg", *flags],
        ["replay", games, "--png", f"{folder}/b.png"],
        ["play", "random", "--from", games, "--move", 2, "--record", f"{folder}/mine.jsonl"],
    ):
        assert schotten(capsys, *command)[::2] == (0, "")
    record = read_record(games).up_to(2)
    record.game().save(f"{folder}/table.json")
    assert analyse(f"{folder}/table.json", effort=0.1)["moves"]
    assert analyse(record, effort=0.1, plot=f"{folder}/c.svg")["players"][0]["name"] == folder
    assert Client(Path(folder)).get("files/games")["games"][0]["names"][0].startswith("caf")


def test_records_and_pictures_name_no_folder_of_this_machine_and_tell_agents_apart(tmp_path, capsys):
    one, other = (write_checkpoint(tmp_path / "secret" / each / "run" / "latest.safetensors") for each in "ab")
    evaluate(one.parent, f"sample:{other}", 2, record="games.jsonl")
    tournament([one, other], 2, plot="standings.svg")
    analyse(Record(read_record("games.jsonl").rules, 0, (str(one), str(other)), []), plot="review.svg")
    schotten(capsys, "play", one, "--seat", "second", "--record", "mine.jsonl")
    for name in ("games.jsonl", "standings.svg", "review.svg", "mine.jsonl"):
        text = Path(name).read_text("utf-8")
        assert (public_name(str(one)) in text, "secret" in text) == (True, False)
    assert public_name(str(one)) != public_name(str(other))


@pytest.mark.parametrize("written", [public_name, str], ids=["today", "by earlier releases"])
def test_a_game_against_a_checkpoint_goes_on_with_its_moves(tmp_path, capsys, written):
    path, client_folder = write_checkpoint(tmp_path / "run" / "latest.safetensors"), tmp_path / "games"
    evaluate("random", "random", 2, record="random.jsonl")
    begun = read_record("random.jsonl").up_to(4)
    write_records(
        client_folder / "old.jsonl", [Record(begun.rules, begun.seed, ("You", written(str(path))), begun.moves)]
    )
    assert len(Client(client_folder, str(path.parent)).get("games/old")["log"]) == 4
    schotten(capsys, "play", path, "--from", client_folder / "old.jsonl", "--record", "new.jsonl")
    assert (read_record("new.jsonl").moves, read_record("new.jsonl").players[1]) == (
        begun.moves,
        public_name(str(path)),
    )
