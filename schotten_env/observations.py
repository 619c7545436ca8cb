"""The names of an observation's parts."""

import math
from typing import Any, NamedTuple

from schotten_env.engine.layout import HIDDEN_PARTS, observation_parts, offsets
from schotten_env.rules import Rules


class LayoutPart(NamedTuple):
    """Where a part lies: `array[part.slice].reshape(part.shape)`. Its entries run from 0 to `high`."""

    slice: slice
    shape: tuple[int, ...]
    high: int
    meaning: str


def observation_layout(*, hidden: bool = False, **rules: Any) -> dict[str, LayoutPart]:
    """The parts of the observation array by name, in order. With `hidden`, those of `state()`."""
    parts = observation_parts(Rules.of(rules).tactics) + (HIDDEN_PARTS if hidden else ())
    return {
        part.name: LayoutPart(slice(start, start + math.prod(part.shape)), part.shape, part.high, part.meaning)
        for part, start in zip(parts, offsets(parts).values(), strict=True)
    }
