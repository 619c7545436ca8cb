"""Making and copying arrays of engine states."""

import numbers
import secrets
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schotten_env.engine.calls import advance_seeds, start_games
from schotten_env.engine.state import STATE, Integers, States, blank_states
from schotten_env.errors import SchottenError
from schotten_env.notation import shown
from schotten_env.rules import Rules

SEEDS = 1 << 64

_PLAIN_BYTES = np.dtype((np.void, STATE.itemsize))  # NumPy copies these whole, and records field by field


def checked_seed(seed: Any) -> int:
    """A user's seed as an `int`. None gives a fresh one, short enough for any JSON reader to keep exactly."""
    if seed is None:
        return secrets.randbits(52)
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral) or not 0 <= int(seed) < SEEDS:
        raise SchottenError(f"A seed is a whole number from 0 to 2**64 - 1, or None, not {shown(seed)}.")
    return int(seed)


def seeds_from(seed: Any, games: int) -> NDArray[np.uint64]:
    """`seed`, `seed + 1` and so on."""
    return np.arange(games, dtype=np.uint64) + np.uint64(checked_seed(seed))


def following_seeds(seeds: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The seed of the game that comes after each, when nobody gives a new one."""
    following = seeds.copy()
    advance_seeds(following)
    return following


def dealt_states(seeds: NDArray[np.uint64], rules: Rules) -> States:
    """A new game for each seed."""
    states = blank_states(len(seeds), rules)
    states["seed"] = seeds
    start_games(states, False)
    return states


def copy_of(states: States) -> States:
    """A copy whose dtype is the object `STATE` itself, whatever the original's is.

    Pickling makes an equal dtype, which Numba would compare field by field on every call.
    """
    return np.frombuffer(bytearray(states.tobytes()), STATE)


def take_states(states: States, games: Integers) -> States:
    """A copy of some of the games."""
    return np.frombuffer(states.view(_PLAIN_BYTES)[games], STATE)


def put_states(states: States, games: Integers, replacements: States) -> None:
    states.view(_PLAIN_BYTES)[games] = replacements.view(_PLAIN_BYTES)


class HoldsStates:
    """Makes pickles and copies of an object independent of it, and as fast, by `copy_of` on its arrays of states."""

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            holds_states = isinstance(value, np.ndarray) and value.dtype == STATE
            setattr(self, name, copy_of(value) if holds_states else value)
