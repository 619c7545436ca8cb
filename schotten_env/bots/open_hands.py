"""What can be told of a position at a glance when both hands are known. The endgame search leans on it."""

from schotten_env.compiling import kernel
from schotten_env.engine.actions import PASS
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import CLAN, TACTICS
from schotten_env.engine.formations import best_reachable
from schotten_env.engine.state import (
    NOBODY,
    PLAY,
    STONES,
    UNFINISHED,
    State,
    mover,
    side_size,
    stones_with_room,
    unclaimed_stones,
)
from schotten_env.engine.table import victory
from schotten_env.type_aliases import Integers


@kernel
def foregone_winner(state: State) -> int:
    """The player who wins the game however both play on, or `NOBODY` if that is not plain.

    With only clan cards left, and enough to fill every side, every stone gets claimed, so someone must win. It cannot
    be a player whom the stones beyond their hand's reach leave neither three adjacent nor five.
    """
    if not _only_filling_remains(state):
        return NOBODY
    for player in range(2):
        hopes = state.owned[player] | unclaimed_stones(state)
        finished = state.complete[1 - player] & unclaimed_stones(state)
        while finished:
            stone, finished = pop_lowest(finished)
            if _best_from_hand(state, player, stone) < _to_beat(state, player, stone):
                hopes ^= 1 << stone
        if victory(hopes) == UNFINISHED:
            return 1 - player
    return NOBODY


@kernel
def rate_moves(state: State, moves: Integers, choices: int, ratings: Integers) -> None:
    """Guess which moves are good: clan cards that keep a stone won, and that no other stone needs."""
    player = mover(state)
    hand = state.hands[player] & CLAN
    for index in range(choices):
        ratings[index] = 0
    stones = stones_with_room(state, player) if state.phase == PLAY else 0
    while stones:
        stone, stones = pop_lowest(stones)
        target = _to_beat(state, player, stone)
        if _best_from_hand(state, player, stone) < target:
            continue
        side, size, blind = state.sides[player, stone], side_size(state, stone), has(state.blind, stone)
        cards = hand
        while cards:
            card, cards = pop_lowest(cards)
            rest = hand ^ 1 << card
            wins_with = best_reachable(side | 1 << card, size, blind, rest) >= target
            needed = wins_with and best_reachable(side, size, blind, rest) < target
            for index in range(choices):
                if moves[index] < PASS and moves[index] // STONES == card:
                    if moves[index] % STONES == stone:
                        ratings[index] += (2 + (count(side) + 1 == size)) if wins_with else -4
                    else:
                        ratings[index] -= 3 * needed


@kernel
def _only_filling_remains(state: State) -> bool:
    if state.rounds > 1 or state.phase != PLAY or state.deck_sizes[0] or state.deck_sizes[1]:
        return False
    for player in range(2):
        spare, stones = count(state.hands[player]), stones_with_room(state, player)
        while stones:
            stone, stones = pop_lowest(stones)
            spare -= side_size(state, stone) - count(state.sides[player, stone])
        if spare < 0 or state.hands[player] & TACTICS:
            return False
    return state.quiet_passes == 0


@kernel
def _best_from_hand(state: State, player: int, stone: int) -> int:
    size, blind = side_size(state, stone), has(state.blind, stone)
    return best_reachable(state.sides[player, stone], size, blind, state.hands[player] & CLAN)


@kernel
def _to_beat(state: State, player: int, stone: int) -> int:
    """The least strength that is sure to take a stone against the best that the opponent's hand can make there."""
    return _best_from_hand(state, 1 - player, stone) + (not has(state.completed_first[player], stone))
