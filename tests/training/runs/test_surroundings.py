"""A run among other things: a folder that changes, output that goes away, and the caller's own use of torch."""

import contextlib
import errno
import json
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from tiny_runs import TINY, UPDATE, contents, same_tensors, steps, tensors, train_tiny

import training
from schotten_env import SchottenError
from training.checkpoint import checkpoint_info

pytestmark = pytest.mark.usefixtures("no_pictures")

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows keeps a folder in place while a file in it is open")


@posix_only
@pytest.mark.parametrize("change", [shutil.rmtree, lambda run: run.rename(run.with_name("moved"))])
def test_a_run_that_loses_its_folder_saves_beside_it_and_spares_the_newcomer(finished, tmp_path, change):
    run, newcomer = tmp_path / "run", {}

    def take_over(row):
        if row["step"] == 4 * UPDATE:
            change(run)
            newcomer.update(contents(train_tiny(run, {"seed": 1, "total_steps": 1})))

    with pytest.raises(SchottenError, match=r"moved, deleted or taken.*run-rescued"):
        train_tiny(run, callback=take_over)
    assert contents(run) == newcomer
    rescued = training.train(resume=tmp_path / "run-rescued")
    assert same_tensors(tensors(rescued), tensors(finished))
    assert steps(rescued) == steps(finished)


@posix_only
@pytest.mark.parametrize("number", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_without_locks_a_run_gives_way_only_to_one_that_writes(tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", refuse)
    run = tmp_path / "run"

    def visit(row):
        if row["step"] == 2 * UPDATE:
            with pytest.raises(SchottenError, match="already holds a run"):
                train_tiny(run)
        if row["step"] == 4 * UPDATE:
            training.train(resume=run)

    with pytest.raises(SchottenError, match=f"run-rescued instead, at step {5 * UPDATE}"):
        train_tiny(run, callback=visit)
    assert (steps(run)[-1], (run / ".lock").exists()) == (6 * UPDATE, False)


def test_what_a_kill_left_is_cleared_away(finished, tmp_path):
    run = Path(shutil.copytree(finished, tmp_path / "run"))
    for name in (".lock", ".step-000000000128.safetensors.0123456789ab.partial"):
        (run / name).write_text("left")
    assert contents(training.train(resume=run)) == contents(finished)


def test_a_picture_that_cannot_be_written_does_not_end_the_run(tmp_path, monkeypatch):
    monkeypatch.undo()
    with pytest.warns(UserWarning, match=r"goes on.*curves\.png"):
        train_tiny(tmp_path, callback=lambda _: (tmp_path / "curves.png").mkdir(exist_ok=True))
    assert checkpoint_info(tmp_path / "latest.safetensors").steps == 6 * UPDATE


def test_a_run_needs_no_reader(tmp_path):
    (tmp_path / "tiny.yaml").write_text(json.dumps(TINY), "utf-8")
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "training", "train", "tiny.yaml", "--out", "run"]
    status = subprocess.call(command, cwd=tmp_path, stdout=writing, stderr=writing)
    os.close(writing)
    assert (status, steps(tmp_path / "run")[-1]) == (0, 6 * UPDATE)


@contextlib.contextmanager
def in_float64():
    torch.set_default_dtype(torch.float64)
    try:
        yield
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


@contextlib.contextmanager
def drawing_in_a_thread():
    """The caller's own stream of numbers must go on undisturbed, too."""
    done, drawn = threading.Event(), []

    def draw():
        while not done.wait(1e-4):
            drawn.append(torch.rand(1))

    torch.manual_seed(5)
    thread = threading.Thread(target=draw)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    torch.manual_seed(5)
    assert drawn == [torch.rand(1) for _ in drawn]


PAIR = TINY | {"network": {"stone_width": 8, "move_width": 16}, "total_steps": 2 * UPDATE}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    run = training.train(PAIR, tmp_path_factory.mktemp("pair"))
    return tensors(run), training.evaluate(run, "random", 20)[0]["wins_by"]


@pytest.mark.parametrize(
    "state",
    [
        in_float64,
        drawing_in_a_thread,
        torch.no_grad,
        torch.inference_mode,
        lambda: torch.autocast("cpu"),
        lambda: torch.device("meta"),
    ],
)
def test_torchs_global_state_does_not_reach_the_results(undisturbed, tmp_path, state):
    with state():
        wins = training.evaluate(training.train(PAIR, tmp_path), "random", 20)[0]["wins_by"]
    assert same_tensors(tensors(tmp_path), undisturbed[0])
    assert wins == undisturbed[1]


@pytest.mark.filterwarnings("ignore:.*dropout")
@pytest.mark.parametrize("network", [PAIR["network"], {"custom": "sample_code:WithDropout"}])
def test_runs_in_threads_give_what_each_does_alone(tmp_path, network):
    def train(name):
        return tensors(training.train(PAIR | {"network": network, "seed": int(name[0])}, tmp_path / name))

    with ThreadPoolExecutor(2) as threads:
        together = list(threads.map(train, ["1", "2"]))
    assert all(map(same_tensors, together, map(train, ["1 alone", "2 alone"])))
