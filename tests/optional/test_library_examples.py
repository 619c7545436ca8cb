"""The examples for other libraries."""

import json
import re
import subprocess
import sys

import pytest
from endings import ENDINGS
from folders import ROOT


def run(script, *arguments, folder):
    command = [sys.executable, str(ROOT / script), *arguments]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("command", "least"),
    [
        ("sb3_maskable_ppo.py", 65),
        ("sb3_maskable_ppo.py --steps 80000 --seed 1", 50),  # seeds that never win if the value starts as noise
        ("sb3_maskable_ppo.py --steps 80000 --seed 2", 50),
        ("cleanrl_ppo.py", 65),
        ("cleanrl_ppo.py --steps 50000 --self-play --tactics", 10),
        ("torchrl_ppo.py --steps 50000", 40),
        ("tianshou_dqn.py --steps 10000", 10),
        ("sb3_stock_mlp.py --steps 200000", 2),
    ],
)
def test_the_example_learns(command, least, tmp_path):
    """Random play scores under 1%."""
    output = run(*f"examples/{command}".split(), folder=tmp_path)
    assert float(re.search(r"Against heuristic-v1: ([\d.]+)%", output)[1]) > least


def test_rllibs_pre_check_passes_and_a_masked_module_never_forfeits(tmp_path):
    assert re.search(r"pre-check passed.* ended by (adjacent|five)", run("examples/rllib_wiring.py", folder=tmp_path))


def test_the_benchmark_compares_both_games_with_both_peers(tmp_path):
    output = run("benchmarks/environments.py", "--seconds", "0", "--only", "peers", "scaling", folder=tmp_path)
    assert len(re.findall(r"`connect_four` \| [\d,]+ \| \d+\.\d\dx \|", output)) == 4
    assert "| 10,000 |" in output


def test_openspiels_learners_come_near_the_solution(tmp_path):
    (tmp_path / "start.json").write_text(json.dumps(ENDINGS["base"]))
    output = run("examples/openspiel_cfr.py", "--start", "start.json", "--iterations", "10", folder=tmp_path)
    _, tabular, deep = map(float, re.findall(r"NashConv ([\d.]+)", output))
    assert tabular < 0.05
    assert deep < 0.4  # random play has 0.83


def test_the_sweep_prunes_and_a_pruned_run_is_saved(tmp_path):
    output = run("examples/optuna_sweep.py", "--trials", "7", "--steps", "25000", folder=tmp_path)
    assert int(re.search(r"Pruned (\d+) of 7", output)[1]) > 0
    assert len(list(tmp_path.glob("runs/sweep/*/latest.safetensors"))) == 7


def test_torchrl_makes_the_environment_from_its_name():
    from torchrl.envs import GymEnv, check_env_specs

    env = GymEnv("schotten_env:SchottenTotten-v0", view="features", categorical_action_encoding=True)
    env.set_seed(0)
    check_env_specs(env, seed=0)
    assert env.rollout(100)["next", "terminated"][-1]


@pytest.mark.parametrize("view", ["cards", "features", "text"])
def test_minari_collects_episodes_with_their_infos(view, tmp_path, monkeypatch):
    import gymnasium as gym
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env, winners = minari.DataCollector(gym.make("schotten_env:SchottenTotten-v0", view=view), record_infos=True), []
    for seed in range(3):
        env.reset(seed=seed)
        while not env.unwrapped.game.is_over:
            env.step(env.action_space.sample(env.unwrapped.action_masks()))
        winners.append(env.unwrapped.game.winner)
    env.create_dataset("schotten/random-v0")
    dataset = minari.load_dataset("schotten/random-v0")
    assert [episode.infos["winner"][-1] for episode in dataset] == winners
    assert dataset.recover_environment().unwrapped.view == view
