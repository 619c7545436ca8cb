"""Networks: the registry of architectures, which a config or a checkpoint chooses from by name."""

import numpy as np
import torch

from schotten_env.engine.layout import HIDDEN_SIZE
from schotten_env.envs.batch import BatchEnv
from schotten_env.errors import SchottenError, did_you_mean, shown
from training.config.schema import NetworkConfig
from training.networks.custom import CustomPolicy
from training.networks.inputs import Inputs
from training.networks.pair import PairNetwork
from training.networks.policy import Policy
from training.torch_state import seeded_globally, torch_defaults

ARCHITECTURES: dict[str, type[Policy]] = {"pair": PairNetwork, "custom": CustomPolicy}


def build_policy(network: NetworkConfig, tactics: bool) -> Policy:
    """A policy with fresh weights, drawn from torch's global generator."""
    name = network.architecture_in_use
    if name not in ARCHITECTURES:
        advice = did_you_mean(name, ARCHITECTURES, f"This release has {', '.join(ARCHITECTURES)}.")
        raise SchottenError(f"Unknown architecture {shown(name)}. {advice}")
    if network.feature_version not in (versions := ARCHITECTURES[name].feature_versions):
        raise SchottenError(
            f"In this release the {name} network reads features of version {', '.join(map(str, versions))}, "
            f"and not features of version {shown(network.feature_version)}. "
            "Change 'network.feature_version', or upgrade the package."
        )
    return ARCHITECTURES[name](network, tactics)


def seeded_policy(network: NetworkConfig, tactics: bool, seed: int) -> Policy:
    """A policy whose fresh weights follow from the seed alone."""
    with torch_defaults(), seeded_globally(seed):
        return build_policy(network, tactics)


def sample_inputs(policy: Policy, steps: int = 32) -> Inputs:
    """The first steps of eight games of random moves."""
    games, rng, seen = BatchEnv(8, seed=0, tactics=policy.tactics), np.random.default_rng(0), []
    for _ in range(steps):
        observations, masks = games.observe().values()
        seen.append(policy.encode(observations, masks, games.state()[:, -HIDDEN_SIZE:]))
        games.step((masks * (1 + rng.random(masks.shape))).argmax(1))
    return Inputs.join(seen)


@torch_defaults()
def sample_answers(policy: Policy, training: bool = False) -> torch.Tensor:
    """The logits and values for `sample_inputs`, in that mode. Statistics that batch norm moves are put back."""
    was_training, before = policy.training, {name: tensor.clone() for name, tensor in policy.state_dict().items()}
    with torch.no_grad(), seeded_globally(0, policy.device):
        output = policy.train(training)(sample_inputs(policy).to(policy.device))
    policy.train(was_training).load_state_dict(before)
    return torch.cat(output[:3])


def warm_start(policy: Policy, source: Policy) -> None:
    """Copy another policy's weights.

    The tactic game's inputs and actions begin with the base game's, so from one game to the other a layer takes
    the weights that both have, and zeros for the rest.
    """
    version = policy.config.feature_version
    weights, given = policy.state_dict(), source.weights_for(version)
    same_shapes = {name: w.shape for name, w in weights.items()} == {name: w.shape for name, w in given.items()}
    upgraded = source.config.model_copy(update={"feature_version": version})
    other_game = policy.config.in_use() == upgraded.in_use() and policy.tactics != source.tactics
    same_inputs = policy.config.view == source.config.view
    other_game &= policy.config.view == "cards" or not policy.config.custom  # that view's columns move between games
    if not (same_shapes and same_inputs) and not (other_game and weights.keys() == given.keys()):
        settings = ", ".join(f"network.{key}={value}" for key, value in source.config.in_use().items())
        raise SchottenError(f"Cannot start from that checkpoint: its network differs. It has {settings:.300}.")
    with torch.no_grad():
        for name, weight in weights.items():
            shared = tuple(slice(min(sizes)) for sizes in zip(weight.shape, given[name].shape, strict=True))
            weight.zero_()[shared] = given[name][shared].to(weight.device)
