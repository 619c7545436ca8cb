"""The feature view's action numbers, which go by place and not by card. docs/features.md has the table.

The Strategist and the Traitor can have over 200 choices, so those are asked in two steps: the card, and then where it
goes. Every move has a *first* number, and such a move also has a *second*.
"""

import numpy as np

from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import DISCARDING, DRAWING, MOVING, PASSING, RETURNING, split
from schotten_env.engine.bits import count
from schotten_env.engine.cards import faces
from schotten_env.engine.determinize import ME, read_observation
from schotten_env.engine.legality import card_with_face, ruse_in_play, ruse_targets, ruse_victim
from schotten_env.engine.state import BANSHEE_CHOICE, STATE, STONES, State, full_hand
from schotten_env.engine.table import stone_holding
from schotten_env.type_aliases import Bytes, Integers

NONE = -1  # in place of a number, an action, or a lifted card
DISCARD = STONES  # as a second number

BASE_NUMBERS, TACTIC_NUMBERS = 6 * STONES + 1, 7 * STONES + 1


@compiled
def number_moves(observations: Bytes, counts: Integers, actions: Integers) -> Integers:
    """[moves, 2]: both numbers of each legal move. The first is `NONE` for a card beyond a full hand, in a puzzle."""
    numbers, state, stop = np.empty((len(actions), 2), np.int64), np.zeros(1, STATE), 0
    for game in range(len(observations)):
        read_observation(observations[game], state[0])
        start, stop = stop, stop + counts[game]
        for move in range(start, stop):
            numbers[move, 0], numbers[move, 1] = _numbers(state[0], actions[move])
    return numbers


@kernel
def _numbers(state: State, action: int) -> tuple[int, int]:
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
    slot = _slot(state.hands[ME], card)
    if kind == RETURNING:
        return slot, NONE
    return STONES * slot + max(stone, 0) if slot < full_hand(state) else NONE, NONE


@kernel
def _slot(cards: int, card: int) -> int:
    """A card's place among some, by card number. Two Jokers share one."""
    return count(faces(cards) & ~(-1 << card))
