"""What has been released stays as it is. A failure here calls for a new version beside the old, not new numbers."""

import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
from tiny_runs import steps

import training
from schotten_env import Game, move_text
from training.config.loading import load_config

DATA = Path(__file__).parent / "data"


def heuristic_games(tactics):
    """Every observation and action of twenty games."""
    bot = training.load_agent("heuristic-v1", tactics=tactics)
    for seed in range(20):
        game = Game(seed, tactics=tactics)
        while not game.is_over:
            obs = game.observe(game.to_move)
            action = bot.act(obs)
            yield obs, action
            game.play(action)


@pytest.mark.parametrize(("tactics", "checksum"), [(False, 958468756), (True, 1813674115)])
def test_the_deals_the_observations_and_the_moves_of_heuristic_v1(tactics, checksum):
    played = [obs["observation"].tobytes() + move_text(action).encode() for obs, action in heuristic_games(tactics)]
    assert zlib.crc32(b"".join(played)) == checksum


@pytest.mark.parametrize(
    ("tactics", "agreement", "certainty"), [(False, 0.344366, 0.439761), (True, 0.593106, 0.354329)]
)
def test_the_judgement_of_champion_v1(tactics, agreement, certainty):
    views, actions = zip(*heuristic_games(tactics), strict=True)
    obs = {key: np.stack([view[key] for view in views]) for key in views[0]}
    probabilities, values = training.load_agent("champion-v1", tactics=tactics).assess(obs)
    assert probabilities[np.arange(len(actions)), actions].mean() == pytest.approx(agreement, abs=2e-5)
    assert np.abs(values).mean() == pytest.approx(certainty, abs=2e-5)


def test_a_version_1_config_gives_the_settings_that_its_run_recorded():
    assert load_config(DATA / "config-v1.yaml", {"opponents.agents": ["heuristic-v1"]}) == load_config(
        DATA / "run-v1" / "config.yaml"
    )


def test_a_version_1_run_resumes(tmp_path):
    run = shutil.copytree(DATA / "run-v1", tmp_path / "run")
    training.train(resume=run, overrides={"total_steps": 512})
    assert steps(run) == [128, 256, 384, 512]
