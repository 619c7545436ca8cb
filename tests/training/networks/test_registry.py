"""A second architecture, and a further version of the features, stand beside the first."""

import json

import pytest
from safetensors import safe_open
from tiny_runs import steps, train_tiny

import training
from schotten_env import Game, SchottenError
from schotten_env.features.table import Table
from schotten_env.features.versions import FEATURE_SETS
from training.networks import ARCHITECTURES
from training.networks.pair import PairNetwork

SMALL = {"custom": None, "options": {}, "stone_width": 8, "move_width": 16}


class Newer(PairNetwork):
    feature_versions = (1, 3)


@pytest.fixture
def newer(monkeypatch):
    """Version 3 has one more column for each move."""
    first = FEATURE_SETS[1]
    wider = Table(dict(first.moves.columns(False)) | {"zero": "Always 0."})
    monkeypatch.setitem(FEATURE_SETS, 3, first._replace(moves=wider))
    monkeypatch.setitem(ARCHITECTURES, "newer", Newer)


def test_a_checkpoint_names_its_architecture_and_features_and_the_champion_still_loads(newer, tmp_path):
    run = train_tiny(tmp_path, {"network": SMALL | {"architecture": "newer", "feature_version": 3}})
    with safe_open(run / "latest.safetensors", "pt") as file:
        description = json.loads(file.metadata()["schotten"])
    assert (description["architecture"], description["feature_version"]) == ("newer", 3)
    assert steps(training.train(resume=run, overrides={"total_steps": 896}))[-1] == 896
    ours, champion = training.load_agent(run), training.load_agent("champion-v1")
    assert (type(ours.policy), ours.policy.embed_moves.in_features) == (Newer, 37)
    assert (type(champion.policy), champion.policy.embed_moves.in_features) == (PairNetwork, 36)
    obs = Game(0).observe(0)
    assert all(obs["action_mask"][agent.act(obs)] for agent in (ours, champion))


@pytest.mark.parametrize(
    ("network", "cause"),
    [
        ({"architecture": "piar"}, "Unknown architecture 'piar'. Did you mean 'pair'"),
        ({"architecture": "custom"}, "needs its class"),
        ({"feature_version": 3}, "the pair network reads features of version 1, 2, and not features of version 3"),
    ],
)
def test_a_network_that_is_not_there_is_refused(newer, tmp_path, network, cause):
    with pytest.raises(SchottenError, match=cause):
        train_tiny(tmp_path / "run", {"network": SMALL | network})
    assert not list(tmp_path.iterdir())
