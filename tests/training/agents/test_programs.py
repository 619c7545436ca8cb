"""`exec:` agents."""

import contextlib
import gc
import io
import json
import os
import pickle
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import gymnasium as gym
import psutil
import pytest
from folders import EXAMPLES, ROOT
from sample_agents import schotten
from tiny_runs import UPDATE, train_tiny

import training
from schotten_env import Game, Record, Rules, SchottenError, read_records, write_records
from schotten_env.bots.specs import parse_agent
from training.agents.program import _command_of
from training.public_names import public_name


def program(*arguments, seconds=60):
    return f"exec:{seconds}:" + shlex.join(
        map(str, [sys.executable, ROOT / "tests/helpers/sample_program.py", *arguments])
    )


def all_gone(pids):
    """Each line has a program and its child. Windows has no process groups, so there the child stays."""

    def is_running(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE

    numbers, deadline = pids.read_text("utf-8").split()[:: 1 if os.name == "posix" else 2], time.monotonic() + 20
    while any(map(is_running, numbers)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return numbers and not any(map(is_running, numbers))


@pytest.mark.parametrize("rules", [{}, {"tactics": True, "expert": True, "rounds": 2, "first_player": "random"}])
def test_heuristic_behind_a_pipe_plays_the_same_games(tmp_path, rules):
    for name, agent in (("inside", "heuristic"), ("outside", program("heuristic"))):
        training.evaluate({"it": agent}, "random", 20, record=tmp_path / name, **rules)
    assert (tmp_path / "inside").read_bytes() == (tmp_path / "outside").read_bytes()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "ended with status 3"),
        ("hang", "no answer within its time limit, 1 s"),
        ("noise", "printed 'thinking...', which is no move"),
        ("flood", "printed 'yyy"),
        ("illegal", "answered draw clan, not one of legal_moves"),
    ],
)
def test_a_fault_gives_its_cause_and_the_end_of_stderr_and_leaves_no_process(tmp_path, fault, cause):
    with pytest.raises(SchottenError, match=cause) as caught:
        training.evaluate(program(fault, tmp_path / "pids", seconds=1 if fault == "hang" else 60), "random", 20)
    assert fault == "illegal" or "Its stderr ends:\nlast \\x1b words" in str(caught.value)
    assert all_gone(tmp_path / "pids")


@pytest.mark.parametrize("fault", ["hang", "noise"])
def test_after_a_late_or_unreadable_answer_a_match_goes_on_with_a_new_process(tmp_path, fault):
    agent = program(fault, tmp_path / "pids", seconds=1 if fault == "hang" else 60)
    [result] = training.evaluate(agent, "random", 2, illegal="forfeit")
    assert (result["illegal_moves"], result["losses_by"]["forfeit"]) == (2, 2)
    assert len((tmp_path / "pids").read_text("utf-8").splitlines()) == 2
    assert all_gone(tmp_path / "pids")


@pytest.mark.parametrize("fault", ["crash", "noisy crash"])
@pytest.mark.parametrize("with_child", [False, True])
def test_a_crash_is_never_scored(tmp_path, fault, with_child):
    with pytest.raises(SchottenError, match="status 3"):
        training.evaluate(program(fault, *[tmp_path / "pids"] * with_child), "random", 2, illegal="forfeit")


@pytest.mark.skipif(os.name != "posix", reason="Windows has no process groups")
def test_a_process_group_that_cannot_be_signalled_hides_no_cause(monkeypatch):
    monkeypatch.setattr(os, "killpg", mock.Mock(side_effect=PermissionError))  # as on macOS, once all have ended
    with pytest.raises(SchottenError, match="status 3"):
        training.evaluate(program("crash"), "random", 2)


@pytest.mark.skipif(os.name != "posix", reason="Windows has no #! lines")
@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [
        (b"#!/bin/sh\r\necho pass\r\n", 0o755, "Windows line endings"),
        (b"#!/no/such/python\n", 0o755, "interpreter that its first line names is missing"),
        (b"echo pass\n", 0o755, "does not begin with #!"),
        (b"#!/bin/sh\n", 0o644, "not executable"),
    ],
)
def test_a_script_that_cannot_start_gives_the_true_cause(tmp_path, content, mode, cause):
    (script := tmp_path / "bot").write_bytes(content)
    script.chmod(mode)
    with pytest.raises(SchottenError, match=cause):
        training.evaluate(f"exec:{script}", "random", 2)


def test_on_windows_a_backslash_in_an_argument_stays(monkeypatch):
    name = parse_agent(rf'''exec:"{sys.executable}" C:\bots\a.py "\d+ x" #1''')
    with monkeypatch.context() as patch:
        patch.setattr(os, "sep", "\\")
        words = _command_of(name)
    assert words[1:] == [r"C:\bots\a.py", r"\d+ x", "#1"]


def test_only_a_runs_config_holds_a_programs_arguments(tmp_path):
    name = program("none", tmp_path / "sk-secret")
    settings = {"evaluation.opponent": name, "evaluation.games": 2, "opponents": {"share": 0.5, "agents": [name]}}
    run = train_tiny(tmp_path / "run", settings | {"total_steps": UPDATE})
    training.train(resume=run, overrides={"total_steps": 2 * UPDATE}, trust_code=True)
    files = [path for path in run.rglob("*") if path.is_file()]
    assert [path.name for path in files if b"sk-secret" in path.read_bytes()] == ["config.yaml"]
    (run / "config.yaml").unlink()
    with pytest.raises(SchottenError, match="lacks its arguments"):
        training.train(resume=run, overrides={"total_steps": 3 * UPDATE}, trust_code=True)


def test_much_stderr_and_another_spelling_do_no_harm():
    [chatty], [quiet] = (training.evaluate(program(kind), "random", 4) for kind in ("chatty", "none"))
    assert chatty | {"agent": 0, "cpu_ms_per_move": 0} == quiet | {"agent": 0, "cpu_ms_per_move": 0}


def test_the_program_ends_with_its_agent_its_environment_or_our_own_death(tmp_path):
    agent, game = training.load_agent(program("none", tmp_path / "agent")), Game(0)
    assert agent.act(game.observe(0)) == pickle.loads(pickle.dumps(agent)).act(game.observe(0))
    del agent
    gc.collect()
    assert all_gone(tmp_path / "agent")
    env = gym.make(
        "schotten_env:SchottenTotten-v0", opponent=[f"noisy:0.1:{program('none', tmp_path / 'env')}"], seat=1
    )
    env.reset(seed=0)
    env.close()
    assert all_gone(tmp_path / "env")
    code = f"import os, schotten_env, training; a = training.load_agent({program('none', tmp_path / 'killed')!r})\n"
    subprocess.run([sys.executable, "-c", code + "a.act(schotten_env.Game().observe(0)); os.kill(os.getpid(), 9)"])
    assert all_gone(tmp_path / "killed")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("exec:", "needs a command"),
        ("exec:no-such-program x", "no program 'no-such-program'"),
        ("exec:node 'bot", "No closing quotation"),
        ("exec:0:node", "above 0"),
        ("search:exec:node", "needs a checkpoint"),
    ],
)
def test_a_bad_command_is_refused_before_any_game(text, cause):
    with pytest.raises(SchottenError, match=cause):
        training.load_agent(text)


def test_a_name_in_a_record_or_a_run_starts_nothing_unless_trusted(tmp_path, capsys, monkeypatch):
    name, run = program("chatty", tmp_path / "pids"), tmp_path / "run"
    train_tiny(run, {"evaluation.opponent": name, "evaluation.games": 2, "total_steps": 1})
    (tmp_path / "pids").unlink()
    write_records(tmp_path / "game.jsonl", [Record(Rules(), 0, (name, "You"), [])])
    for command in (["train", "--resume", run], ["compare", run]):
        status, _, error = schotten(capsys, *command)
        assert status == 2
        assert "exec:" in error
    monkeypatch.setattr(sys, "stdin", io.StringIO("quit\n"))
    monkeypatch.chdir(tmp_path)
    assert not schotten(capsys, "play", "--from", tmp_path / "game.jsonl")[0]
    training.evaluate(run, "random", 2)
    assert not (tmp_path / "pids").exists()
    assert str(tmp_path) not in json.dumps(training.checkpoint_info(run).config)


def test_a_record_keeps_a_commands_program_but_not_its_folders_or_arguments(tmp_path):
    training.evaluate(program("none"), "random", 2, record=tmp_path / "games")
    name = next(read_records(tmp_path / "games")).players[0]
    assert name == f"exec:60:{Path(sys.executable).name} sample_program.py#{name[-6:]}" == public_name(name)
    assert public_name("exec:node bot.js") == "exec:node bot.js"
    assert public_name("noisy:0.1:exec:/home/ada/bot sk-123 --key=456")[:-6] == "noisy:0.1:exec:bot#"


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("tactics", [False, True])
def test_the_javascript_bot_beats_random_play(tactics):
    [result] = training.evaluate(f"exec:node {shlex.quote(str(EXAMPLES / 'bot.mjs'))}", "random", 40, tactics=tactics)
    assert result["ci95"][0] > 0.5
