"""Putting cards on the table, taking them off, and claiming stones."""

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import BLIND, CARDS
from schotten_env.engine.formations import best_reachable
from schotten_env.engine.state import (
    ADJACENT,
    FIVE,
    STONES,
    UNFINISHED,
    State,
    side_size,
    unclaimed_stones,
    unplayed_clan_cards,
)


@kernel
def place(state: State, player: int, card: int, stone: int) -> None:
    """Add a clan card or a troop to a side."""
    state.sides[player, stone] |= 1 << card
    _note_played(state, card)
    note_completion(state, player, stone)


@kernel
def place_mode(state: State, card: int, stone: int) -> None:
    _note_played(state, card)
    if card == BLIND:
        state.blind |= 1 << stone
    else:
        state.mud |= 1 << stone
        for player in range(2):
            note_completion(state, player, stone)


@kernel
def lift(state: State, player: int, card: int) -> None:
    """Take a card off whichever of the player's sides holds it."""
    stone = stone_holding(state, player, card)
    state.sides[player, stone] ^= 1 << card
    state.on_table ^= 1 << card
    for other in range(CARDS):
        if state.play_order[other] > state.play_order[card]:
            state.play_order[other] -= 1
    state.play_order[card] = 0
    note_completion(state, player, stone)


@kernel
def stone_holding(state: State, player: int, card: int) -> int:
    """Where on the player's sides a card lies, or -1."""
    for stone in range(STONES):
        if has(state.sides[player, stone], card):
            return stone
    return -1


@kernel
def _note_played(state: State, card: int) -> None:
    state.on_table |= 1 << card
    state.play_order[card] = count(state.on_table)


@kernel
def note_completion(state: State, player: int, stone: int) -> None:
    """Record whether a changed side is complete, and which side has now been complete the longer."""
    here = 1 << stone
    if count(state.sides[player, stone]) == side_size(state, stone):
        state.complete[player] |= here
        state.completed_first[player] |= here & ~state.completed_first[1 - player]
    else:
        state.complete[player] &= ~here
        state.completed_first[player] &= ~here
        state.completed_first[1 - player] |= here & state.complete[1 - player]


@kernel
def reachable(state: State, player: int, stone: int) -> int:
    """The greatest strength that the table still allows a side."""
    size, blind = side_size(state, stone), has(state.blind, stone)
    return best_reachable(state.sides[player, stone], size, blind, unplayed_clan_cards(state))


@kernel
def claimable_stones(state: State, player: int) -> int:
    """The unclaimed stones that the table alone proves to be the player's."""
    proved = 0
    candidates = state.complete[player] & unclaimed_stones(state)
    while candidates:
        stone, candidates = pop_lowest(candidates)
        mine, theirs = reachable(state, player, stone), reachable(state, 1 - player, stone)
        if mine > theirs or (mine == theirs and has(state.completed_first[player], stone)):
            proved |= 1 << stone
    return proved


def _victory(owned: int) -> int:
    return ADJACENT if owned & owned >> 1 & owned >> 2 else FIVE if owned.bit_count() >= 5 else UNFINISHED


VICTORIES = np.array([*map(_victory, range(1 << STONES))], np.int8)


@kernel
def victory(owned: int) -> int:
    """How a set of stones wins the round, or `UNFINISHED`."""
    return VICTORIES[owned] + 0
