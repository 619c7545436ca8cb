"""Random numbers that never change between releases: SplitMix64, with JAX's way of deriving one key from another."""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.type_aliases import Bytes

Key: TypeAlias = Any  # an unsigned 64-bit integer; a game's seed is its first key

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)


@kernel
def fold_in(key: Key, counter: int) -> Key:
    """A new key, independent of those for other counters."""
    mixed = key + _GOLDEN * np.uint64(counter + 1)
    mixed = (mixed ^ mixed >> np.uint64(30)) * _FIRST
    mixed = (mixed ^ mixed >> np.uint64(27)) * _SECOND
    return mixed ^ mixed >> np.uint64(31)


@kernel
def randint(key: Key, counter: int, limit: int) -> Any:
    """A uniform number from 0 to `limit - 1`."""
    return np.int64(fold_in(key, counter) >> np.uint64(32)) * limit >> 32


@kernel
def shuffle(cards: Bytes, start: int, stop: int, key: Key) -> None:
    for last in range(stop - 1, start, -1):
        other = start + randint(key, last, last - start + 1)
        cards[last], cards[other] = cards[other], cards[last]
