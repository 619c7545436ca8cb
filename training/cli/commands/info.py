"""`schotten info`."""

import json
from typing import Any

from training.cli import options


@options.with_rule_flags
def command(
    checkpoint: options.Checkpoint,
    as_json: options.Json = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Say what a checkpoint is, and how it was trained."""
    from schotten_env.errors import printable
    from schotten_env.rules import Rules
    from training.checkpoint import find_checkpoint, read_checkpoint, unprefixed
    from training.config.documents import write_yaml

    path = find_checkpoint(checkpoint, Rules.of(rules))
    info, tensors, intact = read_checkpoint(path, with_paths=False)
    facts = {
        "path": str(path),
        "package_version": info.package_version,
        "steps": info.steps,
        "weights": sum(tensor.numel() for tensor in unprefixed("policy", tensors).values()),
        "resumable": info.run is not None,
        "checksum": {True: "fits", False: "does not fit", None: None}[intact],
        "rules": info.rules.to_dict(),
        "network": info.network.in_use(),
        "config": info.config,
    }
    print(json.dumps(facts, indent=2) if as_json else printable(write_yaml(facts)).rstrip())
