"""What a study needs of a run: the callback, its figures, its record of itself, and its start."""

import json
import os
import types
import warnings

import pytest
import torch
from sample_agents import schotten, write_checkpoint
from tiny_runs import TINY, UPDATE, metrics, same_tensors, steps, tensors, train_tiny

import training
from schotten_env import SchottenError
from training.checkpoint import checkpoint_info
from training.config.loading import load_config

pytestmark = pytest.mark.usefixtures("no_pictures")


class Pruned(Exception):
    pass


def prune_at(step, error=Pruned):
    def callback(row):
        if row["step"] == step:
            raise error

    return callback


def test_the_callback_gets_each_logged_row_and_cannot_change_the_run(finished, tmp_path, monkeypatch):
    rows = []

    def meddle(row):
        rows.append(dict(row))
        row.clear()
        torch.rand(1)
        os.chdir(finished)

    monkeypatch.chdir(tmp_path)
    train_tiny("run", callback=meddle)
    assert rows == metrics(tmp_path / "run")
    assert same_tensors(tensors(tmp_path / "run"), tensors(finished))


@pytest.mark.parametrize("error", [Pruned(), SystemExit(3), RuntimeError("reset by peer"), MemoryError()])
def test_a_callback_that_raises_saves_the_run_and_its_own_error_comes_out(finished, tmp_path, error):
    with pytest.raises(type(error)) as raised:
        train_tiny(tmp_path, callback=prune_at(5 * UPDATE, error))
    assert raised.value is error
    assert checkpoint_info(tmp_path / "latest.safetensors").steps == steps(tmp_path)[-1] == 5 * UPDATE
    assert same_tensors(tensors(training.train(resume=tmp_path)), tensors(finished))


def test_a_callback_stops_several_workers_without_a_word(tmp_path, capfd):
    with pytest.raises(Pruned):
        train_tiny(tmp_path, {"workers": 2, "total_steps": 10**9}, callback=prune_at(10 * UPDATE), progress=False)
    assert checkpoint_info(tmp_path / "latest.safetensors").steps == 10 * UPDATE
    assert "Error" not in capfd.readouterr().err


def test_the_score_is_logged_with_its_interval(finished):
    row = metrics(finished)[-1]
    assert row["eval_score_low"] < row["eval_score"] < row["eval_score_high"]


def test_the_return_is_the_learners_and_a_wrapper_takes_options(tmp_path):
    against = {"opponents": {"share": 1, "agents": ["heuristic"]}}
    wage = {"backend": "aec", "wrappers": [{"sample_code:Wage": {"amount": 0.5}}]}
    rows = [row for row in metrics(train_tiny(tmp_path, against | wage)) if "episode_length" in row]
    assert rows
    for row in rows:  # it loses every game
        assert row["episode_return"] == pytest.approx(row["episode_length"] / 2 - 1)
        assert 20 < row["episode_length"] < 60
    with pytest.raises(SchottenError, match=r"sample_code:Wage.*amo"):
        train_tiny(tmp_path / "other", wage | {"wrappers": [{"sample_code:Wage": {"amont": 1}}]})


def test_a_decorated_wrapper_takes_its_own_options_and_infinity_is_kept(tmp_path):
    wrappers = [{"sample_code:capped_wage": {"cap": float("inf")}}]
    run = train_tiny(tmp_path, {"total_steps": 1, "backend": "aec", "wrappers": wrappers})
    assert checkpoint_info(run / "latest.safetensors").config["wrappers"] == wrappers


def test_every_checkpoint_of_a_run_carries_its_config(finished, capsys):
    for path in finished.glob("*.safetensors"):
        facts = json.loads(schotten(capsys, "info", path, "--json")[1])
        assert load_config(facts["config"]) == load_config(finished / "config.yaml")
        assert (facts["steps"], facts["checksum"]) == (checkpoint_info(path).steps, "fits")
    assert "\n  ppo:\n    games: 8\n" in schotten(capsys, "info", finished)[1]
    champion = json.loads(schotten(capsys, "info", "champion-v1", "--tactics", "--json")[1])
    assert (champion["config"], champion["rules"]["tactics"], champion["network"]["blocks"]) == (None, True, 2)


def test_a_start_brings_its_widths_and_auto_resume_outlives_its_file(tmp_path):
    start = write_checkpoint(tmp_path / "narrow.safetensors", stone_width=8, move_width=16, blocks=2)
    config = TINY | {"network": {}, "init_from": start, "total_steps": 2 * UPDATE}
    with pytest.raises(Pruned):
        training.train(config, tmp_path / "run", callback=prune_at(UPDATE))
    assert load_config(tmp_path / "run" / "config.yaml").network == checkpoint_info(start).network
    training.train(config, tmp_path / "run", auto_resume=True)
    start.unlink()
    assert steps(training.train(config, tmp_path / "run", auto_resume=True)) == [UPDATE, 2 * UPDATE]


def test_dropout_gets_a_warning_and_a_plain_network_none(tmp_path):
    with pytest.warns(UserWarning, match="dropout.*ratio"):
        training.train(TINY | {"network": {"custom": "sample_code:WithDropout"}}, tmp_path / "a")
    with warnings.catch_warnings(action="error"):
        training.train(TINY | {"network": {"custom": "sample_code:CannotBePickled"}}, tmp_path / "b")


def test_a_rollout_that_cannot_fit_is_refused_with_an_estimate(tmp_path, monkeypatch, during_update):
    monkeypatch.setattr("psutil.virtual_memory", lambda: types.SimpleNamespace(total=16e9))
    with pytest.raises(SchottenError, match=r"about [23]\d\.\d GB of memory, and there is 16.0 GB"):
        training.train({"device": "cpu", "ppo": {"games": 65536, "rollout_steps": 16}}, tmp_path / "run")
    assert not list(tmp_path.iterdir())
    during_update(2, lambda _: torch.empty(2**50))
    with pytest.raises(SchottenError, match=r"out of memory.*--resume"):
        train_tiny(tmp_path)
