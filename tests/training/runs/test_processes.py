"""Runs of several real processes, all on this machine."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from folders import ROOT
from tiny_runs import TINY, UPDATE, metrics, same_tensors, steps, tensors, train_tiny
from torch.distributed import HashStore

import training
from schotten_env import SchottenError
from training.checkpoint import checkpoint_info
from training.config.loading import load_config
from training.runs.distributed import DistributedContext, process_group

PATIENCE = 600  # only so that a hang fails
TWO = {"workers": 2, "total_steps": 12 * UPDATE, "opponents": {"share": 0.5, "agents": ["rival"]}}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="looks at processes in /proc")


@contextlib.contextmanager
def started(folder, *arguments):
    folder.mkdir(exist_ok=True)
    command = [sys.executable, *map(str, arguments)]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if "torch.distributed.run" in command else {}
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, env=os.environ | loopback) as process:
        try:
            yield process
        finally:
            process.terminate()


def finish(process):
    """The exit status and the messages. The pipe closes only when the workers, which share it, have ended too."""
    errors = process.communicate(timeout=PATIENCE)[1]
    return process.returncode, errors


def wait_for_a_new_update(process, run):
    log, deadline = run / "metrics.jsonl", time.monotonic() + PATIENCE
    enough = 3 + (log.read_bytes().count(b"\n") if log.exists() else 0)
    while not log.exists() or log.read_bytes().count(b"\n") < enough:
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def children_of(process):
    return [int(pid) for pid in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()]


@pytest.fixture(scope="module")
def two_workers(tmp_path_factory):
    """The folder in which a script without a __main__ guard has trained `run` against the checkpoint `rival`."""
    folder = tmp_path_factory.mktemp("two workers")
    train_tiny(folder / "rival")
    script = f"import training\nopen('ran', 'x').close()\ntraining.train({TINY!r}, 'run', {TWO!r})"
    (folder / "script.py").write_text(script, encoding="utf-8")
    with started(folder, "script.py") as process:
        status, errors = finish(process)
    assert status == 0, errors
    return folder


def test_workers_share_the_steps_and_play_different_games(two_workers):
    run = two_workers / "run"
    assert steps(run) == [2 * UPDATE * updates for updates in range(1, 7)]
    saved = tensors(run)
    games = [[saved[name].tolist() for name in sorted(saved) if name.startswith(f"local.{rank}.")] for rank in (0, 1)]
    assert all(games)
    assert games[0] != games[1]


@linux_only
def test_two_torchrun_nodes_give_the_same_run_and_only_the_first_has_files(two_workers, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (two_workers / "nodes.yaml").write_text(json.dumps(TINY | TWO | {"workers": 7}), encoding="utf-8")
    torchrun = f"-m torch.distributed.run --nnodes 2 --master-addr 127.0.0.1 --master-port {port} --node-rank".split()
    command = ["-m", "training", "train", "nodes.yaml", "--out", "nodes"]
    with started(two_workers, *torchrun, 0, *command) as first, started(tmp_path, *torchrun, 1, *command) as second:
        for status, errors in (finish(first), finish(second)):
            assert status == 0, errors
    assert not list(tmp_path.iterdir())
    assert same_tensors(tensors(two_workers / "nodes"), tensors(two_workers / "run"))
    assert metrics(two_workers / "nodes")[-1]["eval_score"] == metrics(two_workers / "run")[-1]["eval_score"]
    assert load_config(two_workers / "nodes" / "config.yaml").workers == 2


@linux_only
def test_a_run_outlives_the_death_of_either_process_and_a_change_of_workers(tmp_path):
    run = tmp_path / "run"
    (tmp_path / "long.yaml").write_text(json.dumps(TINY | {"workers": 2, "total_steps": 10**9}), encoding="utf-8")
    with started(tmp_path, "-m", "training", "train", "long.yaml", "--out", run) as process:
        wait_for_a_new_update(process, run)
        (worker,) = children_of(process)
        os.kill(worker, signal.SIGKILL)
        status, errors = finish(process)
    assert status == 2
    assert "Another process of this run has ended" in errors
    assert "--resume" in errors
    assert "Traceback" not in errors

    with started(tmp_path, "-m", "training", "train", "--resume", run) as process:
        wait_for_a_new_update(process, run)
        process.kill()
        assert "afresh" not in finish(process)[1]

    with started(tmp_path, "-m", "training", "train", "--resume", run, "--set", "workers=1") as process:
        wait_for_a_new_update(process, run)
        process.terminate()
        status, errors = finish(process)
    assert status == 128 + signal.SIGTERM
    assert "dealt afresh" in errors
    assert steps(run) == sorted(set(steps(run)))
    assert steps(run)[-1] - steps(run)[-2] == UPDATE
    assert checkpoint_info(run / "latest.safetensors").steps == steps(run)[-1]


def test_an_error_in_setting_up_ends_the_workers_and_leaves_no_folder(tmp_path, capfd):
    with pytest.raises(ValueError, match="no checkpoint"):
        training.train(TINY, tmp_path / "run", {"workers": 2, "init_from": "nowhere.safetensors"})
    assert not list(tmp_path.iterdir())
    assert "Traceback" not in capfd.readouterr().err


@linux_only
def test_a_share_of_the_requeue_check():
    done = subprocess.run(
        [sys.executable, ROOT / "benchmarks" / "requeue.py", "--hits", "1", "--seed", "0"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("SIG") == 1


@linux_only
def test_a_failure_to_connect_shows_its_cause_and_does_not_spoil_the_next_try(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "nosuch0")
    with (
        pytest.raises(SchottenError, match=r"nosuch0.*workers=1"),
        process_group(DistributedContext(0, 1), HashStore()),
    ):
        pass
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with process_group(DistributedContext(0, 1), HashStore()):
        assert torch.distributed.group.WORLD.group_name == "0"  # the name that fresh workers wait under
