"""A game as it might be, for all that one player knows."""

from typing import Any

import numpy as np

from schotten_env.compiling import compiled
from schotten_env.core.notation import DECK_NAMES, parse_card
from schotten_env.core.position import position_of
from schotten_env.core.states import copy_of
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.engine.determinize import ME, THEM, determinize, read_observation
from schotten_env.engine.state import STATE, States
from schotten_env.rules import Rules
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


def some_world(observation: Bytes) -> States:
    """One game that gives this observation to player `ME`."""
    _deal(np.ascontiguousarray(observation, np.int8), world := np.zeros(1, STATE))
    return world


def visible_position(observation: Bytes) -> dict[str, Any]:
    """An observation in the format of a position. The observer is player 0, and what they cannot see is unknown."""
    [state] = world = some_world(observation)
    position = position_of(world, Rules(), None)
    position["rules"] = {
        "tactics": bool(state["tactics"]),
        "expert": bool(state["expert"]),
        "rounds": int(state["rounds"]),
        "scoring": "publisher" if state["publisher_scoring"] else "stones",
    }
    position["hands"][THEM] = _unknown(position["hands"][THEM])
    for name, buried in zip(DECK_NAMES, position["buried"][ME], strict=True):
        deck = position[f"{name}_deck"]
        deck[: len(deck) - buried] = _unknown(deck[: len(deck) - buried])
    return {key: value for key, value in position.items() if key not in ("seed", "winner", "ending", "last_move")}


def _unknown(cards: list[str]) -> list[str]:
    return ["?" if parse_card(card) < CLAN_CARDS else "?T" for card in cards]


@compiled
def _deal(observation: Bytes, states: States) -> None:
    read_observation(observation, states[0])
    determinize(states[0], states[0].seed)
