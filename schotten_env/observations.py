"""The names of an observation's parts."""

import math
from typing import Any, NamedTuple

from schotten_env.engine.layout import HIDDEN_PARTS, observation_parts, offsets
from schotten_env.errors import SchottenError, one_of
from schotten_env.features.view import LAYOUTS
from schotten_env.rules import Rules

ARRAY_VIEWS = ("cards", "features")


class LayoutPart(NamedTuple):
    """Where a part lies: `array[part.slice].reshape(part.shape)`. Its entries run from 0 to `high`."""

    slice: slice
    shape: tuple[int, ...]
    high: int
    meaning: str


def observation_layout(*, hidden: bool = False, view: str = "cards", **rules: Any) -> dict[str, Any]:
    """The parts of the observation array by name, in order.

    Args:
        hidden: Whether to describe an environment's `state()`, which adds the hidden cards.
        view: `"cards"` or `"features"`.

    Returns:
        Parts such that `array[part.slice].reshape(part.shape)` reads one. In the card view a part also has `high`
        and `meaning`, and in the feature view `columns` and `meanings`.
    """
    tactics = Rules.of(rules).tactics
    if one_of("'view'", view, ARRAY_VIEWS) == "features":
        if hidden:
            raise SchottenError("state() is always in the card view. Leave out 'view' or 'hidden'.")
        return dict(LAYOUTS[tactics])
    parts = observation_parts(tactics) + (HIDDEN_PARTS if hidden else ())
    return {
        part.name: LayoutPart(slice(start, start + math.prod(part.shape)), part.shape, part.high, part.meaning)
        for part, start in zip(parts, offsets(parts).values(), strict=True)
    }
