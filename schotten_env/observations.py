"""Observations as NumPy arrays, and the names of their parts."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from schotten_env.engine.actions import BASE_ACTIONS, TACTIC_ACTIONS
from schotten_env.engine.calls import MOVER, observe_game, observe_games, reveal_games
from schotten_env.engine.layout import BASE_SIZE, HIDDEN_PARTS, HIDDEN_SIZE, TACTIC_SIZE, observation_parts, offsets
from schotten_env.engine.state import Bytes, States
from schotten_env.rules import Rules

Observation: TypeAlias = dict[str, Bytes]

_INT8 = np.dtype(np.int8)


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


def sizes(tactics: bool) -> tuple[int, int]:
    """The lengths of the observation array and of the mask."""
    return (TACTIC_SIZE, TACTIC_ACTIONS) if tactics else (BASE_SIZE, BASE_ACTIONS)


def observe_first(states: States, player: int, tactics: bool) -> Observation:
    """What `player` knows of the first game."""
    observation = np.zeros(TACTIC_SIZE if tactics else BASE_SIZE, _INT8)
    mask = np.zeros(TACTIC_ACTIONS if tactics else BASE_ACTIONS, _INT8)
    observe_game(states, player, observation, mask)
    return {"observation": observation, "action_mask": mask}


def observe_movers(states: States, tactics: bool) -> Observation:
    """What the player to move knows, in each game."""
    observations, masks = (np.empty((len(states), size), _INT8) for size in sizes(tactics))
    observe_games(states, MOVER, observations, masks)
    return {"observation": observations, "action_mask": masks}


def full_states(states: States, tactics: bool) -> Bytes:
    """For each game, the mover's observation and then the cards that it hides."""
    hidden = np.zeros((len(states), HIDDEN_SIZE), _INT8)
    reveal_games(states, hidden)
    return np.concatenate([observe_movers(states, tactics)["observation"], hidden], axis=1)
