"""From a checkpoint to a plain module that any code can train, and back."""

import copy
import os
from typing import Any

import numpy as np
import torch

from schotten_env.envs.batch import BatchEnv
from schotten_env.errors import SchottenError, shown
from schotten_env.rules import Rules
from training.agents.loading import load_agent, rules_for
from training.agents.networks import is_checkpoint
from training.checkpoint import checkpoint_info, find_checkpoint, load_weights, prefixed, save_policy
from training.config.schema import SHIPPED_SCORER, NetworkConfig
from training.networks import seeded_policy
from training.networks.modules import FeatureModule, MoveScorer, PairModule
from training.networks.pair import PairNetwork
from training.networks.policy import Policy
from training.torch_state import torch_defaults


def load_module(checkpoint: str | os.PathLike[str], **rules: Any) -> FeatureModule:
    """A checkpoint of the default network or of a `MoveScorer`, as a module that is called as `MoveScorer` is.

    Rule options default to those that it was trained for.
    """
    if not (isinstance(checkpoint, str | os.PathLike) and is_checkpoint(checkpoint)):
        raise SchottenError(f"{shown(checkpoint)} is not a checkpoint. Name a file, a run's folder or 'champion'.")
    played = rules_for([checkpoint], rules)
    if checkpoint_info(find_checkpoint(checkpoint, played)).network.custom not in (None, SHIPPED_SCORER):
        raise SchottenError(f"{checkpoint} holds a network of its own. Only the default one loads as a module.")
    return _as_module(load_agent(checkpoint, **rules).policy, played)


@torch_defaults()
def save_module(module: FeatureModule, path: str | os.PathLike[str], *, steps: int | None = None, **rules: Any) -> None:
    """Write a module from `load_module`, or a `MoveScorer`, as a checkpoint of its present weights.

    Rule options default to those that it was made or loaded with.
    """
    if not isinstance(module, MoveScorer | PairModule):
        raise SchottenError(f"save_module takes a MoveScorer, or what load_module gives, not {shown(module)}.")
    played = Rules.of((module.rules or Rules(tactics=module.tactics)).to_dict() | rules)
    if played.tactics != module.tactics:
        raise SchottenError(f"This module plays only with tactics={module.tactics}.")
    module = copy.deepcopy(module).to("cpu", torch.float32).eval()
    policy = _as_policy(module, path)
    if not torch.allclose(
        _answers(module), _answers(_as_module(copy.deepcopy(policy), module.rules or played)), 1e-3, 1e-3
    ):
        raise SchottenError(f"{path} would play otherwise than this module: only weights are saved, and no other edit.")
    save_policy(path, policy, steps=steps, **played.to_dict())


def _as_module(policy: Any, rules: Rules) -> FeatureModule:
    module = PairModule(policy, rules) if isinstance(policy, PairNetwork) else policy.network
    module.rules = rules
    return module.eval()


def _as_policy(module: MoveScorer | PairModule, path: str | os.PathLike[str]) -> Policy:
    if isinstance(module, MoveScorer):
        network = NetworkConfig(custom=SHIPPED_SCORER, view="features", options={"width": module.game.out_features})
        policy = seeded_policy(network, module.tactics, 0)
        load_weights(policy, prefixed("network", module.state_dict()), path)
        return policy
    source, policy = module.network, seeded_policy(module.network.config, module.tactics, 0)
    load_weights(policy, policy.state_dict() | dict(module.set_aside) | source.state_dict(), path)
    policy.plays_for_points, policy.trained_steps = source.plays_for_points, source.trained_steps
    return policy


@torch.no_grad()
def _answers(module: FeatureModule) -> torch.Tensor:
    """Its logits and values, some way into games of random moves."""
    games, rng = BatchEnv(16, seed=0, tactics=module.tactics, view="features"), np.random.default_rng(0)
    obs = games.reset()
    for _ in range(20):
        obs = games.step((obs["action_mask"] * (1 + rng.random(obs["action_mask"].shape))).argmax(1))[0]
    return torch.column_stack(module(obs["observation"], obs["action_mask"]))
