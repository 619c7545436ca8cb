import errno
import json
import os
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
from folders import DATA
from safetensors import safe_open
from tiny_runs import contents, same_tensors, tiny_config

from schotten_env import Rules, SchottenError
from training import checkpoint
from training.checkpoint import checkpoint_info, find_checkpoint, load_policy, run_checkpoints, save_policy
from training.config.schema import NetworkConfig
from training.networks import build_policy

NETWORK = tiny_config().network


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "mon modèle.safetensors"
    save_policy(path, build_policy(NETWORK, False), steps=42, expert=True)
    return path


def rewrite(path, change_tensors=dict, **fields):
    with safe_open(path, "pt") as file:
        description = json.loads(file.metadata()["schotten"]) | fields
    tensors = change_tensors(safetensors.torch.load(path.read_bytes()))
    path.write_bytes(safetensors.torch.save(tensors, {"schotten": json.dumps(description)}))


@pytest.mark.parametrize("tactics", [False, True])
def test_a_checkpoint_describes_itself_and_gives_back_its_weights(tmp_path, tactics):
    policy, path = build_policy(NetworkConfig(), tactics), tmp_path / "a.safetensors"
    save_policy(path, policy, steps=42, rounds=3)
    info, generator = checkpoint_info(path), torch.get_rng_state()
    assert (info.steps, info.rules, info.network) == (42, Rules(tactics=tactics, rounds=3), NetworkConfig())
    loaded = load_policy(path, tactics=tactics, expert=True)
    assert same_tensors(loaded.state_dict(), policy.state_dict())
    assert not loaded.training
    assert torch.equal(torch.get_rng_state(), generator)


@pytest.mark.parametrize("tactics", [False, True])
def test_an_edited_champion_is_saved_with_its_rules_and_steps(tmp_path, tactics):
    policy, path = load_policy("champion", tactics=tactics), tmp_path / "edited.safetensors"
    with torch.no_grad():
        next(policy.parameters()).mul_(0.5)
    save_policy(path, policy)
    old, new = checkpoint_info("champion", tactics=tactics), checkpoint_info(path)
    assert (new.rules, new.steps, new.network) == (old.rules, old.steps, old.network)
    assert new.rules.tactics is tactics
    assert same_tensors(load_policy(path).state_dict(), policy.state_dict())


@pytest.mark.parametrize(
    ("edit", "options", "words"),
    [
        (lambda policy: policy.add_module("norm", torch.nn.LayerNorm(4)), {}, "has no place in it"),
        (lambda policy: next(policy.parameters()).data.fill_(torch.nan), {}, "holds NaN"),
        (lambda policy: policy.network.body.append(torch.nn.Tanh()), {}, "would play otherwise"),
        (lambda policy: policy.network.value.register_forward_hook(lambda *seen: -seen[2]), {}, "would play otherwise"),
        (lambda policy: None, {"tactics": True}, "another shape"),
        (lambda policy: None, {"steps": -1}, "steps must be"),
    ],
)
def test_what_could_not_be_loaded_again_is_not_saved(saved, edit, options, words):
    before, policy = saved.read_bytes(), load_policy(saved)
    edit(policy)
    with pytest.raises(SchottenError, match=words):
        save_policy(saved, policy, **options)
    with pytest.raises(SchottenError, match="takes what load_policy gives"):
        save_policy(saved, policy.state_dict())
    assert saved.read_bytes() == before


def test_a_runs_save_is_never_replaced_by_weights_alone(finished):
    before = (finished / "latest.safetensors").read_bytes()
    with pytest.raises(SchottenError, match="what a run resumes from"):
        save_policy(finished / "latest.safetensors", load_policy(finished))
    assert (finished / "latest.safetensors").read_bytes() == before


def test_the_first_format_still_loads():
    path = DATA / "checkpoint-v1.safetensors"
    assert (checkpoint_info(path).steps, checkpoint_info(path).rules) == (42, Rules(expert=True))
    assert all((weights == 0.25).all() for weights in load_policy(path).parameters())


def test_other_rules_get_a_message_with_those_it_can_play(saved):
    with pytest.raises(SchottenError, match=r"plays only the base game \(tactics: false\), with any expert, rounds"):
        load_policy(saved, tactics=True)


@pytest.mark.parametrize("kept", [0, 5, 100, -1])
def test_a_file_cut_short_is_called_so(saved, kept):
    saved.write_bytes(saved.read_bytes()[:kept])
    with pytest.raises(SchottenError, match=r"modèle\.safetensors is cut short"):
        load_policy(saved)


def test_foreign_and_missing_files_are_called_so(saved):
    torch.save({"weight": torch.zeros(2)}, saved)
    with pytest.raises(SchottenError, match="not a safetensors file"):
        load_policy(saved)
    safetensors.torch.save_file({"weight": torch.zeros(2)}, saved)
    with pytest.raises(SchottenError, match="not a checkpoint written by"):
        load_policy(saved)
    with pytest.raises(SchottenError, match="no checkpoint at"):
        find_checkpoint(str(saved.with_name("other")), Rules())
    with pytest.raises(SchottenError, match=r"holds no latest\.safetensors"):
        find_checkpoint(str(saved.parent), Rules())


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format_version": 2, "rules": None}, "format 2.* Upgrade"),
        ({"network": {}, "architecture": "pair", "feature_version": 99}, "features of version 99"),
        ({"network": {}, "architecture": "transformer"}, "Unknown architecture 'transformer'"),
        ({"steps": "many"}, "'steps' is missing or wrong"),
        ({"rules": {"rounds": 0}}, "its rules or its network"),
        ({"network": {"depth": 3}}, "its rules or its network"),
        ({"network": {"custom": NETWORK.custom, "options": {"width": 10**9}}}, "cannot be built"),
        ({"network": {}, "architecture": "pair"}, "does not fit the network"),
        ({"rules": {"tactics": True}}, "another shape"),
    ],
)
def test_a_newer_or_inconsistent_description_is_refused(saved, fields, message):
    rewrite(saved, **fields)
    with pytest.raises(SchottenError, match=message):
        load_policy(saved)


def test_weights_that_are_not_numbers_are_refused(saved):
    rewrite(saved, lambda tensors: {name: tensor * torch.nan for name, tensor in tensors.items()})
    with pytest.raises(SchottenError, match="holds NaN"):
        load_policy(saved)


def test_code_that_a_file_names_is_imported_only_with_trust(saved, tmp_path, monkeypatch):
    (tmp_path / "named_by_a_file.py").write_text("from training.networks.mlp import MLP", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    rewrite(saved, network={"custom": "named_by_a_file:MLP", "options": NETWORK.options})
    assert checkpoint_info(saved).network.custom == "named_by_a_file:MLP"
    with pytest.raises(SchottenError, match=r"named_by_a_file:MLP.*--trust-code"):
        load_policy(saved)
    assert "named_by_a_file" not in sys.modules
    with pytest.warns(UserWarning, match="checksum"):
        load_policy(saved, trust_code=True)
    assert sys.modules.pop("named_by_a_file")


def test_a_full_disk_leaves_the_last_good_checkpoint(saved, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(saved.parent)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SchottenError, match=r"Cannot write .* No space left"):
        save_policy(saved, build_policy(NETWORK, False), steps=43)
    assert contents(saved.parent) == before


def test_champion_means_the_newest_for_the_rules(monkeypatch):
    names = ["champion-v1", "champion-v2", "champion-v10", "champion-tactics-v1"]
    monkeypatch.setattr(checkpoint, "shipped_files", lambda *_: {name: Path(name) for name in names})
    assert find_checkpoint("champion", Rules()).name == "champion-v10"
    assert find_checkpoint("champion-v1", Rules()).name == "champion-v1"
    assert find_checkpoint("champion-v1", Rules(tactics=True)).name == "champion-tactics-v1"
    assert find_checkpoint("champion-base-v1", Rules(tactics=True)).name == "champion-v1"
    with pytest.raises(SchottenError, match=r"no champion-v2 for these rules\. It has: champion-v1"):
        find_checkpoint("champion-v2", Rules(tactics=True))


def test_a_runs_checkpoints_come_by_step(tmp_path):
    for name in ("step-10", "step-9", "step-x", "latest"):
        (tmp_path / f"{name}.safetensors").touch()
    assert [path.stem for path in run_checkpoints(tmp_path)] == ["step-9", "step-10"]


@pytest.mark.parametrize(
    "change", [{"steps": 43}, {"change_tensors": lambda parts: {k: v * 2 for k, v in parts.items()}}]
)
def test_an_edited_checkpoint_loads_with_a_warning(saved, change, recwarn):
    rewrite(saved)
    load_policy(saved)
    assert not recwarn
    rewrite(saved, **change)
    with pytest.warns(UserWarning, match="does not fit its checksum"):
        load_policy(saved)
