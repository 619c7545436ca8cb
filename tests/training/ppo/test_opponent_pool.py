"""Leagues: weights, and the score against each member."""

import collections

import numpy as np
import pytest
import torch
from tiny_runs import metrics, tiny_config, train_tiny

import training
from schotten_env import Game, SchottenError
from training.config.loading import config_text
from training.ppo.learner import Learner


def figures(overrides, updates=1):
    config = tiny_config(overrides)
    learner = Learner(config, torch.device("cpu"), opponents=config.opponents.names)
    return [learner.update(0) for _ in range(updates)]


@pytest.mark.parametrize("games", [1, 3, 8])
def test_weights_and_the_share_hold_with_any_number_of_games(games):
    agents = [{"heuristic": 3}, "random", {"noisy:0.5:heuristic": 0}]
    pool = {"opponents": {"share": 0.5, "agents": agents, "past": 1}}
    rows = figures(pool | {"start": "small", "ppo.games": games, "ppo.rollout_steps": 800 // games})
    finished = games * (800 // games) / rows[0]["episode_length"]
    shares = {key: count / finished for key, count in rows[0].items() if key.startswith("games_vs/")}
    assert shares == pytest.approx(
        {"games_vs/heuristic-v1": 0.3, "games_vs/random": 0.1, "games_vs/past": 0.1}, abs=0.02
    )


@pytest.mark.parametrize("backend", ["batch", "aec"])
def test_the_score_is_the_learners_from_both_seats(backend):
    settings = {"opponents": {"share": 1, "agents": ["heuristic"]}, "backend": backend, "ppo.rollout_steps": 200}
    [row] = figures(settings)
    assert row["score_vs/heuristic-v1"] == pytest.approx((1 + row["episode_return"]) / 2)
    assert row["score_vs/heuristic-v1"] < 0.2

    game = Game(seed=0, start="small")
    while not game.is_over:
        before = game.copy()
        game.play(game.legal_actions()[0])
    assert game.winner is not None
    [row] = figures(settings | {"start": before})  # in which one seat wins whatever it does
    assert row["score_vs/heuristic-v1"] == pytest.approx(0.5, abs=0.05)


def test_a_member_named_by_a_relative_path_keeps_its_name_on_resuming(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(finished.parent)
    run = train_tiny(tmp_path, {"opponents": {"share": 1, "agents": [finished.name]}, "start": "small"})
    training.train(resume=run, overrides={"total_steps": 1000})
    assert len({key for row in metrics(run) for key in row if key.startswith("score_vs/")}) == 1


def test_a_run_keeps_its_weights_and_logs_no_path(finished, tmp_path):
    league = {str(finished): np.float64(0.25), "champion": 0.75}
    run = train_tiny(tmp_path, {"opponents.share": 1, "opponents.agents": league, "start": "small"})
    config = training.load_config(run / "config.yaml")
    assert config.opponents.agents == ({str(finished / "latest.safetensors"): 0.25}, {"champion-v3": 0.75})
    assert config_text(config) == (run / "config.yaml").read_text(encoding="utf-8")
    games = collections.Counter()
    for row in metrics(run):
        games.update({key: count for key, count in row.items() if key.startswith("games_vs/")})
    assert [count / games.total() for _, count in games.most_common()] == pytest.approx([0.75, 0.25], abs=0.03)
    assert not any(str(finished) in key for key in games)


@pytest.mark.parametrize(
    "agents", [[{"random": -1}], [{"random": "3"}], [{"random": True}], [{"random": 1, "heuristic": 1}], [3]]
)
def test_a_bad_member_is_refused(agents):
    with pytest.raises(SchottenError, match=r"'opponents.agents\[0\]' should be an agent's name, or"):
        tiny_config({"opponents": {"share": 1, "agents": agents}})


def test_some_member_must_have_a_weight():
    with pytest.raises(SchottenError, match="a weight above 0"):
        tiny_config({"opponents": {"share": 1, "agents": [{"random": 0}]}})
