"""Sampled worlds: whole games that one player cannot tell from the real game."""

from typing import Any

import numpy as np

from schotten_env.compiling import compiled, kernel
from schotten_env.core.notation import DECK_NAMES, parse_card
from schotten_env.core.position import position_of
from schotten_env.core.states import rules_in
from schotten_env.engine.actions import FIRST_DRAW, FIRST_RETURN
from schotten_env.engine.calls import clear
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.engine.determinize import ME, THEM, determinize, read_observation
from schotten_env.engine.layout import BASE_SIZE, TACTIC_SIZE
from schotten_env.engine.observing import write_observation
from schotten_env.engine.rng import Key, fold_in
from schotten_env.engine.state import OVER, STATE, STONES, State, States
from schotten_env.engine.turns import finish
from schotten_env.type_aliases import Bytes, Integers, Seeds

_LATER_ROUNDS = 107  # the counter after those of bots/draws.py


def determinized(states: States, players: Integers, seeds: Seeds) -> States:
    """Each game with all that its player has not seen dealt afresh from its seed."""
    _determinize(states, players, seeds, worlds := np.zeros(len(states), STATE))
    return worlds


def worlds_behind(observations: Bytes, seeds: Seeds) -> States:
    """For each valid observation, a game that gives it to player `ME`."""
    _deal(observations, seeds, worlds := np.zeros(len(seeds), STATE))
    return worlds


def some_world(observation: Bytes) -> States:
    return worlds_behind(np.array([observation], np.int8), np.zeros(1, np.uint64))


def visible_position(observation: Bytes) -> dict[str, Any]:
    """An observation in the format of a position. The observer is player 0, and what they cannot see is unknown."""
    [state] = world = some_world(observation)
    position = position_of(world, rules_in(state))
    del position["rules"]["first_player"]
    position["hands"][THEM] = _unknown(position["hands"][THEM])
    for name, buried in zip(DECK_NAMES, position["buried"][ME], strict=True):
        deck = position[f"{name}_deck"]
        deck[: len(deck) - buried] = _unknown(deck[: len(deck) - buried])
    return {key: value for key, value in position.items() if key not in ("seed", "winner", "ending", "last_move")}


def _unknown(cards: list[str]) -> list[str]:
    return ["?" if parse_card(card) < CLAN_CARDS else "?T" for card in cards]


@compiled
def _deal(observations: Bytes, seeds: Seeds, worlds: States) -> None:
    for row in range(len(worlds)):
        world = worlds[row]
        _imagine(observations[row], world, seeds[row])
        world.first_player = (world.opener + min(world.rounds_played, world.rounds - 1)) % 2
        if world.phase == OVER:
            finish(world)


@compiled
def _determinize(states: States, players: Integers, seeds: Seeds, worlds: States) -> None:
    """A world is made from the player's observation and a few public fields, so nothing hidden can pass into it."""
    room = np.empty(TACTIC_SIZE, np.int8)
    for row in range(len(states)):
        state, world, player = states[row], worlds[row], players[row]
        observation = room[: TACTIC_SIZE if state.tactics else BASE_SIZE]
        clear(observation[BASE_SIZE:])
        write_observation(state, player, observation)
        _imagine(observation, world, seeds[row])
        if player != ME:
            _swap_players(world)
        world.to_move, world.opener, world.first_player = state.to_move, state.opener, state.first_player
        world.winner, world.ending = state.winner, state.ending
        if not FIRST_RETURN <= state.last_action < FIRST_DRAW:  # only its own player sees a returned card
            world.last_action = state.last_action
        if player == state.to_move:
            world.lifted = state.lifted


@kernel
def _imagine(observation: Bytes, world: State, seed: Key) -> None:
    read_observation(observation, world)
    determinize(world, seed)
    # Not the seed itself: people give the real game the same one, whose later rounds the world would then foresee.
    world.seed = fold_in(seed, _LATER_ROUNDS) >> np.uint64(12)


@kernel
def _swap_players(state: State) -> None:
    _swap(state.hands)
    for stone in range(STONES):
        state.sides[0, stone], state.sides[1, stone] = state.sides[1, stone], state.sides[0, stone]
    for deck in range(2):
        state.buried[0, deck], state.buried[1, deck] = state.buried[1, deck], state.buried[0, deck]
    _swap(state.owned)
    _swap(state.complete)
    _swap(state.completed_first)
    _swap(state.points)
    _swap(state.tactics_played)
    _swap(state.joker_played)


@kernel
def _swap(pair: Integers) -> None:
    pair[0], pair[1] = pair[1], pair[0]
