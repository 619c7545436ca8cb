"""A checkpoint's network for use elsewhere: as a plain module, or as an ONNX file."""

import importlib.util
import logging
import os
import warnings
from typing import Any

import torch

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError, shown
from schotten_env.features.view import view_sizes
from training.agents.names import NetworkName, parse_agent
from training.agents.sources import load_agent, rules_for
from training.checkpoint import checkpoint_info, find_checkpoint
from training.networks.modules import FeatureModule, PairModule
from training.networks.pair import PairNetwork


def load_module(checkpoint: str | os.PathLike[str], **rules: Any) -> FeatureModule:
    """A checkpoint of the default network, with its weights, as a module that is called as `MoveScorer` is.

    Rule options default to those that it was trained for.
    """
    name = parse_agent(checkpoint) if isinstance(checkpoint, str | os.PathLike) else None
    if not isinstance(name, NetworkName) or name.style:
        raise SchottenError(f"{shown(checkpoint)} is not a checkpoint. Name a file, a run's folder or 'champion'.")
    played = rules_for([checkpoint], rules)
    config = checkpoint_info(find_checkpoint(name.checkpoint, played)).network
    network = None if config.custom else load_agent(checkpoint, **rules).policy
    if not isinstance(network, PairNetwork):
        raise SchottenError(f"{checkpoint} holds a network of its own. Only the default one loads as a module.")
    return PairModule(network, played).eval()


def write_onnx(module: FeatureModule, path: str | os.PathLike[str]) -> None:
    """With the inputs `observation` and `action_mask` for any number of games, and the outputs `logits` and `value`."""
    if not all(map(importlib.util.find_spec, ("onnx", "onnxscript"))):
        raise SchottenError('Writing ONNX needs more packages. In the clone, run: pip install -e ".[onnx]"')
    size, actions = view_sizes(module.tactics)
    example, games = (torch.zeros(3, size), torch.ones(3, actions, dtype=torch.int8)), torch.export.Dim("games")
    with saving(path) as file, warnings.catch_warnings(action="ignore"):  # the exporter remarks on its own workings
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        program = torch.onnx.export(
            module,
            example,
            input_names=["observation", "action_mask"],
            output_names=["logits", "value"],
            dynamic_shapes=[{0: games}, {0: games}],
            dynamo=True,
            verbose=False,
        )
        assert program is not None
        model = program.model_proto
        for node in model.graph.node:
            node.ClearField("metadata_props")  # stack traces, with this machine's paths
        file.write(model.SerializeToString())
