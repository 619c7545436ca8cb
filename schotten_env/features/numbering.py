"""The feature view's action numbers, which go by place and not by card. docs/reference.md has the table.

The Strategist and the Traitor can have over 200 choices, so those are asked in two steps: the card, and then where it
goes. Every move has a *first* number, and such a move also has a *second*.
"""

import numpy as np

from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import DISCARDING, DRAWING, MOVING, PASS, PASSING, RETURNING, split
from schotten_env.engine.bits import count, pop_lowest
from schotten_env.engine.cards import faces
from schotten_env.engine.determinize import read_observation
from schotten_env.engine.legality import MAX_MOVES, card_with_face, list_moves, ruse_in_play, ruse_targets, ruse_victim
from schotten_env.engine.simd import find_above
from schotten_env.engine.state import BANSHEE_CHOICE, STATE, STONES, State, States, full_hand
from schotten_env.engine.table import stone_holding
from schotten_env.type_aliases import Bytes, Integers

NONE = -1  # in place of a number, an action, or a lifted card
DISCARD = STONES  # as a second number

BASE_NUMBERS, TACTIC_NUMBERS = 6 * STONES + 1, 7 * STONES + 1
_STRIDE = 60


@compiled
def number_moves(observations: Bytes, counts: Integers, actions: Integers) -> Integers:
    """[moves, 2]: both numbers of each legal move. The first is `NONE` for a card beyond a full hand, in a puzzle."""
    numbers, state, stop = np.empty((len(actions), 2), np.int64), np.zeros(1, STATE), 0
    for game in range(len(observations)):
        read_observation(observations[game], state[0])
        start, stop = stop, stop + counts[game]
        for move in range(start, stop):
            numbers[move, 0], numbers[move, 1] = numbers_of(state[0], actions[move])
    return numbers


@compiled
def actions_in_games(states: States, chosen: Integers) -> Integers:
    """[2, games]: for a number in each game, the card view's action and the card that it lifts. Illegal has neither."""
    found, moves = np.empty((2, len(states)), np.int64), np.empty(MAX_MOVES, np.int64)
    for game in range(len(states)):
        legal = moves[: list_moves(states[game], moves)]
        found[0, game], found[1, game] = _action_of(states[game], legal, states[game].lifted + 0, chosen[game])
    return found


@compiled
def actions_in_observations(observations: Bytes, masks: Bytes, lifted: Integers, chosen: Integers) -> Integers:
    """The same among the moves that each mask allows."""
    found, moves, state = np.empty((2, len(masks)), np.int64), np.empty(MAX_MOVES, np.int64), np.zeros(1, STATE)
    for game in range(len(masks)):
        read_observation(observations[game], state[0])
        legal = moves[: list_allowed(masks[game], moves)]
        found[0, game], found[1, game] = _action_of(state[0], legal, lifted[game], chosen[game])
    return found


@kernel
def list_allowed(mask: Bytes, moves: Integers) -> int:
    """Write the actions that a mask allows into `moves`, in rising order. Returns how many there are."""
    listed, whole = 0, (len(mask) - 64) // _STRIDE * _STRIDE + _STRIDE  # `find_above` reads 64 from each start
    for start in range(0, whole, _STRIDE):
        zeros = find_above(mask, start, _STRIDE, -1) ^ find_above(mask, start, _STRIDE, 0)
        allowed = zeros ^ (1 << _STRIDE) - 1
        while allowed:
            offset, allowed = pop_lowest(allowed)
            moves[listed] = start + offset
            listed += 1
    for action in range(whole, len(mask)):
        moves[listed] = action
        listed += mask[action] != 0
    return listed


@kernel
def _action_of(state: State, legal: Integers, lifted: int, chosen: int) -> tuple[int, int]:
    for action in legal[: len(legal) * (chosen >= 0)]:
        if action < PASS and action % STONES != chosen % STONES:  # both numberings end in a clan card's stone
            continue
        first, second = numbers_of(state, action)
        if lifted == NONE and first == chosen:
            return (action, NONE) if second == NONE else (NONE, first)
        if lifted != NONE and first == lifted and second == chosen:
            return action, NONE
    return NONE, NONE


@kernel
def numbers_of(state: State, action: int) -> tuple[int, int]:
    kind, card, stone = split(action)
    if kind == PASSING:
        return STONES * full_hand(state), NONE
    if kind == DRAWING:
        return card, NONE
    if kind in (MOVING, DISCARDING):
        ruse = ruse_in_play(state)
        victim = ruse_victim(state, ruse)
        source = stone_holding(state, victim, card_with_face(state, card, ruse_targets(state, ruse)))
        second = NONE if state.phase == BANSHEE_CHOICE else stone if kind == MOVING else DISCARD
        return STONES * _slot(state.sides[victim, source], card) + source, second
    slot = _slot(state.hands[state.to_move], card)
    if kind == RETURNING:
        return slot, NONE
    return STONES * slot + max(stone, 0) if slot < full_hand(state) else NONE, NONE


@kernel
def _slot(cards: int, card: int) -> int:
    """A card's place among some, by card number. Two Jokers share one."""
    return count(faces(cards) & ~(-1 << card))
