import errno
import itertools
import os
import re
import shutil
import signal
import types
from pathlib import Path

import pytest
import torch
from folders import EXAMPLES
from PIL import Image
from sample_agents import write_checkpoint
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny_runs import TINY, UPDATE, contents, metrics, same_tensors, steps, tensors, train_tiny

import schotten_env
import training
from schotten_env import SchottenError
from training import progress
from training.checkpoint import checkpoint_info, run_checkpoints
from training.config.loading import load_config
from training.config.shipped import shipped_files
from training.ppo.learner import Learner
from training.runs import loop
from training.runs.folder import HeldFolder

ALL_STEPS = [UPDATE * updates for updates in range(1, 7)]

pytestmark = pytest.mark.usefixtures("no_pictures")


def test_a_run_writes_its_folder(finished):
    rows = metrics(finished)
    assert steps(finished) == ALL_STEPS
    logged = {"elapsed_seconds", "steps_per_second", "approx_kl", "clip_fraction", "entropy", "explained_variance"}
    assert all(logged <= row.keys() for row in rows)
    scores = {row["step"]: row["eval_score"] for row in rows if "eval_score" in row}
    assert list(scores) == [3 * UPDATE, 6 * UPDATE]
    assert scores[checkpoint_info(finished / "best.safetensors").steps] == max(scores.values())
    assert [checkpoint_info(path).steps for path in run_checkpoints(finished)] == ALL_STEPS[1::2]
    events = EventAccumulator(str(finished)).Reload()
    assert {event.step: event.value for event in events.Scalars("eval_score")} == pytest.approx(scores)
    with Image.open(finished / "curves.png") as picture:
        assert picture.width > 1000
    assert not list(finished.glob(".*"))


def test_a_runs_config_repeats_it_however_often_it_evaluates(finished, tmp_path):
    again = training.train(finished / "config.yaml", tmp_path / "a", {"evaluation.every": 1, "checkpoints.keep": 1})
    assert same_tensors(tensors(again), tensors(finished))
    assert len(run_checkpoints(again)) == 1
    assert not same_tensors(tensors(train_tiny(tmp_path / "b", {"seed": 1})), tensors(finished))


@pytest.mark.usefixtures("two_torch_threads")
def test_training_runs_on_one_thread_and_leaves_the_callers_settings_alone(tmp_path, during_update):
    def settings():
        return torch.get_num_threads(), torch.get_rng_state().tolist(), signal.getsignal(signal.SIGINT)

    before, threads = settings(), []
    during_update(1, lambda _: threads.append(torch.get_num_threads()))
    train_tiny(tmp_path)
    assert threads == [1]
    assert settings() == before


@pytest.mark.parametrize(
    ("number", "overrides"),
    [
        (signal.SIGINT, {}),
        *((getattr(signal, name), {}) for name in ("SIGHUP", "SIGUSR1") if hasattr(signal, name)),
        (signal.SIGTERM, {"backend": "aec", "opponents": {"share": 1, "agents": ["random"], "past": 1}}),
    ],
)
def test_a_signal_saves_and_resuming_continues_bit_for_bit(tmp_path, during_update, number, overrides):
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the tests run under nohup")
    unbroken = train_tiny(tmp_path / "unbroken", overrides)
    during_update(6, lambda _: signal.raise_signal(number))
    with pytest.raises(KeyboardInterrupt, match=f"saved at step {5 * UPDATE}.*--resume"):
        train_tiny(tmp_path / "run", overrides)
    assert checkpoint_info(tmp_path / "run" / "latest.safetensors").steps == 5 * UPDATE
    assert same_tensors(tensors(training.train(resume=tmp_path / "run")), tensors(unbroken))
    lengths = [[row.get("episode_length") for row in metrics(run)] for run in (unbroken, tmp_path / "run")]
    assert lengths[0] == lengths[1]
    assert any(lengths[0][5:])


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="needs SIGHUP")
def test_a_hangup_that_is_ignored_stays_ignored(tmp_path, during_update):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    during_update(2, lambda _: signal.raise_signal(signal.SIGHUP))
    try:
        assert steps(train_tiny(tmp_path)) == ALL_STEPS
    finally:
        signal.signal(signal.SIGHUP, before)


def test_an_error_saves_the_last_whole_update(finished, tmp_path, during_update):
    during_update(6, lambda learner: next(learner.policy.parameters()).data.zero_() + 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train_tiny(tmp_path)
    assert checkpoint_info(tmp_path / "latest.safetensors").steps == 5 * UPDATE
    assert same_tensors(tensors(training.train(resume=tmp_path)), tensors(finished))


def test_resuming_after_a_kill_drops_what_was_logged_since_the_checkpoint(finished, tmp_path):
    def copy_as_a_kill_leaves_it(row):
        if row["step"] == 5 * UPDATE:
            shutil.copytree(tmp_path / "run", tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".lock"))

    train_tiny(tmp_path / "run", callback=copy_as_a_kill_leaves_it)
    assert (steps(tmp_path)[-1], checkpoint_info(tmp_path / "latest.safetensors").steps) == (5 * UPDATE, 4 * UPDATE)
    with (tmp_path / "metrics.jsonl").open("a", encoding="utf-8") as file:
        file.write('{"step": 7')
    training.train(resume=tmp_path)
    assert same_tensors(tensors(tmp_path), tensors(finished))
    assert same_tensors(tensors(tmp_path, "best"), tensors(finished, "best"))
    assert steps(tmp_path) == ALL_STEPS
    assert [event.step for event in EventAccumulator(str(tmp_path)).Reload().Scalars("entropy")] == ALL_STEPS
    seconds = [row["elapsed_seconds"] for row in metrics(tmp_path)]
    assert seconds == sorted(seconds)


def test_a_finished_run_can_be_extended(finished, tmp_path, capsys):
    run = Path(shutil.copytree(finished, tmp_path / "run"))
    training.train(resume=run)
    assert "already finished" in capsys.readouterr().err
    assert same_tensors(tensors(run), tensors(finished))
    training.train(resume=run, overrides={"total_steps": 7 * UPDATE})
    assert steps(run) == [*ALL_STEPS, 7 * UPDATE]
    assert load_config(run / "config.yaml").total_steps == 7 * UPDATE


def test_a_time_budget_drives_the_schedules_and_ends_the_run(tmp_path, monkeypatch, capsys):
    seen, update = [], Learner.update
    monkeypatch.setattr(Learner, "update", lambda learner, progress: seen.append(progress) or update(learner, progress))
    monkeypatch.setattr(loop, "time", type("Clock", (), {"monotonic": lambda: 10.0 * len(seen)}))
    with pytest.warns(UserWarning, match=f"From step {UPDATE} on, the run follows max_seconds"):
        train_tiny(tmp_path, {"total_steps": 1e9, "max_seconds": 40})
    assert f"Trained {4 * UPDATE} steps of 1,000,000,000, limited by max_seconds" in capsys.readouterr().err
    with pytest.warns(UserWarning, match="followed the clock"):
        training.compare(tmp_path, games=2)
    assert seen == pytest.approx([0, 1 / 16, 6 / 16, 11 / 16])
    assert "eval_score" in metrics(tmp_path)[-1]


@pytest.mark.parametrize("name", shipped_files("configs", ".yaml"))
def test_no_shipped_config_depends_on_the_clock(name):
    assert load_config(name).max_seconds is None


@pytest.mark.filterwarnings("error:.*max_seconds")
def test_a_slow_start_within_the_time_budget_changes_nothing(finished, tmp_path, monkeypatch):
    readings = iter([0.0])
    monkeypatch.setattr(loop, "time", type("Clock", (), {"monotonic": lambda: next(readings, 30.0)}))
    assert same_tensors(tensors(train_tiny(tmp_path, {"max_seconds": 100})), tensors(finished))


def test_the_best_score_starts_afresh_against_another_opponent(tmp_path):
    former = (train_tiny(tmp_path) / "best.safetensors").read_bytes()
    training.train(resume=tmp_path, overrides={"total_steps": 7 * UPDATE, "evaluation.opponent": "heuristic"})
    assert (tmp_path / "best.safetensors.old").read_bytes() == former
    assert metrics(tmp_path)[-1]["eval_score"] < metrics(tmp_path)[-2]["eval_score"]
    assert checkpoint_info(tmp_path / "best.safetensors").steps == 7 * UPDATE


def test_a_new_run_never_overwrites_an_old_one(finished, tmp_path, monkeypatch):
    before = contents(finished)
    with pytest.raises(SchottenError, match="already holds a run"):
        train_tiny(finished)
    with HeldFolder(finished), pytest.raises(SchottenError, match="still going"):
        training.train(resume=finished)
    with pytest.raises(SchottenError, match="cannot change on resuming"):
        training.train(resume=finished, overrides={"rules.tactics": True})
    with pytest.raises(SchottenError, match="takes no config"):
        training.train("smoke", resume=finished)
    assert contents(finished) == before
    monkeypatch.chdir(tmp_path)
    assert [train_tiny(None, {"total_steps": 1}) for _ in range(2)] == [Path("runs/run"), Path("runs/run-2")]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"sed": 1}, "Did you mean 'seed'"),
        ({"init_from": "nowhere.safetensors"}, "no checkpoint"),
        ({"evaluation.opponent": "heuristik"}, "Did you mean 'heuristic'"),
        ({"network.custom": "no_such_module:Net"}, "no module"),
        ({"backend": "aec", "wrappers": ["no_such_module:Wrap"]}, "no module"),
    ],
)
def test_bad_input_leaves_no_folder(tmp_path, overrides, message):
    with pytest.raises(SchottenError, match=message):
        train_tiny(tmp_path / "runs" / "a", overrides)
    assert not list(tmp_path.iterdir())


def test_places_that_cannot_hold_a_run_are_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SchottenError, match="is a file"):
        train_tiny(tmp_path / "file")
    with pytest.raises(SchottenError, match="Cannot write"):
        train_tiny(tmp_path / "file" / "run")
    with pytest.raises(SchottenError, match="no run to resume"):
        training.train(resume=tmp_path)


def test_weights_alone_cannot_be_resumed(finished, tmp_path):
    shutil.copy(finished / "config.yaml", tmp_path)
    shutil.copy(finished / "best.safetensors", tmp_path / "latest.safetensors")
    with pytest.raises(SchottenError, match="no run to resume"):
        training.train(resume=tmp_path)


def test_a_full_disk_ends_the_run_and_it_can_be_resumed(finished, tmp_path, during_update):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as disk:
        during_update(4, lambda _: disk.setattr(os, "fsync", full))
        with pytest.raises(SchottenError, match="No space left"):
            train_tiny(tmp_path)
    assert same_tensors(tensors(training.train(resume=tmp_path)), tensors(finished))


@pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")
def test_events_that_cannot_be_written_end_the_run_with_one_short_message(tmp_path, during_update):
    def block(_):
        (events,) = tmp_path.glob("events.*")
        events.unlink()
        events.mkdir()

    during_update(2, block)
    with pytest.raises(SchottenError, match=r"Cannot write .*events\.out"):
        train_tiny(tmp_path)


def test_diverged_weights_never_replace_good_ones(tmp_path, monkeypatch):
    update = Learner.update

    def diverging(learner, progress):
        figures = update(learner, progress)
        if learner.step == 4 * UPDATE:
            next(learner.policy.parameters()).data.fill_(torch.nan)
        return figures

    monkeypatch.setattr(Learner, "update", diverging)
    with pytest.raises(SchottenError, match="diverged"):
        train_tiny(tmp_path)
    assert all(tensor.isfinite().all() for tensor in tensors(tmp_path).values())


def test_a_network_that_really_diverges_gets_the_same_message(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "log1p", lambda tensor: tensor * torch.nan)
    with pytest.raises(SchottenError, match="diverged"):
        train_tiny(tmp_path)


def test_a_run_starts_from_a_checkpoint_and_records_lasting_names(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(finished.parent)
    pool = {"share": 0.5, "agents": [f"sample:{finished.name}"]}
    still = {"learning_rate": 1e-9, "final_learning_rate": 0}
    train_tiny(tmp_path, {"seed": 1, "init_from": finished.name, "opponents": pool, "ppo": still})
    source = tensors(finished)
    assert all(torch.allclose(weights, source[name], atol=1e-5) for name, weights in tensors(tmp_path, "best").items())
    config, latest = load_config(tmp_path / "config.yaml"), finished / "latest.safetensors"
    assert (config.init_from, config.opponents.agents) == (str(latest), (f"sample:{latest}",))


def test_the_example_wrapper_changes_what_is_learnt_and_needs_trust_to_resume(finished, tmp_path, monkeypatch, capsys):
    monkeypatch.syspath_prepend(EXAMPLES)
    train_tiny(tmp_path, {"backend": "aec", "wrappers": ["reward_shaping:StoneBonus"]})
    assert not same_tensors(tensors(tmp_path, "best"), tensors(finished, "best"))
    with pytest.raises(SchottenError, match=r"reward_shaping:StoneBonus.*--trust-code"):
        training.train(resume=tmp_path)
    training.train(resume=tmp_path, overrides={"total_steps": 7 * UPDATE}, trust_code=True)
    assert "dealt afresh" in capsys.readouterr().err


def test_the_example_wrapper_pays_for_each_stone(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    from reward_shaping import BONUS, StoneBonus

    env, bot = StoneBonus(schotten_env.env()), schotten_env.make_bot("random")
    env.reset(seed=0)
    totals = dict.fromkeys(env.agents, 0.0)
    for agent in env.agent_iter():
        obs, reward, over, *_ = env.last()
        totals[agent] += reward
        env.step(None if over else bot.act(obs))
    game = env.unwrapped.game
    owners = [stone["owner"] for stone in game.to_dict()["stones"]]
    expected = [(1 if game.winner == player else -1) + BONUS * owners.count(player) for player in (0, 1)]
    assert list(totals.values()) == pytest.approx(expected)


def test_the_example_network_trains_and_plays_with_trust(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    training.train(TINY | {"network": {"custom": "my_network:StoneByStone", "options": {"width": 8}}}, tmp_path)
    with pytest.raises(SchottenError, match="trust"):
        training.load_agent(tmp_path)
    game = schotten_env.Game(seed=0)
    action = training.load_agent(tmp_path, trust_code=True).act(game.observe(0))
    assert schotten_env.move_text(action) in game.legal_moves()


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_speed_time_left_and_score(monkeypatch, capsys, tmp_path, terminal):
    monkeypatch.setattr("rich.console.Console.is_terminal", terminal)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    ticks = itertools.count(30, 10)
    monkeypatch.setattr(progress, "time", types.SimpleNamespace(monotonic=lambda: next(ticks)))
    train_tiny(
        tmp_path / "run",
        {"evaluation.opponent": write_checkpoint(tmp_path / "[x]\x7f.safetensors"), "evaluation.every": 1},
    )
    shown = capsys.readouterr().err
    assert re.search(r"33%  0:00:40 left  0\.00M steps  [\d.]+k/s  [\d.]+% vs \.\.\.\\x7f\.safetensors", shown)
    assert ("\x1b" in shown) == terminal
    assert ("\x1b[?25h" in shown.partition("33%")[0]) == terminal  # the cursor shows


def test_the_tactics_config_starts_from_the_base_champion_and_so_does_its_repeat(tmp_path):
    brief = {"total_steps": 16, "ppo.games": 4, "ppo.rollout_steps": 4, "evaluation.games": 2, "precision": "float32"}
    run = training.train("tactics", tmp_path, brief)
    assert load_config(run / "config.yaml").init_from == "champion-base-v1"
