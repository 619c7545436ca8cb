"""The examples that use evaluation."""

import json
import re
import runpy
import subprocess
import sys

import pytest
from folders import EXAMPLES
from PIL import Image
from sample_agents import schotten
from tiny_runs import TINY, UPDATE

from schotten_env import BatchEnv, make_bot, move_text
from training import evaluate, load_agent, nash_conv


def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def run_example(name, *arguments):
    """In a process of its own, for one that changes torch's settings."""
    command = [sys.executable, EXAMPLES / f"{name}.py", *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.parametrize("flags", [[], ["--tactics"]])
def test_my_bot_beats_random_play_from_its_own_folder(capsys, monkeypatch, flags):
    monkeypatch.chdir(EXAMPLES)
    monkeypatch.setattr(sys, "path", list(sys.path))
    _, out, _ = schotten(capsys, "eval", "py:my_bot:make_agent", "--vs", "random", "--games", 60, "--json", *flags)
    assert json.loads(out)["results"][0]["ci95"][0] > 0.5


def test_openings_agrees_with_games_played_one_by_one():
    agent = load_agent("py:sample_agents:Lowest")
    first_moves, scores = example("openings")["self_play"](agent, games=12, seed=3, tactics=False)
    for index in range(12):
        game = BatchEnv(12, seed=3).game(index)
        assert first_moves[index] == move_text(agent.act(game.observe(0)))
        while not game.is_over:
            game.play(agent.act(game.observe(game.to_move)))
        assert scores[index] == {0: 1, 1: 0, None: 0.5}[game.winner]


def test_openings_prints_a_score_within_its_interval_and_every_stone(capsys):
    example("openings")["main"](["heuristic", "--games", "50", "--tactics"])
    score, _, low, high, *stones = map(float, re.findall(r"([\d.]+)%", capsys.readouterr().out))
    assert low < score < high
    assert len(stones) == 9
    assert sum(stones) == pytest.approx(100)


@pytest.mark.parametrize("name", ["random", "heuristic", "champion"])
def test_the_abstainer_never_draws_a_tactic_card_by_choice(name):
    abstainer = example("tactic_value")["NeverDrawsTactics"](load_agent(name, tactics=True))
    batch, moves = BatchEnv(16, seed=0, tactics=True), set()
    obs = batch.reset()
    for _ in range(60):
        actions = abstainer.act_batch(obs)
        moves.update(map(move_text, actions))
        obs = batch.step(actions)[0]
    assert "draw clan" in moves
    assert "draw tactic" not in moves


def test_tactic_value_prints_the_score_of_the_agent_that_may_draw(capsys):
    module = example("tactic_value")
    module["main"](["random", "--games", "100"])
    [result] = evaluate("random", module["NeverDrawsTactics"](make_bot("random")), games=100, tactics=True)
    assert f"\n{result['score']:.1%} (95% interval" in capsys.readouterr().out


def test_five_seeds_trains_five_different_runs_and_plots_them(tmp_path):
    config = tmp_path / "tiny.yaml"
    config.write_text(json.dumps({**TINY, "total_steps": 3 * UPDATE}), encoding="utf-8")
    example("five_seeds")["main"]([str(config), "--out", str(tmp_path / "five")])
    configs = {path.read_text(encoding="utf-8") for path in (tmp_path / "five").glob("seed-*/config.yaml")}
    assert len(configs) == 5
    assert Image.open(tmp_path / "five" / "mean-curve.png").format == "PNG"


def test_psro_soon_finds_a_mixture_far_less_exploitable_than_its_first(capsys, tmp_path):
    example("psro")["main"](["--out", str(tmp_path), "--rounds", "2", "--steps", "40000", "--games", "400"])
    first, *later = map(float, re.findall(r"NashConv ([\d.]+)", capsys.readouterr().out))
    assert len(later) == 2
    assert max(later) < first / 2


def test_the_recurrent_policy_soon_beats_random_play_and_commands_take_it(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(EXAMPLES.parent)
    monkeypatch.setattr(sys, "path", list(sys.path))
    printed = run_example("recurrent", "--start=small", "--updates=150", f"--out={tmp_path / 'agent.pt'}")
    assert float(re.search(r"NashConv ([\d.]+)", printed)[1]) < 0.6 * nash_conv("random", "small")
    agent = f"py:examples.recurrent:load:{tmp_path / 'agent.pt'}"
    _, out, _ = schotten(capsys, "eval", agent, "--vs", "random", "--start", "small", "--games", 400, "--json")
    assert json.loads(out)["results"][0]["ci95"][0] > 0.5


def test_expert_iteration_soon_beats_random_play(tmp_path):
    run_example("expert_iteration", "--iterations=3", "--reports=1", f"--out={tmp_path / 'agent.safetensors'}")
    assert evaluate(tmp_path / "agent.safetensors", "random", 200, workers=1)[0]["score"] > 0.9


def test_a_clone_of_the_champion_soon_holds_its_own_against_heuristic(capsys, tmp_path):
    example("clone_champion")["main"](["--games", "200", "--epochs", "3", "--out", str(tmp_path)])
    assert float(re.search(r"games: ([\d.]+)%", capsys.readouterr().out)[1]) > 40
