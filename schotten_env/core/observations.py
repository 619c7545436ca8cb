"""Observations as NumPy arrays."""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.core.states import all_rows
from schotten_env.engine.actions import BASE_ACTIONS, TACTIC_ACTIONS
from schotten_env.engine.calls import MOVER, observe_game, observe_games, reveal_games
from schotten_env.engine.layout import BASE_SIZE, HIDDEN_SIZE, TACTIC_SIZE
from schotten_env.engine.state import States
from schotten_env.threads import STEPS_FOR_A_THREAD, in_parts
from schotten_env.type_aliases import Bytes, Integers

Observation: TypeAlias = dict[str, Any]

MOVERS = np.array([MOVER])

_INT8 = np.dtype(np.int8)


def sizes(tactics: bool) -> tuple[int, int]:
    """The lengths of the observation array and of the mask."""
    return (TACTIC_SIZE, TACTIC_ACTIONS) if tactics else (BASE_SIZE, BASE_ACTIONS)


def observe_first(states: States, player: int, tactics: bool) -> Observation:
    """What `player` knows of the first game."""
    observation = np.zeros(TACTIC_SIZE if tactics else BASE_SIZE, _INT8)
    mask = np.zeros(TACTIC_ACTIONS if tactics else BASE_ACTIONS, _INT8)
    observe_game(states, player, observation, mask)
    return {"observation": observation, "action_mask": mask}


def observe_states(
    states: States, tactics: bool, players: Integers = MOVERS, rows: Integers | None = None
) -> Observation:
    """What the player to move knows in each game, or these `players`: one for all, or one each. `rows` picks games."""
    rows = all_rows(len(states)) if rows is None else rows
    count, (size, actions) = len(rows), sizes(tactics)
    if count < 2 * STEPS_FOR_A_THREAD:
        observations, masks = np.empty((count, size), _INT8), np.empty((count, actions), _INT8)
        observe_games(states, rows, players, observations, masks)
    else:
        # One block, since glibc keeps freed memory up to twice its largest. New pages cost more than the work.
        block = np.empty(count * (size + actions), _INT8)
        observations, masks = block[: count * size].reshape(-1, size), block[count * size :].reshape(-1, actions)
        each = np.broadcast_to(players, count).copy()
        in_parts(
            lambda part: observe_games(states, rows[part], each[part], observations[part], masks[part]),
            count,
            STEPS_FOR_A_THREAD,
        )
    return {"observation": observations, "action_mask": masks}


def list_masked(masks: Bytes) -> tuple[Integers, Integers, Integers]:
    """How many moves each mask allows, and then the game and the action of each such move, all in one list."""
    games, actions = np.divmod((masks != 0).ravel().nonzero()[0], masks.shape[1])
    return np.bincount(games, minlength=len(masks)), games, actions


def hidden_cards(states: States) -> Bytes:
    """For each game, what its mover cannot see."""
    hidden = np.zeros((len(states), HIDDEN_SIZE), _INT8)
    reveal_games(states, hidden)
    return hidden


def full_states(states: States, tactics: bool) -> Bytes:
    """For each game, the mover's observation and then the cards that it hides."""
    return np.concatenate([observe_states(states, tactics)["observation"], hidden_cards(states)], axis=1)
