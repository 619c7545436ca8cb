"""Random numbers that never change between releases: SplitMix64, keyed by a seed and a counter."""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.engine.state import Bytes

Seed: TypeAlias = Any  # an unsigned 64-bit integer

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@kernel
def derive(seed: Seed, counter: int) -> Seed:
    """A new seed, independent of those for other counters."""
    mixed = seed + _GOLDEN * np.uint64(counter + 1)
    mixed = (mixed ^ mixed >> np.uint64(30)) * _FIRST
    mixed = (mixed ^ mixed >> np.uint64(27)) * _SECOND
    return mixed ^ mixed >> np.uint64(31)


@kernel
def below(seed: Seed, counter: int, limit: int) -> Any:
    """A uniform number from 0 to `limit - 1`."""
    return np.int64(derive(seed, counter) >> np.uint64(32)) * limit >> 32


@kernel
def shuffle(cards: Bytes, start: int, stop: int, seed: Seed) -> None:
    for last in range(stop - 1, start, -1):
        other = start + below(seed, last, last - start + 1)
        cards[last], cards[other] = cards[other], cards[last]
