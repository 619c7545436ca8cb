"""A view, or a prefix in agents' names, is one class and one line in a table."""

import inspect
import pickle

import gymnasium as gym
import pytest
import sample_extensions
from folders import ROOT
from gymnasium.utils.env_checker import check_env
from moments import gym_trace
from sample_agents import Lowest, schotten
from tiny_runs import UPDATE, metrics, train_tiny

import schotten_env
import training
from schotten_env import Agent, BatchEnv, FeatureAgent, Games, TextAgent, make_bot
from schotten_env.bots.specs import KINDS
from schotten_env.openspiel import as_bot, load_game
from schotten_env.views import VIEWS

ID = "schotten_env:SchottenTotten-v0"


def test_a_new_view_serves_every_environment(monkeypatch):
    monkeypatch.setitem(VIEWS, "hand", sample_extensions.HandView())
    check_env(gym.make(ID, view="hand"), skip_render_check=True)
    aec = schotten_env.env(view="hand")
    aec.reset(seed=0)
    firsts = [
        aec.last()[0]["observation"],
        Games(1, [0]).observe(view="hand")["observation"][0],
        BatchEnv(1, [0], view="hand").reset()["observation"][0],
        gym.make_vec(ID, 1, view="hand", seat=0).reset(seed=0)[0]["observation"][0],
    ]
    assert [first.tolist() for first in firsts] == [aec.game.observe(0)["observation"][:54].tolist()] * 4


def test_a_new_prefix_serves_wherever_an_agent_is_named(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(KINDS, "nth:", "sample_extensions:NthSpec")
    envs = [gym.make(ID, opponent=opponent) for opponent in ("noisy:0:nth:0", Lowest())]
    for env in envs:
        env.reset(seed=0)
    assert gym_trace(pickle.loads(pickle.dumps(envs[0])), 30) == gym_trace(envs[1], 30)
    assert training.nash_conv("nth:0", "small") == training.nash_conv(Lowest(), "small")
    assert as_bot("nth:2", load_game()).agent.place == 2
    assert "nth:1" in schotten(capsys, "eval", "nth:1", "--vs", "random", "--games", 2)[1]
    settings = {"opponents": {"share": 1, "agents": ["nth:1"]}, "start": "small", "total_steps": UPDATE}
    assert "score_vs/nth:1" in metrics(train_tiny(tmp_path, settings))[0]


@pytest.mark.parametrize("shown", [sample_extensions.HandView, sample_extensions.NthSpec])
def test_the_manual_shows_those_classes(shown):
    assert inspect.getsource(shown) in (ROOT / "docs" / "architecture.md").read_text("utf-8")


def test_every_kind_of_agent_is_an_agent():
    loaded = map(training.load_agent, ["champion", "noisy:0.1:search:champion", "py:sample_agents:Lowest"])
    assert all(
        isinstance(each, Agent) for each in [*loaded, make_bot("random"), Lowest(), FeatureAgent(max), TextAgent(str)]
    )
    assert not isinstance(Games(1), Agent)
