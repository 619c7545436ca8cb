"""A checkpoint's network as an ONNX file."""

import importlib.util
import logging
import os
import warnings

import torch

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError
from schotten_env.features.view import view_sizes
from training.networks.modules import FeatureModule


def write_onnx(module: FeatureModule, path: str | os.PathLike[str]) -> None:
    """Write a graph from `observation` and `action_mask`, for any number of games, to `logits` and `value`."""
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
