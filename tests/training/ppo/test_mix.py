"""Training one network on several variants of the rules."""

import collections

import numpy as np
import pytest
import torch
from moments import picks
from tiny_runs import tiny_config, train_tiny

import schotten_env
import training
from schotten_env import SchottenError
from schotten_env.engine.layout import AT
from training.checkpoint import checkpoint_info, load_policy, save_policy
from training.config.loading import load_config
from training.ppo.backends import make_backend
from training.ppo.preflight import warn_of_mix

MIX = [{"weight": 5}, {"expert": False, "weight": 2}, {"rounds": 2, "scoring": "publisher", "weight": 1e-9}]
SMALL = {"custom": None, "options": {}, "feature_version": 2}


@pytest.mark.parametrize("backend", ["batch", "aec"])
def test_the_games_are_shared_out_by_weight_and_keep_their_rules_from_deal_to_deal(backend):
    games = make_backend(tiny_config({"mix": MIX, "rules.expert": True, "ppo.games": 17, "backend": backend}), 0)
    ended = np.zeros(17, bool)
    for turn in range(150):
        view = games.view()
        options = map(tuple, view.observations[:, [AT.expert, AT.rounds, AT.publisher_scoring]].tolist())
        assert collections.Counter(options) == {(1, 1, 0): 11, (0, 1, 0): 5, (1, 2, 1): 1}
        ended |= games.step(picks(view.masks, turn))[1]
    assert ended.all()


@pytest.mark.parametrize(
    ("variant", "cause"),
    [
        ("{round: 3}", "line 3: unknown key 'mix[1].round'. Did you mean 'mix[1].rounds'"),
        ("{tactics: true}", "unknown key 'mix[1].tactics'. Did you mean 'rules.tactics'"),
        ("{rounds: true}", "line 3: 'mix[1].rounds' is not a switch"),
        ("{rounds: 26}", "line 3: 'mix[1].rounds' should be less than or equal to 25"),
        ("{weight: 0}", "'mix[1].weight' should be greater than 0"),
        ("expert", "'mix[1]' should be a section of keys"),
        ("{}\nppo: {games: 1}", "more variants than there are games"),
    ],
)
def test_a_variant_that_will_not_do_is_named(tmp_path, variant, cause):
    (tmp_path / "mine.yaml").write_text(f"mix:\n  - {{expert: yes}}\n  - {variant}\n")
    with pytest.raises(SchottenError) as raised:
        load_config(tmp_path / "mine.yaml")
    assert cause in str(raised.value)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    mix = [{"rounds": 2}, {"rounds": 2, "scoring": "publisher"}]
    settings = {"mix": mix, "network": SMALL, "init_from": "champion-v1", "total_steps": 256}
    return train_tiny(tmp_path_factory.mktemp("mixed") / "run", settings)


def test_a_run_records_its_mix_and_moves_an_older_network_to_the_newer_features(run):
    info = checkpoint_info(run / "latest.safetensors")
    assert (info.feature_version, info.network.blocks) == (2, 2)
    assert load_config(info.config) == load_config(run / "config.yaml")
    assert [rules.scoring for rules, _ in load_config(info.config).variants()] == ["stones", "publisher"]


def test_only_a_network_that_was_trained_on_series_is_searched_for_points(run):
    agents = [training.load_agent(f"search:{name}", rounds=3) for name in (run, "champion-v1")]
    assert [agent.policy.plays_for_points for agent in agents] == [True, False]


def test_playing_for_points_survives_a_save_without_the_config(run, tmp_path):
    save_policy(path := tmp_path / "again.safetensors", load_policy(run))
    assert load_policy(path).plays_for_points


@pytest.mark.parametrize(
    ("mix", "warning"),
    [
        ([{}, {"expert": True}, {"scoring": "publisher"}], r"'mix\[2\]' is the same game as 'mix\[0\]'"),
        ([{"rounds": 2}, {"rounds": 3, "scoring": "publisher"}], "cannot see which.*feature_version: 2"),
    ],
)
def test_variants_that_look_alike_to_the_network_are_warned_of(mix, warning):
    with pytest.warns(UserWarning, match=warning):
        warn_of_mix(load_config({"mix": mix, "network": {"feature_version": 1}}))


@pytest.mark.parametrize(("scoring", "version"), [("stones", 1), ("publisher", 2)])
def test_a_mix_of_both_scorings_gets_features_that_tell_them_apart(scoring, version):
    config = load_config({"mix": [{"rounds": 2}, {"rounds": 3, "scoring": scoring}], "network": {"blocks": 2}})
    assert (config.network.feature_version, config.network.blocks) == (version, 2)
    assert load_config({}).network.feature_version == 1


def answers(run, **rules):
    """The value of one deal, from the agent and from the plain module."""
    cards, features = (schotten_env.BatchEnv(1, seed=0, view=view, **rules).reset() for view in ("cards", "features"))
    with torch.no_grad():
        module_value = training.load_module(run, **rules)(*features.values())[1].item()
    return training.load_agent(run, **rules).assess(cards)[1].item(), module_value


def test_the_network_tells_the_scorings_apart_in_a_series_and_only_there(run):
    values = {(n, way): answers(run, rounds=n, scoring=way) for n in (1, 2) for way in ("stones", "publisher")}
    assert all(agent == pytest.approx(module, abs=1e-5) for agent, module in values.values())
    assert values[1, "stones"] == values[1, "publisher"]
    assert values[2, "stones"][0] != pytest.approx(values[2, "publisher"][0], abs=1e-4)
