"""Starts in matches, records, runs and checkpoints."""

import io
import json

import pytest
from endings import ENDINGS
from sample_agents import schotten
from tiny_runs import UPDATE, same_tensors, tensors, train_tiny

from schotten_env import Record, Rules, SchottenError, read_records, write_records
from training import checkpoint_info, evaluate, load_config, tournament, train


def test_a_match_plays_each_deal_from_both_seats_and_its_record_replays(tmp_path):
    [result] = evaluate("search:2:champion", "ismcts:20", 8, start="medium", record=tmp_path / "games.jsonl")
    records = list(read_records(tmp_path / "games.jsonl"))
    deals = [json.dumps(record.up_to(0).game().to_dict()["hands"]) for record in records]
    assert deals[::2] == deals[1::2] != deals[:1] * 4
    winners = [record.players[record.game().winner] for record in records]
    assert winners.count("ismcts:20") == result["losses"]
    assert max(len(record.moves) for record in records) < 10


def test_a_saved_game_goes_on_against_nash_without_a_warning(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_records("game.jsonl", [Record(Rules(start="small"), 1, ("me", "nash"), [])])
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    _, out, err = schotten(capsys, "play", "--from", "game.jsonl")
    assert ("nash" in out, "champion" in out, err) == (True, False, "")
    assert "Leave out --start" in schotten(capsys, "play", "random", "--from", "game.jsonl", "--start", "medium")[2]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"start": "smal"}, r"^Override: .*Did you mean 'small'\?"),
        ({"start": "small", "mix": [{"expert": True}], "opponents": {"share": 1, "agents": ["nash"]}}, "in a 'mix'"),
    ],
)
def test_a_config_that_cannot_be_played_is_refused(settings, words):
    with pytest.raises(SchottenError, match=words):
        load_config("quick", settings)


def test_a_tournament_names_its_start():
    assert tournament(["random", "nash"], 20, start="small")["rules"]["start"] == "small-v1"


@pytest.mark.parametrize("backend", ["batch", "aec"])
def test_a_run_keeps_its_start_and_resumes_without_the_file(tmp_path, backend):
    def stop(row):
        if row["step"] == 2 * UPDATE:
            raise InterruptedError

    (file := tmp_path / "start.json").write_text(json.dumps(ENDINGS["jokers"]))
    settings = {"start": str(file), "backend": backend}
    whole = train_tiny(tmp_path / "whole", settings)
    with pytest.raises(InterruptedError):
        train_tiny(tmp_path / "broken", settings, callback=stop)
    file.unlink()
    assert same_tensors(tensors(train(resume=tmp_path / "broken")), tensors(whole))
    rules = checkpoint_info(whole).rules
    assert (rules.tactics, rules.start["stones"]) == (True, ENDINGS["jokers"]["stones"])


def test_a_checkpoint_is_judged_on_its_start_unless_told_otherwise(tmp_path, capsys):
    small, medium = (
        train_tiny(tmp_path / name, {"start": name, "total_steps": UPDATE}) for name in ("small", "medium")
    )
    for flags, start in (([], "small-v1"), (["--start", "medium"], "medium-v1"), (["--start", "none"], None)):
        assert (
            json.loads(schotten(capsys, "eval", small, "--games", 2, "--json", *flags)[1])["rules"].get("start")
            == start
        )
    with pytest.raises(SchottenError, match=r"start=small-v1, and .* with start=medium-v1"):
        evaluate(small, medium)
