"""What must hold of any state, whether it was read from a position or from an observation.

Compiled code checks no bounds, and can play any state that passes to its end.
"""

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has
from schotten_env.engine.cards import RECRUITER, TACTICS
from schotten_env.engine.layout import TACTIC_CARDS
from schotten_env.engine.legality import list_moves
from schotten_env.engine.stack import move_list
from schotten_env.engine.state import DRAW, OVER, PLAY, RECRUITER_DRAW, RECRUITER_RETURN, STONES, State, side_size
from schotten_env.engine.turns import RECRUITER_DRAWS, RECRUITER_RETURNS
from schotten_env.rules import MAX_ROUNDS

# core/position_reader.py has each one in words.
HOLDS, OVERFULL, FIRST_INCOMPLETE, NO_FIRST, TACTICS_PLAYED, BURIED, NO_RECRUITER, TWO_RECRUITERS = range(8)
BASE_PHASE, EMPTY_DECK, NO_MOVE, PENDING, QUIET_PASSES, ROUNDS_PLAYED, POINTS = range(8, 15)

Verdict = tuple[int, int, int, int]  # the broken invariant, its player, its stone or deck, and the most that is allowed


@kernel
def first_broken(state: State) -> Verdict:
    """For a state in which each card is in one place."""
    verdict = _on_the_table(state)
    if verdict[0] == HOLDS:
        verdict = _in_the_turn(state)
    return verdict if verdict[0] != HOLDS else _in_the_series(state)


@kernel
def _on_the_table(state: State) -> Verdict:
    for stone in range(STONES):
        for player in range(2):
            if count(state.sides[player, stone]) > side_size(state, stone):
                return OVERFULL, player, stone, side_size(state, stone)
            if has(state.completed_first[player] & ~state.complete[player], stone):
                return FIRST_INCOMPLETE, player, stone, 0
        if has(state.completed_first[0] ^ state.completed_first[1] ^ (state.complete[0] | state.complete[1]), stone):
            return NO_FIRST, 0, stone, 0
    most = TACTIC_CARDS + count((state.on_table | state.discard) & TACTICS)  # which leaves room for all the others
    return TACTICS_PLAYED if state.tactics_played[0] + state.tactics_played[1] > most else HOLDS, 0, 0, most


@kernel
def _in_the_turn(state: State) -> Verdict:
    """There is one Recruiter, so one player buries two cards at most, counting the returns still to come."""
    mover, drawing, returning = state.to_move + 0, state.phase == RECRUITER_DRAW, state.phase == RECRUITER_RETURN
    if state.phase not in (PLAY, OVER) and not state.tactics:
        return BASE_PHASE, mover, 0, 0
    if (drawing or state.phase == DRAW) and not (state.deck_sizes[0] and state.deck_sizes[1]):
        return EMPTY_DECK, mover, 0, 0
    if state.phase != OVER and not list_moves(state, move_list()):
        return NO_MOVE, mover, 0, 0
    most = min(RECRUITER_RETURNS, count(state.hands[mover])) * returning
    most += RECRUITER_DRAWS * (drawing or state.phase == OVER)
    if not (drawing or returning) <= state.pending <= most:
        return PENDING, mover, 0, most
    for player in range(2):
        for deck in range(2):
            if state.buried[player, deck] > state.deck_sizes[deck]:
                return BURIED, player, deck, state.deck_sizes[deck] + 0
    own = state.buried[mover, 0] + state.buried[mover, 1] + RECRUITER_RETURNS * drawing + state.pending * returning
    other = state.buried[1 - mover, 0] + state.buried[1 - mover, 1]
    if own + other and not has(state.discard, RECRUITER):
        return NO_RECRUITER, mover, 0, 0
    if (own and other) or own + other > RECRUITER_RETURNS:
        return TWO_RECRUITERS, mover, 0, 0
    most = 1 + (state.phase == OVER)
    return QUIET_PASSES if state.quiet_passes > most else HOLDS, mover, 0, most


@kernel
def _in_the_series(state: State) -> Verdict:
    most = state.rounds - (state.phase != OVER)
    if not (state.rounds and 0 <= state.rounds_played <= most):
        return ROUNDS_PLAYED, 0, 0, most
    most = STONES * (MAX_ROUNDS - state.rounds + state.rounds_played)  # so that an observation can show every later sum
    leader = int(state.points[1] > state.points[0])
    return POINTS if state.points[leader] > most else HOLDS, leader, 0, most
