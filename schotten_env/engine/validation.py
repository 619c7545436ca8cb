"""Whether an array is the observation of a position. Compiled code checks no bounds, and relies on that."""

import numpy as np

from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import PASS
from schotten_env.engine.bits import count, has
from schotten_env.engine.cards import BLIND, CARDS, CLAN, CLAN_DECK, FACES, MUD, RECRUITER, TACTIC_DECK, TACTICS
from schotten_env.engine.determinize import ME, THEM, determinize, read_observation, unseen_cards
from schotten_env.engine.layout import AT, BASE_PARTS, BASE_SIZE, TACTIC_CARDS, TACTIC_PARTS
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.observing import write_mask, write_observation
from schotten_env.engine.state import DRAW, OVER, RECRUITER_DRAW, RECRUITER_RETURN, STATE, STONES, State, side_size
from schotten_env.engine.turns import RECRUITER_RETURNS
from schotten_env.rules import MAX_ROUNDS
from schotten_env.type_aliases import Bytes, Integers

VALID, NO_POSITION, WRONG_MASK = range(3)

_HIGHEST = np.concatenate([np.full(part.shape, part.high, np.uint8).ravel() for part in BASE_PARTS + TACTIC_PARTS])


@kernel
def most_points(rounds_to_come: int) -> int:
    """The most that leaves room, within the observation's bounds, for winning every stone from now on."""
    return STONES * (MAX_ROUNDS - rounds_to_come)


@kernel
def most_tactics_played(spent: int) -> int:
    """Of both players together, with `spent` cards on the table or discarded. It leaves room for all the others."""
    return TACTIC_CARDS + spent


@kernel
def buried_in_the_end(buried: int, phase: int, pending: int) -> int:
    """How many cards the mover will have buried once the Recruiter has made its returns."""
    return buried + RECRUITER_RETURNS * (phase == RECRUITER_DRAW) + pending * (phase == RECRUITER_RETURN)


@compiled
def first_fault(observations: Bytes, masks: Bytes) -> tuple[int, int]:
    """What is wrong with the first faulty row, and which it is. A mask may leave out legal moves, but add none."""
    states, moves = np.zeros(1, STATE), np.empty(MAX_MOVES, np.int64)
    again, legal = np.empty(observations.shape[1], np.int8), np.empty(masks.shape[1], np.int8)
    for game in range(len(observations)):
        again.fill(0)
        legal.fill(0)
        if not _is_position(observations[game], states[0], again, moves):
            return NO_POSITION, game
        write_mask(states[0], ME, legal, moves)
        legal[PASS] |= states[0].phase == OVER  # as the Gymnasium environments show a finished game
        added = 0
        for action in range(len(legal)):
            added |= (masks[game, action] != 0) & (legal[action] == 0)
        if added:
            return WRONG_MASK, game
    return VALID, 0


@kernel
def _is_position(observation: Bytes, state: State, again: Bytes, moves: Integers) -> bool:
    """Read it into `state`, if it can be read, and see that this is a game which gives the same observation again."""
    if not _is_in_range(observation):
        return False
    read_observation(observation, state)
    if not (_cards_add_up(state) and _stones_add_up(state) and _rounds_add_up(state)):
        return False
    determinize(state, np.uint64(0))
    if state.phase != OVER and not (_turn_can_go_on(state) and list_moves(state, moves)):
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
    """No card is in two places, the unseen ones can fill the decks, and those on the table are numbered in turn."""
    places = count(state.hands[ME]) + count(state.discard) + has(state.on_table, BLIND) + has(state.on_table, MUD)
    for player in range(2):
        for stone in range(STONES):
            places += count(state.sides[player, stone])
    unseen, fits = unseen_cards(state), True
    for deck in range(2):
        size, known = state.deck_sizes[deck], state.buried[ME, deck]
        fits &= max(known, state.buried[THEM, deck]) <= size <= known + count(unseen & (TACTICS if deck else CLAN))
        places += known
    spent = count((state.on_table | state.discard) & TACTICS)
    fits &= state.tactics_played[ME] + state.tactics_played[THEM] <= most_tactics_played(spent)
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


@kernel
def _stones_add_up(state: State) -> bool:
    fits = count(state.blind) == has(state.on_table, BLIND) and count(state.mud) == has(state.on_table, MUD)
    for player in range(2):
        fits &= not state.completed_first[player] & ~state.complete[player]
        for stone in range(STONES):
            fits &= count(state.sides[player, stone]) <= side_size(state, stone)
    one_is_first = state.completed_first[ME] ^ state.completed_first[THEM] == state.complete[ME] | state.complete[THEM]
    return fits and one_is_first and not state.owned[ME] & state.owned[THEM]


@kernel
def _rounds_add_up(state: State) -> bool:
    to_come = state.rounds - state.rounds_played
    return 0 <= to_come <= state.rounds > 0 and max(state.points[ME], state.points[THEM]) <= most_points(to_come)


@kernel
def _turn_can_go_on(state: State) -> bool:
    """There is one Recruiter, so one player buries two cards at most, counting the returns still to come."""
    mover, drawing, returning = state.to_move, state.phase == RECRUITER_DRAW, state.phase == RECRUITER_RETURN
    own = buried_in_the_end(
        state.buried[mover, CLAN_DECK] + state.buried[mover, TACTIC_DECK], state.phase, state.pending
    )
    other = state.buried[1 - mover, CLAN_DECK] + state.buried[1 - mover, TACTIC_DECK]
    return (
        own + other <= RECRUITER_RETURNS * has(state.discard, RECRUITER)
        and not (own and other)
        and (state.pending > 0) == (drawing or returning)
        and not (returning and state.pending > count(state.hands[mover]))
        and not ((drawing or state.phase == DRAW) and not (state.deck_sizes[0] and state.deck_sizes[1]))
        and state.quiet_passes < 2
        and state.rounds_played < state.rounds
    )
