"""Matches: what is counted, that it repeats, and which processes play."""

import collections
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from sample_agents import Lowest, Remembering, write_checkpoint

from schotten_env import Game, IllegalMove, SchottenError
from schotten_env.bots.specs import FAST_DEALS
from schotten_env.records import read_records
from training import evaluate, load_agent, progress
from training.evaluation import parallel

LOWEST = "py:sample_agents:Lowest"


def untimed(results):
    return [{key: value for key, value in result.items() if key != "cpu_ms_per_move"} for result in results]


def dealt(path):
    return [record.seed for record in read_records(path)]


@pytest.mark.parametrize(
    "rules", [{}, {"first_player": 1, "expert": True}, {"tactics": True, "first_player": "random"}, {"rounds": 2}]
)
def test_the_figures_are_those_of_the_recorded_games(tmp_path, rules):
    [result] = evaluate("random", LOWEST, games=80, record=tmp_path / "games.jsonl", **rules)
    counts, by_seat = collections.Counter(), collections.Counter()
    for record in read_records(tmp_path / "games.jsonl"):
        game, me = record.game(), record.players.index("random")
        assert game.is_over
        outcome = "draws" if game.winner is None else "wins" if game.winner == me else "losses"
        counts.update([outcome, (outcome, game.ending)])
        seat = "first" if record.game(0).to_move == me else "second"
        by_seat[seat] += {"wins": 1, "draws": 0.5, "losses": 0}[outcome] / 40
    for outcome in ("wins", "draws", "losses"):
        assert result[outcome] == counts[outcome]
    for outcome in ("wins", "losses"):
        assert result[f"{outcome}_by"] == {ending: counts[outcome, ending] for ending in result[f"{outcome}_by"]}
        assert sum(result[f"{outcome}_by"].values()) == result[outcome]
    assert result["games"] == result["wins"] + result["draws"] + result["losses"] == 80
    assert result["score"] == pytest.approx((result["wins"] + result["draws"] / 2) / 80)
    assert result["score_by_seat"] == pytest.approx(by_seat)


def test_each_deal_is_played_once_from_each_seat(tmp_path):
    evaluate("random", LOWEST, games=140, record=tmp_path / "games.jsonl")
    seatings = [(record.seed, record.players) for record in read_records(tmp_path / "games.jsonl")]
    assert len(set(seatings)) == 140
    assert len({seed for seed, _ in seatings}) == 70


def test_an_agent_without_chance_scores_exactly_half_against_itself():
    [result] = evaluate(LOWEST, LOWEST, games=100)
    assert result["score"] == 0.5
    assert 0.45 < result["ci95"][0] < 0.5 < result["ci95"][1] < 0.55


def test_neighbouring_seeds_share_no_deals(tmp_path):
    for seed in (0, 1):
        evaluate("random", "random", games=20, seed=seed, record=tmp_path / f"{seed}.jsonl")
    assert not set(dealt(tmp_path / "0.jsonl")) & set(dealt(tmp_path / "1.jsonl"))


def test_a_result_does_not_depend_on_the_other_opponents():
    both = evaluate("random", [LOWEST, "random"], games=60)
    assert untimed(both[1:]) == untimed(evaluate("random", ["random"], games=60))


def test_an_agent_is_never_shown_more_than_a_chunk_of_a_match():
    class Counting:
        largest = 0

        def act(self, obs):
            raise AssertionError("act_batch is to be preferred")

        def act_batch(self, obs):
            self.largest = max(self.largest, len(obs["action_mask"]))
            return torch.from_numpy(obs["action_mask"].argmax(axis=1))

    agent = Counting()
    evaluate(agent, "random", games=4 * FAST_DEALS + 2)
    assert agent.largest == FAST_DEALS


def test_time_is_charged_to_the_agent_that_spent_it(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr("time.process_time", lambda: clock[0])

    class Slow(Lowest):
        def act(self, obs):
            clock[0] += 0.25
            return super().act(obs)

    assert evaluate(Slow(), "random", games=4)[0]["cpu_ms_per_move"] == {"agent": 250, "opponent": 0}


def test_an_agent_with_reset_gets_an_instance_for_each_game():
    before = Remembering.made
    evaluate("py:sample_agents:Remembering", "random", games=70)
    assert Remembering.made - before == 70


@pytest.mark.parametrize("make", [Remembering, lambda: load_agent("py:sample_agents:Remembering")])
def test_an_object_with_reset_follows_one_seat_of_one_game_at_a_time(tmp_path, make):
    agent = make()
    [result] = evaluate(agent, [agent], games=6, record=tmp_path / "games.jsonl")
    assert result["score"] == 0.5
    assert all(record.game().is_over for record in read_records(tmp_path / "games.jsonl"))


def test_a_record_never_overwrites_a_file(tmp_path):
    path = tmp_path / "games.jsonl"
    path.write_text("old", encoding="utf-8")
    with pytest.raises(SchottenError, match="already exists"):
        evaluate("random", "random", games=4, record=path)
    assert path.read_text(encoding="utf-8") == "old"


@pytest.mark.parametrize("answer", [None, "R7@3", 3.0, -1, 10**6, 10**30, [1, 2]])
def test_an_answer_that_is_no_action_names_its_agent(answer):
    class Odd:
        def act(self, obs):
            return answer

    with pytest.raises(SchottenError, match="Agent 'Odd'"):
        evaluate(Odd(), "random", games=2)


def test_an_agent_cannot_make_a_move_legal_by_editing_its_mask():
    class Editor:
        def act(self, obs):
            obs["action_mask"][486] = 1
            return 486

    with pytest.raises(IllegalMove):
        evaluate(Editor(), "random", games=2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"games": 0}, "games must be a whole number from 2 to 10,000,000"),
        ({"games": 10**9}, "from 2 to 10,000,000"),
        ({"games": 2.0}, "whole number"),
        ({"games": 7}, "even.*Try 8"),
        ({"games": 10**7, "opponents": ["random"] * 2}, "in all"),
        ({"games": 10**6, "record": "unwritten.jsonl"}, "A record can hold"),
        ({"seed": -1}, "seed must be"),
        ({"workers": 0}, "workers must be"),
        ({"opponents": []}, "number of opponents"),
        ({"opponents": [Game]}, "object with act"),
        ({"tactic": True}, "Did you mean 'tactics'"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(SchottenError, match=message):
        evaluate("random", **settings)


def test_a_loaded_network_is_refused_under_rules_that_it_cannot_read(tmp_path):
    agent = load_agent(write_checkpoint(tmp_path / "base.safetensors"))
    with pytest.raises(SchottenError, match="plays only with tactics=False"):
        evaluate(agent, "random", games=2, tactics=True)


@pytest.mark.usefixtures("two_torch_threads")
def test_evaluating_leaves_the_callers_torch_settings_and_generators_alone(tmp_path):
    path = write_checkpoint(tmp_path / "base.safetensors")
    state, numpy_state = torch.get_rng_state(), np.random.get_state()[1]
    evaluate(f"sample:{path}", "random", games=4)
    assert torch.get_num_threads() == 2
    assert torch.equal(torch.get_rng_state(), state)
    assert np.array_equal(np.random.get_state()[1], numpy_state)


def test_games_and_results_do_not_depend_on_the_number_of_processes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    agent = f"sample:{write_checkpoint(tmp_path / 'base.safetensors')}"
    two = evaluate(agent, "py:sample_agents:SignsIn", games=130, workers=2, record="two.jsonl")
    assert not (tmp_path / f"{os.getpid()}.pid").exists()
    one = evaluate(agent, "py:sample_agents:SignsIn", games=130, workers=1, record="one.jsonl")
    assert untimed(one) == untimed(two)
    assert (tmp_path / "one.jsonl").read_bytes() == (tmp_path / "two.jsonl").read_bytes()


@pytest.mark.parametrize(("worth_it", "started"), [(1e9, []), (-1, [2])])
def test_processes_start_only_for_a_long_evaluation(monkeypatch, worth_it, started):
    counts = []
    monkeypatch.setattr(parallel, "WORTH_WORKERS_SECONDS", worth_it)
    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(parallel, "_play_in_workers", lambda job, waiting, count: counts.append(count) or [])
    assert evaluate("random", "random", games=6 * FAST_DEALS)[0]["games"] == 6 * FAST_DEALS
    assert counts == started


def test_workers_end_in_good_order_so_that_an_agents_files_are_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [result] = evaluate("py:sample_agents:Logging", "random", games=70, workers=2)
    assert sum(path.stat().st_size for path in tmp_path.glob("*.log")) == result["moves_by"]["agent"]


def test_the_games_of_a_worker_that_dies_are_played_here():
    results = evaluate("random", "py:sample_agents:DiesInWorkers", games=70, workers=2)
    assert untimed(results) == untimed(evaluate("random", "py:sample_agents:DiesInWorkers", games=70, workers=1))


def test_a_network_that_cannot_be_pickled_plays_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_checkpoint(tmp_path / "own.safetensors", custom="sample_code:CannotBePickled")
    [result] = evaluate(path, "py:sample_agents:SignsIn", games=70, workers=2, trust_code=True)
    assert result["games"] == 70
    assert [path.stem for path in tmp_path.glob("*.pid")] == [str(os.getpid())]


def test_a_script_without_a_main_guard_runs_once_and_uses_workers(tmp_path):
    script = (
        "import os, training\n"
        "print('script')\n"
        "training.evaluate('random', 'py:sample_agents:SignsIn', games=70, workers=2)\n"
        "print(os.path.exists(f'{os.getpid()}.pid'))\n"
    )
    (tmp_path / "script.py").write_text(script, encoding="utf-8")
    path = os.pathsep.join(sys.path)
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=os.environ | {"PYTHONPATH": path}, capture_output=True
    )
    assert done.stdout.split() == [b"script", b"False"]
    assert b"script" not in done.stderr
    assert done.returncode == 0


def test_workers_leave_the_notice_about_compiling_to_their_parent(capfd):
    evaluate("random", "random", games=2)
    capfd.readouterr()
    evaluate("random", "py:sample_agents:Compiles", games=70, workers=2)
    assert "compiling" not in capfd.readouterr().err


@pytest.mark.parametrize("terminal", [False, True])
@pytest.mark.parametrize("shown", [False, True])
def test_progress_goes_to_stderr_and_can_be_turned_off(monkeypatch, capsys, terminal, shown):
    monkeypatch.setattr(progress, "SILENT_SECONDS", 0)
    monkeypatch.setattr(progress, "LINE_SECONDS", 0)
    monkeypatch.setattr(progress, "BAR_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    evaluate("random", "random", games=846, progress=shown)
    out, err = capsys.readouterr()
    assert not out
    assert ("846 of 846 games" in err) == shown
