"""From a checkpoint to a plain module that any code can train, and back."""

import copy
import os
from typing import Any

import torch

from schotten_env.errors import SchottenError, shown
from schotten_env.rules import Rules
from training.agents.loading import load_agent, rules_for
from training.agents.networks import is_checkpoint
from training.checkpoint import checkpoint_info, find_checkpoint, load_weights, require_same_play, save_policy
from training.config.schema import SHIPPED_SCORER, NetworkConfig
from training.networks import seeded_policy
from training.networks.modules import FeatureModule, MoveScorer, PairModule
from training.networks.pair import PairNetwork
from training.networks.policy import Policy
from training.torch_state import torch_defaults


def load_module(checkpoint: str | os.PathLike[str], **rules: Any) -> FeatureModule:
    """Load a checkpoint as a plain module for the feature view. It is called as a `MoveScorer` is.

    Rule options default to those that it was trained for.

    Args:
        checkpoint: A file, a run's folder or a shipped name. It must hold the default network or a `MoveScorer`.
    """
    if not (isinstance(checkpoint, str | os.PathLike) and is_checkpoint(checkpoint)):
        raise SchottenError(f"{shown(checkpoint)} is not a checkpoint. Name a file, a run's folder or 'champion'.")
    played = rules_for([checkpoint], rules)
    if checkpoint_info(find_checkpoint(checkpoint, played)).network.custom not in (None, SHIPPED_SCORER):
        raise SchottenError(f"{checkpoint} holds a network of its own. Only the default one loads as a module.")
    policy = load_agent(checkpoint, **rules).policy
    module = PairModule(policy, played) if isinstance(policy, PairNetwork) else policy.network
    module.use_rules(played)
    return module.eval()


@torch_defaults()
def save_module(module: FeatureModule, path: str | os.PathLike[str], *, steps: int | None = None, **rules: Any) -> None:
    """Write a module's present weights as a checkpoint. Rule options default to those that it was made or loaded with.

    Args:
        module: A `MoveScorer`, or what `load_module` gave.
        path: The .safetensors file to write.
        steps: The training steps to record. By default, those of the checkpoint that it came from, or 0.
    """
    if not isinstance(module, MoveScorer | PairModule):
        raise SchottenError(f"save_module takes a MoveScorer, or what load_module gives, not {shown(module)}.")
    played = Rules.of((module.rules or Rules(tactics=module.tactics)).to_dict() | rules)
    if played.tactics != module.tactics:
        raise SchottenError(f"This module plays only with tactics={module.tactics}.")
    module = copy.deepcopy(module).to("cpu", torch.float32)
    policy = _as_policy(module)
    if isinstance(module, PairModule):
        given, policy = policy, _pair_network_of(module, path)
        require_same_play(_as_policy(PairModule(copy.deepcopy(policy), module.rules or played)), given, path)
    save_policy(path, policy, steps=steps, **played.to_dict())


def _as_policy(module: FeatureModule) -> Policy:
    """The module inside the adapter that any `network.custom` has."""
    options = {"width": module.game.out_features} if isinstance(module, MoveScorer) else {}
    policy = seeded_policy(NetworkConfig(custom=SHIPPED_SCORER, view="features", options=options), module.tactics, 0)
    policy.network = module
    return policy


def _pair_network_of(module: PairModule, path: str | os.PathLike[str]) -> Any:
    source, policy = module.network, seeded_policy(module.network.config, module.tactics, 0)
    load_weights(policy, policy.state_dict() | dict(module.set_aside) | source.state_dict(), path)
    policy.plays_for_points, policy.trained_steps = source.plays_for_points, source.trained_steps
    return policy
