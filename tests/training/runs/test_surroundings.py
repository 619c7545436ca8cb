"""A run among other things: a folder that changes, output that goes away, and the caller's own use of torch."""

import contextlib
import errno
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from tiny_runs import TINY, UPDATE, contents, same_tensors, steps, tensors, train_tiny

import training
from schotten_env import SchottenError
from schotten_env.atomic import saving
from training.checkpoint import checkpoint_info

pytestmark = pytest.mark.usefixtures("no_pictures")

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows keeps a folder in place while a file in it is open")


@posix_only
@pytest.mark.parametrize("change", [shutil.rmtree, lambda run: run.rename(run.with_name("moved"))])
@pytest.mark.parametrize("taken", [False, True])
def test_a_run_that_loses_its_folder_goes_on_in_a_new_one_and_spares_a_newcomer(finished, tmp_path, change, taken):
    run, newcomer = tmp_path / "run", {}

    def take_over(row):
        if row["step"] == 4 * UPDATE:
            change(run)
            newcomer.update(contents(train_tiny(run, {"seed": 1, "total_steps": 1})) if taken else {})

    with pytest.warns(UserWarning, match="moved or deleted"):
        ours = train_tiny(run, callback=take_over)
    assert ours.name == ("run-2" if taken else "run")
    assert not taken or contents(run) == newcomer
    assert same_tensors(tensors(ours), tensors(finished))
    assert same_tensors(tensors(ours, "best"), tensors(finished, "best"))
    assert steps(ours) == steps(finished)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no flock")
@pytest.mark.filterwarnings("ignore:flock")
def test_without_locks_a_run_still_keeps_others_out(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    def visit(_):
        with pytest.raises(SchottenError, match="still going"):
            training.train(resume=tmp_path)

    monkeypatch.setattr("fcntl.flock", refuse)
    assert steps(train_tiny(tmp_path, callback=visit))[-1] == 6 * UPDATE
    assert not (tmp_path / ".lock").exists()


def test_what_a_kill_left_is_cleared_away(finished, tmp_path):
    run = Path(shutil.copytree(finished, tmp_path / "run"))
    for name in (".lock", ".step-000000000128.safetensors.0123456789ab.partial"):
        (run / name).write_text("left")
    with saving(run / "games.jsonl"):  # another command's, which must stay
        training.train(resume=run)
    assert contents(run) == contents(finished) | {"games.jsonl": b""}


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


@pytest.mark.parametrize("error", [BrokenPipeError(), OSError(errno.EIO, "The terminal has gone")])
def test_a_run_outlives_its_progress_bar(tmp_path, monkeypatch, error):
    class Gone(io.StringIO):
        def write(self, text):
            raise error

    monkeypatch.setattr("rich.console.Console.is_terminal", True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("training.progress.SILENT_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", Gone())
    assert steps(train_tiny(tmp_path))[-1] == 6 * UPDATE


@contextlib.contextmanager
def in_float64():
    torch.set_default_dtype(torch.float64)
    try:
        yield
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)


PAIR = TINY | {"network": {"stone_width": 8, "move_width": 16}, "total_steps": 2 * UPDATE}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    run = training.train(PAIR, tmp_path_factory.mktemp("pair"))
    return tensors(run), training.evaluate(run, "random", 20)[0]["wins_by"]


@pytest.mark.parametrize(
    "state",
    [
        in_float64,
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


def test_the_loop_loads_the_gpu_backend_only_on_demand():
    code = "import sys, training.runs.loop; assert 'training.device' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
