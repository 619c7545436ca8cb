"""Random draws that follow from a game's seed, so that a game is the same alone or among others."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from schotten_env.compiling import compiled_kernel
from schotten_env.engine.rng import fold_in
from schotten_env.type_aliases import Doubles

Keys: TypeAlias = NDArray[np.uint64] | None  # [games, 2]: each game's seed, and the agent's moves in it so far

# What a draw is for. These are the counters after those that engine/dealing.py spends.
SEAT, RANDOM_MOVE, MEMBER, NOISE, SAMPLING = range(102, 107)


def uniform(keys: Keys, purpose: int, generator: Any, games: int) -> Doubles:
    """A number from 0 up to 1 for each game: from its key, or without keys from the NumPy generator."""
    if keys is None:
        return generator.random(games)
    _from_keys(keys, purpose, numbers := np.empty(games))
    return numbers


@compiled_kernel
def _from_keys(keys: NDArray[np.uint64], purpose: int, numbers: Doubles) -> None:
    for game in range(len(keys)):
        numbers[game] = (fold_in(fold_in(keys[game, 0], purpose), keys[game, 1]) >> np.uint64(32)) / 2**32
