"""Resuming: by the same command, after damage, and without spoiling what the folder holds."""

import contextlib
import errno
import itertools
import os
import random
import shutil
import signal
import threading
import time
import types
import warnings
from pathlib import Path

import pytest
from folders import DATA
from sample_agents import write_checkpoint
from tiny_runs import TINY, UPDATE, contents, metrics, same_tensors, steps, tensors, train_tiny

import training
from schotten_env import SchottenError
from training.checkpoint import checkpoint_info
from training.config.loading import load_config
from training.runs import recovery
from training.runs.folder import HeldFolder
from training.runs.resuming import Resumption

pytestmark = pytest.mark.usefixtures("no_pictures")


@pytest.fixture(scope="module")
def stopped_original(tmp_path_factory):
    run = tmp_path_factory.mktemp("stopped")
    with pytest.raises(ZeroDivisionError):
        train_tiny(run, callback=lambda row: 1 / (row["step"] - 5 * UPDATE))
    return run


@pytest.fixture
def stopped(stopped_original, tmp_path):
    """A run that has saved at its fifth update of six, and before that at its fourth."""
    return Path(shutil.copytree(stopped_original, tmp_path / "run"))


def test_the_same_call_starts_continues_and_then_changes_nothing(finished, stopped, tmp_path):
    assert same_tensors(tensors(train_tiny(tmp_path / "new", auto_resume=True)), tensors(finished))
    assert same_tensors(tensors(train_tiny(stopped, auto_resume=True)), tensors(finished))
    before = contents(stopped)
    train_tiny(stopped, auto_resume=True)
    training.train(resume=stopped, overrides={"seed": 9})
    assert contents(stopped) == before


@pytest.mark.parametrize("stalls_at", [3, 6])
@pytest.mark.parametrize("role", ["evaluation", "pool"])
def test_a_stop_does_not_wait_for_slow_work_and_resuming_makes_it_up(tmp_path, monkeypatch, role, stalls_at):
    def stall(row):
        if row["step"] == (stalls_at - 1) * UPDATE:
            Path("stall").touch()

    def sleep(_, sleep=time.sleep):
        signal.raise_signal(signal.SIGTERM)
        sleep(600)

    agent = "py:sample_code:Stalling"
    settings = (
        {"evaluation.opponent": agent} if role == "evaluation" else {"opponents": {"share": 1, "agents": [agent]}}
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sample_code.time", types.SimpleNamespace(sleep=sleep))
    unbroken, trained = train_tiny("unbroken", settings), (stalls_at - (role == "pool")) * UPDATE
    with pytest.raises(KeyboardInterrupt, match=f"saved at step {trained}"):
        train_tiny("run", settings, callback=stall)
    assert checkpoint_info("run/latest.safetensors").steps == trained
    Path("stall").unlink()
    with warnings.catch_warnings(action="error"):
        run = train_tiny("run", settings, auto_resume=True)
    for path in unbroken.glob("[lbs]*.safetensors"):
        assert same_tensors(tensors(run, path.stem), tensors(unbroken, path.stem))
    scores = [[(row["step"], row.get("eval_score")) for row in metrics(each)] for each in (run, unbroken)]
    assert scores[0] == scores[1]


@pytest.mark.filterwarnings("ignore:.*goes on from previous")
def test_a_run_that_is_killed_at_any_point_of_a_save_resumes_bit_for_bit(finished, tmp_path, monkeypatch):
    def replace(draft, place, really=os.replace):
        left.append(shutil.copytree(tmp_path / "run", tmp_path / f"{len(left)}", ignore=lambda *_: [".lock"]))
        really(draft, place)

    left = []
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        train_tiny(tmp_path / "run")
    assert len(left) > 15
    for run in left:
        train_tiny(run, auto_resume=True)
        assert same_tensors(tensors(run), tensors(finished))
        assert same_tensors(tensors(run, "best"), tensors(finished, "best"))
        assert steps(run) == steps(finished)
        assert not list(run.glob(".*"))


@pytest.mark.parametrize("at", range(3, 17, 2))
def test_signals_in_the_middle_of_a_save_lose_no_update(finished, tmp_path, monkeypatch, at):
    def replace(draft, place, really=os.replace):
        if next(calls) >= at:
            signal.raise_signal(signal.SIGTERM)
        really(draft, place)

    calls = itertools.count()
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        with pytest.raises(KeyboardInterrupt, match="saved at step"):
            train_tiny(tmp_path)
    assert checkpoint_info(tmp_path).steps >= steps(tmp_path)[-1]
    assert same_tensors(tensors(training.train(resume=tmp_path)), tensors(finished))


def test_auto_resume_refuses_another_config_and_needs_a_folder(stopped):
    before = contents(stopped)
    with pytest.raises(SchottenError, match=r"different config.*ppo\.clip from 0\.2 to 0\.3"):
        train_tiny(stopped, {"ppo.clip": 0.3}, auto_resume=True)
    assert contents(stopped) == before
    with pytest.raises(SchottenError, match="needs a config and --out"):
        train_tiny(None, auto_resume=True)


def test_auto_resume_keeps_the_champion_that_the_run_began_with(tmp_path):
    def settings(name):
        pool = {"share": 0.5, "agents": [f"sample:{name}"]}
        brief = {"total_steps": UPDATE, "network.custom": None, "network.options": {}, "evaluation.games": 2}
        return brief | {"init_from": name, "evaluation.opponent": name, "opponents": pool}

    before = contents(train_tiny(tmp_path, settings("champion-v1"), auto_resume=True))
    assert contents(train_tiny(tmp_path, settings("champion"), auto_resume=True)) == before


def test_auto_resume_trusts_the_callers_own_code_and_waits_for_the_job_before(tmp_path):
    own = TINY | {"network": {"custom": "sample_code:CannotBePickled"}}
    with pytest.raises(ZeroDivisionError):
        training.train(own, tmp_path, auto_resume=True, callback=lambda _: 1 / 0)
    with contextlib.ExitStack() as before:
        before.enter_context(HeldFolder(tmp_path))
        threading.Timer(0.3, before.close).start()
        assert steps(training.train(own, tmp_path, auto_resume=True))[-1] == 6 * UPDATE


def damages(data, rng):
    for cut in (0, rng.randrange(len(data)), len(data) - 2):
        yield data[:cut]
    for filler in (bytes, rng.randbytes, lambda size: b" " * size):
        start = rng.randrange(len(data))
        size = min(rng.choice([4, 40, 400]), len(data) - start)
        yield data[:start] + filler(size) + data[start + size :]


@pytest.mark.parametrize("name", ["latest.*", "previous.*", "best.*", "step-*", "config.*", "metrics.*", "events.*"])
def test_with_one_file_damaged_the_run_goes_on_correctly_or_names_it(finished, stopped_original, tmp_path, name):
    original = max(stopped_original.glob(name))
    for case, damaged in enumerate(damages(original.read_bytes(), random.Random(name))):
        run = Path(shutil.copytree(stopped_original, tmp_path / str(case)))
        (run / original.name).write_bytes(damaged)
        before, refusal = contents(run), None
        with warnings.catch_warnings(record=True, action="always") as said:
            try:
                training.train(resume=run, progress=False)
            except SchottenError as error:
                refusal = str(error)
        if refusal:
            assert (original.name, original.name in refusal, contents(run)) == ("config.yaml", True, before)
            (run / "config.yaml").unlink()
            training.train(resume=run, progress=False)
        assert same_tensors(tensors(run), tensors(finished))
        if original.name == "latest.safetensors" or steps(run) != steps(finished):
            assert any(original.name in str(warning.message) for warning in said)
            assert (run / f"{original.name}.old").read_bytes() == damaged


def test_a_lost_latest_is_made_good_and_lost_weights_leave_the_history(finished, stopped):
    (stopped / "latest.safetensors").unlink()
    history = (stopped / "metrics.jsonl").read_bytes()
    with pytest.warns(UserWarning, match=f"previous.safetensors, at step {4 * UPDATE}"):
        assert same_tensors(tensors(training.train(resume=stopped)), tensors(finished))
    assert (stopped / "metrics.jsonl.old").read_bytes() == history
    for path in stopped.glob("*.safetensors"):
        path.unlink()
    before = contents(stopped)
    for resume in (lambda: training.train(resume=stopped), lambda: train_tiny(stopped, auto_resume=True)):
        with pytest.raises(SchottenError, match="lost its latest"):
            resume()
    assert contents(stopped) == before


def test_a_run_whose_first_save_failed_can_go_on(finished, tmp_path, monkeypatch):
    def full(draft, target, replace=os.replace):
        if target.name in ("previous.safetensors", "latest.safetensors"):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(draft, target)

    with monkeypatch.context() as disk:
        disk.setattr(os, "replace", full)
        with pytest.raises(SchottenError, match="No space"):
            train_tiny(tmp_path, {"evaluation.every": 1})
    assert (tmp_path / "best.safetensors").exists()
    assert same_tensors(tensors(training.train(resume=tmp_path)), tensors(finished))
    assert steps(tmp_path) == steps(finished)


def test_an_edited_config_counts_and_is_mentioned(stopped, capsys):
    path = stopped / "config.yaml"
    path.write_text(path.read_text("utf-8").replace("clip: 0.2", "clip: 0.3"), "utf-8")
    with pytest.warns(UserWarning, match=r"config\.yaml has been edited.*ppo\.clip from 0\.2 to 0\.3"):
        training.train(resume=stopped)
    assert "dealt afresh, since ppo.clip changed" in capsys.readouterr().err
    assert checkpoint_info(stopped / "latest.safetensors").config["ppo"]["clip"] == 0.3


def test_an_opponent_whose_file_has_changed_is_mentioned(tmp_path):
    rival = write_checkpoint(tmp_path / "rival.safetensors", steps=1)
    run = train_tiny(tmp_path / "run", {"total_steps": UPDATE, "opponents": {"share": 1, "agents": [rival]}})
    with warnings.catch_warnings(action="error"):
        training.train(resume=run, overrides={"total_steps": 2 * UPDATE})
    write_checkpoint(rival, steps=2)
    with pytest.warns(UserWarning, match=r"rival\.safetensors has changed"):
        training.train(resume=run, overrides={"total_steps": 3 * UPDATE})


def old_run_with_config(tmp_path, change):
    run = Path(shutil.copytree(DATA / "run-pair-v1", tmp_path / "run"))
    (run / "config.yaml").write_text(change((run / "config.yaml").read_text("utf-8")), "utf-8")
    for step in (1, 2, 3):
        shutil.copyfile(run / "latest.safetensors", run / f"step-{step:012d}.safetensors")
    return run


def test_an_old_runs_config_is_refused_if_it_is_cut_short_or_lost(tmp_path):
    before = contents(run := old_run_with_config(tmp_path, lambda text: text.partition("evaluation:")[0]))
    with pytest.raises(SchottenError, match=r"config\.yaml is cut short"):
        training.train(resume=run, overrides={"total_steps": 384})
    assert contents(run) == before
    (run / "config.yaml").unlink()
    with pytest.raises(SchottenError, match=r"has no config\.yaml"):
        training.train(resume=run)


def test_auto_resume_needs_the_same_start_but_not_its_file(finished, tmp_path):
    start = shutil.copytree(finished, tmp_path / "start")
    run = train_tiny(tmp_path / "run", {"total_steps": 1, "init_from": start})
    shutil.rmtree(start)
    assert train_tiny(run, {"total_steps": 1, "init_from": start}, auto_resume=True) == run
    with pytest.raises(SchottenError, match=r"different config.*init_from"):
        train_tiny(run, {"total_steps": 1, "init_from": tmp_path / "other"}, auto_resume=True)


def test_a_run_without_its_best_makes_one(tmp_path):
    run = train_tiny(tmp_path, {"total_steps": 1})
    resumption = Resumption.of(recovery.find_save(run), load_config(run / "config.yaml"))
    assert resumption.progress(opponent_changed=False, by_nash_conv=False).best_score is not None
    (run / "best.safetensors").unlink()
    assert resumption.progress(opponent_changed=False, by_nash_conv=False).best_score is None
