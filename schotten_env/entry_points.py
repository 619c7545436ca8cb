"""Reaching the agents of `training`, which this package never imports, through the entry point in pyproject.toml."""

import importlib.metadata
import importlib.util
from pathlib import Path

from schotten_env.errors import SchottenError, shown


def add_agents(agent: object) -> None:
    """Register the agents of `training`. A user's own `training.py` is not imported, since that may start their run."""
    for entry in importlib.metadata.entry_points(group="schotten_env.opponents"):
        package, *inside = entry.module.split(".")
        origin = getattr(importlib.util.find_spec(package), "origin", None)
        if origin and not Path(origin).parent.joinpath(*inside).with_suffix(".py").exists():
            raise SchottenError(
                f"{origin} hides the package '{package}', which {shown(agent)} needs. "
                f"Give your own '{package}' another name."
            )
        return entry.load()()
    raise SchottenError(f"{shown(agent)} is no built-in bot, and other agents need the package to be installed.")
