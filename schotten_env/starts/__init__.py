"""Starts: positions that games begin from in place of the deal. The shipped ones lie beside this file."""

import functools
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from schotten_env.errors import SchottenError, did_you_mean, shown
from schotten_env.files import MAX_POSITION_BYTES, parse_json, read_text

Start: TypeAlias = str | dict[str, Any]  # a shipped start's versioned name, or a position without its rules and seed

NEWEST = {"small": "small-v1", "medium": "medium-v1", "large": "large-v1", "mini": "mini-v1"}


def find_start(start: Any) -> tuple[Start, Any]:
    """What a name, a path, a dict or a `Game` stands for, and the rule options that it names. Names come first."""
    if isinstance(start, str) and (name := NEWEST.get(start, start)) in _shipped():
        return name, {}
    position = {"version": 1} | _written(start)
    rules = position.pop("rules", {})
    for of_one_game in ("seed", "last_move"):
        position.pop(of_one_game, None)
    return next((name for name, shipped in _shipped().items() if shipped == position), position), rules


def start_position(start: Start) -> dict[str, Any]:
    return _shipped()[start] if isinstance(start, str) else start


def start_name(start: Start) -> str:
    return start if isinstance(start, str) else "custom"


@functools.cache
def _shipped() -> dict[str, dict[str, Any]]:
    return {path.stem: json.loads(path.read_bytes()) for path in sorted(Path(__file__).parent.glob("*.json"))}


def _written(start: Any) -> dict[str, Any]:
    """A copy, made of JSON's types."""
    if isinstance(start, str | os.PathLike):
        if not os.path.exists(os.path.expanduser(start)):
            advice = did_you_mean(start, NEWEST, f"The shipped ones are {', '.join(NEWEST)}.")
            raise SchottenError(f"No position file or shipped start is called '{start}'. {advice}")
        start = parse_json(read_text(start, MAX_POSITION_BYTES), str(start))
    position = start.to_dict() if hasattr(start, "legal_moves") else start
    try:
        if isinstance(position, Mapping):
            return dict(json.loads(json.dumps(dict(position), default=lambda number: number.tolist())))
    except (AttributeError, TypeError, ValueError, RecursionError):
        pass
    raise SchottenError(f"A start is a name, a position as a file or a dict, or a Game, not {shown(start)}.")
