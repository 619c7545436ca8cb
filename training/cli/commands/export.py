"""`schotten export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from training.cli import options


@options.with_rule_flags
def command(
    checkpoint: options.Checkpoint,
    onnx: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the network.")],
    *,
    rules: dict[str, Any],
) -> None:
    """Write a checkpoint's network as ONNX, for the feature view."""
    from schotten_env.errors import SchottenError, printable
    from training.integrations.export import write_onnx
    from training.integrations.modules import load_module

    if onnx.suffix == ".safetensors":
        raise SchottenError(f"{onnx} is a checkpoint's name, and might replace one. End the name with .onnx.")
    write_onnx(load_module(checkpoint, **rules), onnx)
    print(printable(f"Wrote {onnx}."))
