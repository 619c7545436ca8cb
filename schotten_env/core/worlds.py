"""A game as it might be, for all that one player knows."""

import numpy as np

from schotten_env.compiling import compiled
from schotten_env.core.states import copy_of
from schotten_env.engine.determinize import ME, determinize, read_observation
from schotten_env.engine.state import States
from schotten_env.type_aliases import Bytes

_BY_PLAYER = (
    "hands",
    "sides",
    "owned",
    "complete",
    "completed_first",
    "points",
    "buried",
    "tactics_played",
    "joker_played",
)
_PUBLIC = ("to_move", "opener", "winner", "ending")


def determinized(states: States, player: int, observation: Bytes, seed: int) -> States:
    """Made from the player's observation, so that nothing hidden can pass into it."""
    world = copy_of(states)
    world["seed"], world["decks"] = seed, 0
    _deal(observation, world)
    if player != ME:
        for field in _BY_PLAYER:
            world[field] = np.flip(world[field], 1)
    for field in _PUBLIC:
        world[field] = states[field]
    return world


@compiled
def _deal(observation: Bytes, states: States) -> None:
    read_observation(observation, states[0])
    determinize(states[0], states[0].seed)
