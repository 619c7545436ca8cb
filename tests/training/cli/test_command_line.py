"""The `schotten` program as a whole, and `schotten eval`."""

import json
import os
import subprocess
import sys

import pytest
from sample_agents import schotten, write_checkpoint

import schotten_env
import training
from schotten_env.records import read_records
from training.cli import COMMANDS


def run_noting_imports(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True)
    return done, {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_help_lists_every_command_and_imports_nothing_heavy():
    done, imported = run_noting_imports("-m", "training", "--help")
    assert "typer" in imported
    imported -= run_noting_imports("-c", "import typer")[1]  # older releases load rich by themselves
    assert not imported & {"schotten_env", "numba", "numpy", "torch", "pydantic", "matplotlib", "rich"}
    assert done.stdout.startswith("Usage: schotten")
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)


@pytest.mark.parametrize("name", ["train", "eval", "tournament", "exploit", "play"])
def test_every_command_that_plays_games_has_the_rule_flags(capsys, name):
    status, out, _ = schotten(capsys, name, "--help")
    assert status == 0
    assert all(flag in out for flag in ("--tactics", "--expert", "--rounds", "--scoring", "--first-player"))


def test_version(capsys):
    assert schotten(capsys, "--version") == (0, f"schotten {schotten_env.__version__}\n", "")


def test_every_public_name_is_a_function():
    assert all(callable(getattr(training, name)) for name in training.__all__)
    assert not hasattr(training, "evalute")


def test_json_holds_what_it_takes_to_repeat_the_evaluation(capsys):
    flags = ["--tactics", "--expert", "--rounds", 2, "--scoring", "publisher", "--first-player", 1]
    status, out, _ = schotten(capsys, "eval", "random", "--games", 6, "--seed", 3, "--json", *flags)
    report = json.loads(out)
    [result] = report.pop("results")
    rules = {"tactics": True, "expert": True, "rounds": 2, "scoring": "publisher", "first_player": 1}
    assert (status, report) == (0, {"agent": "random", "rules": rules, "seed": 3, "version": schotten_env.__version__})
    [again] = training.evaluate("random", ["heuristic-v1"], games=6, seed=3, **rules)
    for key in ("opponent", "games", "wins", "draws", "losses", "score", "ci95"):
        assert result[key] == again[key]


def test_what_an_agent_prints_stays_out_of_the_json(capsys):
    _, out, err = schotten(capsys, "eval", "py:sample_agents:Chatty", "--vs", "random", "--games", 2, "--json")
    assert json.loads(out)["results"][0]["games"] == 2
    assert "thinking" in err


def test_the_table_shows_the_figures_within_80_columns(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("COLUMNS", "80")
    arguments = ["eval", "random", "--vs", "random", "--vs", "heuristic", "--games", 20]
    status, out, _ = schotten(capsys, *arguments, "--record", tmp_path / "games.jsonl")
    assert status == 0
    assert max(map(len, out.splitlines())) <= 80
    for result in training.evaluate("random", ["random", "heuristic"], games=20):
        scores, details = (line for line in out.splitlines()[1:] if line.startswith(result["opponent"]))
        assert f"{result['score']:.1%}" in scores
        assert f"{result['wins']}-{result['draws']}-{result['losses']}" in scores
        assert f"{result['wins_by']['adjacent']}/{result['losses_by']['adjacent']}" in details
    assert len(list(read_records(tmp_path / "games.jsonl"))) == 40


def test_a_tactic_checkpoint_needs_no_flag(capsys, tmp_path):
    path = write_checkpoint(tmp_path / "tactics.safetensors", tactics=True)
    assert "tactic game" in schotten(capsys, "eval", path, "--vs", "random", "--games", 2)[1]
    status, _, err = schotten(capsys, "eval", path, "--no-tactics")
    assert status == 2
    assert "only the tactic game" in err


def test_markup_in_a_name_stays_text(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_checkpoint(tmp_path / "[red]a")
    assert "\n[red]a " in schotten(capsys, "eval", "random", "--vs", "[red]a", "--games", 2)[1]


def test_a_console_that_cannot_spell_a_name_still_gets_the_results(tmp_path):
    (tmp_path / "bot_é.py").write_text("from sample_agents import Lowest\n", encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "training", "eval", "py:bot_é:Lowest", "--vs", "random", "--games", "2"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        check=True,
    )
    assert rb"py:bot_\xe9:Lowest" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["heuristc"], "Did you mean 'heuristic'?"),
        (["runs/missing"], "no checkpoint"),
        (["runs/\x1b[2J"], r"\x1b[2J"),
        ([__file__], "not a checkpoint"),
        (["random", "--games", 3], "even"),
        (["random", "--rounds", 26], "'rounds' must be"),
        (["random", "--scoring", "points"], "'scoring' must be"),
        (["random", "--first-player", 2], "'first_player' must be"),
        (["random", "--record", f"{__file__}/games.jsonl"], "Cannot write"),
        (["py:sample_agents:Passer"], "illegal action"),
        (["py:sample_agents:Crasher"], "ZeroDivisionError"),
    ],
)
def test_an_error_that_a_user_can_mend_exits_with_2_and_one_line(capsys, arguments, message):
    status, out, err = schotten(capsys, "eval", *arguments)
    assert (status, out) == (2, "")
    [line] = [line for line in err.splitlines() if "compiling" not in line]
    assert line.startswith("Error: ")
    assert message in line


def test_an_error_of_the_system_is_short_and_a_bug_keeps_its_traceback(capsys, monkeypatch):
    def failing(error):
        def evaluate(*arguments, **options):
            raise error

        monkeypatch.setattr("training.evaluation.matches.evaluate", evaluate)

    failing(OSError(28, "No space left on device", "games.jsonl"))
    assert schotten(capsys, "eval", "random") == (2, "", "Error: games.jsonl: No space left on device.\n")
    failing(ValueError("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        schotten(capsys, "eval", "random")


AFTER_COMPILING = """
import contextlib, io, pkgutil, sys
import gymnasium as gym, schotten_env, training
import gc
from schotten_env.code_cache import CodeCache
def dispatchers():
    return [each._dispatcher for each in gc.get_objects() if type(each) is CodeCache]
from training.cli import main

def schotten(*arguments):
    sys.argv = ["schotten", *arguments]
    with contextlib.suppress(SystemExit):
        main()

def compiled():
    return {(each.__name__, str(signature)) for each in dispatchers() for signature in each.signatures}

schotten("compile")
before = compiled()
brief = {"total_steps": 1, "ppo": {"games": 4, "rollout_steps": 4}, "evaluation": {"games": 2}}
training.train(brief | {"rules": {"tactics": True}, "opponents": {"share": 1, "agents": ["ismcts:1"], "past": 1}}, "a")
training.train(brief | {"network": {"custom": "training.networks.mlp:MLP", "view": "features"}}, "b")
schotten("eval", "b", "--vs", "search:1:champion", "--games", "2", "--record", "games.jsonl", "--rounds", "2")
schotten("replay", "games.jsonl", "--png", "board.png")
sys.stdin = io.StringIO("hint\\nquit\\n")
schotten("play", "--tactics")
env = gym.make("schotten_env:SchottenTotten-v0", opponent=["champion", "random"], view="features")
env.step(env.reset(seed=0)[0]["action_mask"].argmax())
print("NEW", compiled() - before, "UNUSED", [each.__name__ for each in dispatchers() if not each.signatures])
"""


def test_nothing_is_left_to_compile_after_compile(tmp_path):
    done = subprocess.run([sys.executable, "-c", AFTER_COMPILING], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.endswith("NEW set() UNUSED []\n"), done.stdout[-2000:] + done.stderr
    assert "Error" not in done.stderr


@pytest.mark.parametrize("name", ["llama3:8b", "meta/llama-3.1:8b", "my bot"])
def test_an_agents_name_may_be_a_models(capsys, name):
    out = schotten(capsys, "eval", f"{name}=noisy:0.5:random", "--vs", "random", "--games", 2, "--json")[1]
    assert json.loads(out)["results"][0]["agent"] == name
