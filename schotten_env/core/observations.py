"""Observations as NumPy arrays."""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.engine.actions import BASE_ACTIONS, TACTIC_ACTIONS
from schotten_env.engine.calls import MOVER, observe_game, observe_games, reveal_games
from schotten_env.engine.layout import BASE_SIZE, HIDDEN_SIZE, TACTIC_SIZE
from schotten_env.engine.state import States
from schotten_env.type_aliases import Bytes, Integers

Observation: TypeAlias = dict[str, Any]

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


def blank_observations(games: int, tactics: bool) -> Observation:
    size, actions = sizes(tactics)
    return {"observation": np.empty((games, size), _INT8), "action_mask": np.empty((games, actions), _INT8)}


def observe_movers(states: States, tactics: bool) -> Observation:
    """What the player to move knows, in each game."""
    obs = blank_observations(len(states), tactics)
    observe_games(states, MOVER, *obs.values())
    return obs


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
    return np.concatenate([observe_movers(states, tactics)["observation"], hidden_cards(states)], axis=1)
