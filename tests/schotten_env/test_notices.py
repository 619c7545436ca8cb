"""Notices never wait for their reader, and reach one that is only slow."""

import contextlib
import os
import subprocess
import sys

import pytest

from schotten_env import notices

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it fills a pipe without blocking")
HUNG = 120  # seconds


@pytest.fixture
def full_pipe():
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(writing, b"\n")
    os.set_blocking(writing, True)
    with open(reading, "rb") as reader, open(writing, "w") as writer:
        yield reader, writer


def test_a_reader_that_comes_late_gets_the_newest_text_in_order(full_pipe, monkeypatch):
    reader, writer = full_pipe
    monkeypatch.setattr(sys, "stderr", writer)
    monkeypatch.setattr(notices, "MAX_BACKLOG", 40)
    for number in range(100):
        notices.notify(str(number))
    assert os.get_blocking(writer.fileno())
    lines = [int(line) for line in iter(reader.readline, b"99\n") if line.strip()]
    assert (lines[-9:], len(lines) < 30) == (list(range(90, 99)), True)


def test_a_command_gives_its_results_and_ends_although_nobody_reads_its_progress(full_pipe):
    command = [sys.executable, "-m", "training", "eval", "py:sample_agents:Chatty", "--vs", "random", "--games", "130"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    streams = {"stdout": subprocess.PIPE, "stderr": full_pipe[1]}
    done = subprocess.run([*command, "--workers", "2"], env=environment, timeout=HUNG, **streams)
    assert (done.returncode, b"130 games" in done.stdout) == (0, True)


def test_a_command_that_fails_waits_for_a_slow_reader_to_take_its_error(full_pipe):
    """The reader comes only once the usual wait at the exit is over."""
    reader, writer = full_pipe
    code = """
import sys, threading, training.cli, schotten_env.notices as notices
threading.Timer.daemon = True
threading.Timer(1.5 * notices.EXIT_SECONDS, lambda: print(flush=True)).start()
training.cli.main()
"""
    with subprocess.Popen(
        [sys.executable, "-c", code, "eval", "--bad"], stdout=subprocess.PIPE, stderr=writer
    ) as child:
        writer.close()
        child.stdout.readline()
        assert b"No such option" in reader.read()
    assert child.returncode == 2
