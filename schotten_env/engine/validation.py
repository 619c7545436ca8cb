"""Whether an array is the observation of a position. Compiled code checks no bounds, and relies on that."""

import numpy as np

from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import PASS
from schotten_env.engine.bits import count, has
from schotten_env.engine.cards import BLIND, CARDS, CLAN, FACES, MUD, TACTICS
from schotten_env.engine.determinize import ME, THEM, determinize, read_observation, unseen_cards
from schotten_env.engine.invariants import HOLDS, first_broken
from schotten_env.engine.layout import AT, BASE_PARTS, BASE_SIZE, TACTIC_PARTS
from schotten_env.engine.legality import MAX_MOVES
from schotten_env.engine.observing import write_mask, write_observation
from schotten_env.engine.state import OVER, STATE, STONES, State
from schotten_env.engine.turns import RECRUITER_RETURNS
from schotten_env.type_aliases import Bytes

VALID, NO_POSITION, WRONG_MASK, NO_MOVE = range(4)

_HIGHEST = np.concatenate([np.full(part.shape, part.high, np.uint8).ravel() for part in BASE_PARTS + TACTIC_PARTS])


@compiled
def first_fault(observations: Bytes, masks: Bytes, movers: bool) -> tuple[int, int]:
    """What is wrong with the first faulty row, and which it is. A mask may leave out legal moves, but add none.

    With `movers`, it must also allow one, unless the game is over.
    """
    states, moves = np.zeros(1, STATE), np.empty(MAX_MOVES, np.int64)
    again, legal = np.empty(observations.shape[1], np.int8), np.empty(masks.shape[1], np.int8)
    for game in range(len(observations)):
        again.fill(0)
        legal.fill(0)
        if not _is_position(observations[game], states[0], again):
            return NO_POSITION, game
        write_mask(states[0], ME, legal, moves)
        legal[PASS] |= states[0].phase == OVER  # as the Gymnasium environments show a finished game
        added = allowed = 0
        for action in range(len(legal)):
            added |= (masks[game, action] != 0) & (legal[action] == 0)
            allowed |= masks[game, action] != 0
        if added:
            return WRONG_MASK, game
        if movers and not allowed and states[0].phase != OVER:
            return NO_MOVE, game
    return VALID, 0


@kernel
def _is_position(observation: Bytes, state: State, again: Bytes) -> bool:
    """Read it into `state`, if it can be read, and see that this is a game which gives the same observation again."""
    if not _is_in_range(observation):
        return False
    read_observation(observation, state)
    if not _cards_add_up(state):
        return False
    determinize(state, np.uint64(0))
    if first_broken(state)[0] != HOLDS:
        return False
    write_observation(state, ME, again)
    differs = 0
    for index in range(len(again)):
        differs |= again[index] != observation[index]
    return not differs


@kernel
def _is_in_range(observation: Bytes) -> bool:
    too_high = buried = phases = 0
    for index in range(len(observation)):
        too_high |= np.uint8(observation[index]) > _HIGHEST[index]  # as a negative number is, too
    if len(observation) > BASE_SIZE:
        for index in range(2 * FACES):
            buried += observation[AT.buried + index]
        for phase in range(OVER):
            phases += observation[AT.phase + phase]
    return not too_high and buried <= RECRUITER_RETURNS and phases <= 1


@kernel
def _cards_add_up(state: State) -> bool:
    """No card or stone is in two places, the unseen cards can fill the decks, and the table's are numbered in turn."""
    places = count(state.hands[ME]) + count(state.discard) + has(state.on_table, BLIND) + has(state.on_table, MUD)
    for player in range(2):
        for stone in range(STONES):
            places += count(state.sides[player, stone])
    unseen, fits = unseen_cards(state), not state.owned[ME] & state.owned[THEM]
    fits &= count(state.blind) == has(state.on_table, BLIND) and count(state.mud) == has(state.on_table, MUD)
    for deck in range(2):
        size, known = state.deck_sizes[deck], state.buried[ME, deck]
        fits &= known <= size <= known + count(unseen & (TACTICS if deck else CLAN))
        places += known
    ranks = 0
    for card in range(CARDS):
        rank = state.play_order[card]
        fits &= (rank > 0) == has(state.on_table, card) and rank <= count(state.on_table)
        ranks |= (rank > 0) << max(rank - 1, 0)
    return (
        fits
        and count(ranks) == count(state.on_table)
        and places + count(unseen) == count(-1 if state.tactics else CLAN)
    )
