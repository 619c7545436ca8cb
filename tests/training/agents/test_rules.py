"""With no rule options, a user's checkpoint plays the game that it was trained for."""

import json
import multiprocessing

import pytest
import torch
from fresh_python import run
from tiny_runs import TINY, train_tiny
from typer.testing import CliRunner

import training
from schotten_env import BatchEnv, Rules, SchottenError
from training.agents.loading import rules_for
from training.checkpoint import save_policy
from training.cli import build_app
from training.config.schema import SHIPPED_MLP, NetworkConfig
from training.networks import seeded_policy

SERIES = Rules(expert=True, rounds=3, scoring="publisher")


def checkpoint(path, rules, network=None):
    network = network or NetworkConfig(stone_width=8, move_width=16, feature_version=2)
    policy = seeded_policy(network, rules.tactics, 0)
    with torch.no_grad():
        next(policy.parameters()).add_(0.1)  # the columns of the rules start as zeros
    save_policy(path, policy, **rules.to_dict())
    return str(path)


@pytest.fixture
def series(tmp_path):
    return checkpoint(tmp_path / "series.safetensors", SERIES)


@pytest.mark.parametrize("form", ["{}", "sample:{}", "search:1:{}", "noisy:0.5:{}"])
def test_every_form_brings_its_rules_as_a_text_and_as_an_object(series, form):
    others = ["heuristic", "champion", training.load_agent("champion"), training.load_agent("random")]
    for agent in (form.format(series), training.load_agent(form.format(series))):
        assert rules_for([*others, agent], {}) == SERIES


def test_an_option_that_is_given_wins(series):
    assert rules_for([series], {"rounds": 1}) == Rules(expert=True, scoring="publisher")
    assert rules_for([training.load_agent(series, expert=False)], {}) == Rules(rounds=3, scoring="publisher")


def test_two_that_disagree_get_a_message_until_the_game_is_chosen(series, tmp_path):
    plain = checkpoint(tmp_path / "plain.safetensors", Rules(first_player=1))
    with pytest.raises(
        SchottenError, match=r"series\.safetensors was trained with expert=True, and .*plain.*--no-expert"
    ):
        training.evaluate(series, [plain])
    with pytest.raises(SchottenError, match=r"rounds=3, and .* with rounds=1\. .*--rounds"):
        training.tournament([series, plain], expert=True)
    assert rules_for([series, plain], {"expert": True, "rounds": 1}) == Rules(expert=True)


def test_the_commands_play_by_the_checkpoints_rules(series, tmp_path):
    for command in (["eval", series], ["tournament", series, "random"]):
        result = CliRunner().invoke(build_app(), [*command, "--games", "2", "--json"], catch_exceptions=False)
        assert json.loads(result.stdout)["rules"] == SERIES.to_dict()
    brief = TINY | {"network": {}, "total_steps": 1, "evaluation": {"games": 2}}
    assert training.exploit(series, brief, tmp_path / "exploit", games=2, worlds=0)["rules"] == SERIES.to_dict()
    train_tiny(tmp_path / "plain", {"total_steps": 1})
    with pytest.raises(SchottenError, match="was trained with expert=True"):
        training.compare([tmp_path / "exploit", tmp_path / "plain"], games=2)


def test_a_module_has_the_checkpoints_scoring(series):
    cards, features = (BatchEnv(3, seed=0, view=view, **SERIES.to_dict()).reset() for view in ("cards", "features"))
    values = pytest.approx(training.load_agent(series).assess(cards)[1], abs=1e-5)
    assert training.load_module(series)(**features)[1].detach().numpy() == values
    assert training.load_module(series, scoring="stones")(**features)[1].detach().numpy() != values


FORKED = """
import signal, gymnasium as gym, torch, schotten_env, training
signal.alarm(300)
torch.set_num_threads(2)
torch.ones(10**6).isfinite().all()  # starts the threads that a forked process lacks
def choose(obs):
    torch.ones(10**6).isfinite().all()
    return obs["action_mask"].argmax(1)
for opponent in ("mlp.safetensors", schotten_env.FeatureAgent(choose)):
    options = {"opponent": opponent, "seat": 1, "vector_kwargs": {"context": "fork"}}
    envs = gym.make_vec("schotten_env:SchottenTotten-v0", 2, vectorization_mode="async", **options)
    print(envs.step(envs.reset(seed=0)[0]["action_mask"].argmax(1))[2].any(), torch.get_num_threads())
    envs.close()
"""


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_large_network_plays_in_forked_environments(tmp_path):
    checkpoint(tmp_path / "mlp.safetensors", Rules(), NetworkConfig(custom=SHIPPED_MLP))
    assert run(FORKED, tmp_path)[0].split() == ["False", "2"] * 2
