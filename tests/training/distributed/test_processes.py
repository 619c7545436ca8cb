"""Runs of several real processes, all on this machine."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
import torch
from folders import ROOT
from tiny_runs import TINY, UPDATE, metrics, same_tensors, steps, tensors, train_tiny

import training
from schotten_env import SchottenError
from training.checkpoint import checkpoint_info
from training.config.loading import load_config
from training.distributed.launcher import under_torchrun
from training.distributed.process_group import DistributedContext, process_group

PATIENCE = 600  # only so that a hang fails
TWO = {"workers": 2, "total_steps": 12 * UPDATE, "opponents": {"share": 0.5, "agents": ["rival"]}}
TWO["ppo"] = TINY["ppo"] | {"loss": "sample_losses:noisy"}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs SIGTERM, or the interface `lo`")


@contextlib.contextmanager
def started(folder, *arguments):
    folder.mkdir(exist_ok=True)
    command = [sys.executable, *map(str, arguments)]
    loopback = {"GLOO_SOCKET_IFNAME": "lo"} if "torch.distributed.run" in command else {}
    settings = os.environ | loopback | {"PYTHONPATH": str(ROOT / "tests" / "helpers")}
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, env=settings) as process:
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


def test_a_loss_that_fails_in_the_second_process_alone_stops_both_with_a_sound_save(tmp_path):
    failing = {"sample_losses:failing": {"how": "nan", "after": 0.5, "rank": 1}}
    with pytest.raises(SchottenError, match=f"In process 1: The loss .* returned NaN.* saved at step {4 * UPDATE}"):
        train_tiny(tmp_path, {"workers": 2, "ppo.loss": failing})
    assert checkpoint_info(tmp_path).steps == 4 * UPDATE


def test_workers_share_the_steps_and_play_different_games(two_workers):
    run = two_workers / "run"
    assert steps(run) == [2 * UPDATE * updates for updates in range(1, 7)]
    saved = tensors(run)
    games = [[saved[name].tolist() for name in sorted(saved) if name.startswith(f"local.{rank}.")] for rank in (0, 1)]
    assert all(games)
    assert games[0] != games[1]


@linux_only
@pytest.mark.slow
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


@pytest.mark.skipif(os.name != "posix", reason="on Windows, gloo notices a dead process only at its time limit")
@pytest.mark.slow
def test_a_run_outlives_the_death_of_either_process_and_a_change_of_workers(tmp_path):
    run = tmp_path / "run"
    (tmp_path / "long.yaml").write_text(json.dumps(TINY | {"workers": 2, "total_steps": 10**9}), encoding="utf-8")
    with started(tmp_path, "-m", "training", "train", "long.yaml", "--out", run) as process:
        wait_for_a_new_update(process, run)
        psutil.Process(process.pid).children(recursive=True)[-1].kill()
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


@linux_only
@pytest.mark.parametrize("torchrun", [False, True])
@pytest.mark.slow
def test_a_stop_saves_and_ends_while_the_first_process_waits_for_anothers_evaluation(tmp_path, torchrun):
    """Of a single deal, rank 0 has no share."""
    slow = {"workers": 2, "evaluation": {"every": 6 * UPDATE, "games": 2, "opponent": "py:sample_code:Stalling"}}
    (tmp_path / "slow.yaml").write_text(json.dumps(TINY | slow | {"checkpoints": {}}), encoding="utf-8")
    (tmp_path / "stall").touch()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}".split()
    with started(tmp_path, *launcher * torchrun, "-m", "training", "train", "slow.yaml", "--out", "run") as process:
        while not (tmp_path / "stalled").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.terminate()
        assert f"Stopped and saved at step {6 * UPDATE}" in finish(process)[1]
    assert checkpoint_info(tmp_path / "run" / "latest.safetensors").steps == 6 * UPDATE


@pytest.mark.parametrize(
    ("variables", "launched"),
    [
        ({"WORLD_SIZE": "1"}, False),
        ({"WORLD_SIZE": "2"}, True),
        ({"WORLD_SIZE": "1", "TORCHELASTIC_RUN_ID": "a"}, True),
    ],
)
def test_a_containers_variables_for_a_lone_process_leave_the_workers_to_the_config(monkeypatch, variables, launched):
    for name, value in ({"RANK": "0", "MASTER_ADDR": "127.0.0.1"} | variables).items():
        monkeypatch.setenv(name, value)
    assert under_torchrun() == launched


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS lists sockets for root alone")
def test_workers_listen_on_loopback_alone_whatever_gloo_is_told(tmp_path, monkeypatch):
    def listening():  # under Wine, every socket's process is 0
        sockets = (each for each in psutil.net_connections("tcp") if each.pid in (os.getpid(), 0))
        return {each.laddr for each in sockets if each.status == psutil.CONN_LISTEN}

    before, during = listening(), set()
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "nosuch0")
    train_tiny(tmp_path, {"workers": 2, "total_steps": 1}, callback=lambda _: during.update(listening()))
    assert {address.ip for address in during - before} == {"127.0.0.1"}


def test_an_error_in_setting_up_ends_the_workers_and_leaves_no_folder(tmp_path, capfd):
    with pytest.raises(ValueError, match="no checkpoint"):
        training.train(TINY, tmp_path / "run", {"workers": 2, "init_from": "nowhere.safetensors"})
    assert not list(tmp_path.iterdir())
    assert "Traceback" not in capfd.readouterr().err


@linux_only
@pytest.mark.slow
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
    from torch.distributed import HashStore  # which Windows lacks

    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "nosuch0")
    with (
        pytest.raises(SchottenError, match=r"nosuch0.*workers=1"),
        process_group(DistributedContext(0, 1), HashStore()),
    ):
        pass
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    with process_group(DistributedContext(0, 1), HashStore()):
        assert torch.distributed.group.WORLD.group_name == "0"  # the name that fresh workers wait under
