"""Taking actions in arrays of states, and refusing illegal ones."""

from typing import Any

import numpy as np

from schotten_env.core.refusals import refusal
from schotten_env.core.states import all_rows
from schotten_env.engine.calls import ALL_LEGAL, screen_actions, step_games
from schotten_env.engine.state import States
from schotten_env.errors import IllegalMove
from schotten_env.threads import STEPS_FOR_A_THREAD, in_parts
from schotten_env.type_aliases import Integers


def step_states(
    states: States, actions: Integers, forfeit: bool = False, rows: Integers | None = None, by: str = ""
) -> bool:
    """Take an action in each game, or in those of `rows`. Returns whether one was illegal, and forfeited its game.

    Without `forfeit`, that raises `IllegalMove` and changes no game. `by` says in the message whose action it was.
    """
    rows = all_rows(len(states)) if rows is None else rows
    illegal = screen_actions(states, rows, actions, forfeit)
    if illegal != ALL_LEGAL and not forfeit:
        raise refusal(states[rows[illegal] :], int(actions[illegal]), by + in_game(rows[illegal], states))
    if len(rows) < 2 * STEPS_FOR_A_THREAD:
        step_games(states, rows, actions)
    else:
        in_parts(lambda part: step_games(states, rows[part], actions[part]), len(rows), STEPS_FOR_A_THREAD)
    return illegal != ALL_LEGAL


def in_game(row: int, states: States) -> str:
    return f" in game {row}" if len(states) > 1 else ""


def checked_actions(actions: Any, games: int) -> Integers:
    """Actions as the one type of array that the engine is compiled for."""
    try:
        array = np.asarray(actions)
        array = np.asarray(array.tolist()) if array.dtype == object else array
    except (ValueError, TypeError, RuntimeError):
        array = np.asarray(None)
    if array.shape != (games,) or (games and array.dtype.kind not in "iu"):
        raise IllegalMove(f"Give {games} whole numbers, an action for each game, not {array.dtype} {array.shape}.")
    return array.astype(np.int64)
