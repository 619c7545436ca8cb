"""Chances that follow from a game's own seed, so that a game is the same alone or among others."""

import numpy as np
from numpy.typing import NDArray

from schotten_env.compiling import compiled
from schotten_env.engine.chance import below, derive
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.state import Integers, States

# The counters after those that engine/dealing.py spends.
_SEAT_COUNTER = 102
_OPPONENT_COUNTER = 103


@compiled
def draw_seats(seeds: NDArray[np.uint64], seats: Integers) -> None:
    for game in range(len(seeds)):
        seats[game] = below(seeds[game], _SEAT_COUNTER, 2)


@compiled
def draw_actions(states: States, seeds: NDArray[np.uint64], counters: Integers, actions: Integers) -> None:
    """A uniform choice among the legal actions of each game, none of which is over."""
    moves = np.empty(MAX_MOVES, np.int64)
    for game in range(len(states)):
        choices = list_moves(states[game], moves)
        actions[game] = moves[below(derive(seeds[game], _OPPONENT_COUNTER), counters[game], choices)]
