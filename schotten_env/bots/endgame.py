"""Exact play once both decks are empty, when the opponent holds just the cards that are nowhere else.

Alpha-beta over win, draw and loss, on an explicit stack since Numba cannot cache recursive code. Values are the
observer's throughout, because one player may make several decisions in a row. `table` is a transposition table, and
moves that `rate_moves` finds equal are ordered by the history heuristic.
"""

import numpy as np

from schotten_env.bots.open_hands import foregone_winner, rate_moves
from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import NO_ACTION, TACTIC_ACTIONS
from schotten_env.engine.bits import pop_lowest
from schotten_env.engine.cards import CARDS, CLAN_DECK, JOKER, SECOND_JOKER, TACTIC_DECK
from schotten_env.engine.determinize import ME, THEM, end_with_this_round, read_observation, unseen_cards
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.rng import Key, fold_in
from schotten_env.engine.state import NOBODY, OVER, STATE, State, States, mover, unclaimed_stones
from schotten_env.engine.turns import apply, reward
from schotten_env.type_aliases import Bytes, Integers

WIN, LOSS = 1, -1
UNKNOWN = -2

_MAX_DEPTH = 3 * CARDS  # every card played with a pass between, and the ruses' choices, come to less
_MAX_TABLE_BITS = 18
_TRIED = -(1 << 62)
_TRANSPOSITION = np.dtype([("key", np.uint64), ("at_least", np.int8), ("at_most", np.int8)], align=True)
_FRAME = np.dtype(
    [
        ("key", np.uint64),
        ("moves", np.int64, MAX_MOVES),
        ("ratings", np.int64, MAX_MOVES),
        ("choices", np.int64),
        ("tried", np.int64),
        ("action", np.int64),  # being tried
        ("best_action", np.int64),
        ("best", np.int64),
        ("alpha", np.int64),  # the window on entry
        ("beta", np.int64),
    ]
)


def solve_endgames(observations: Bytes, node_budget: int) -> tuple[Integers, Bytes]:
    """A best action and the outcome under best play, +1, 0 or -1 for the observer, for each of [games, size].

    The outcome is `UNKNOWN` when a deck has cards, the game is over, or that position needs more than `node_budget`
    moves tried. The action is then `NO_ACTION`, as it is when the observer is not to move. In a series the outcome is
    the game's in the last round, and the round's before that. Cards that a Recruiter has yet to return count as seen.
    The observations must come from the engine, or have passed `checked_arrays`.
    """
    return _solve_all(observations, np.full(len(observations), NO_ACTION), node_budget, _new_table(node_budget))


def solve_moves(observation: Bytes, actions: Integers, node_budget: int) -> Bytes:
    """The outcome after each of these legal actions of the observer, with `node_budget` for each."""
    return _solve_all(np.tile(observation, (len(actions), 1)), actions, node_budget, _new_table(node_budget))[1]


def _new_table(node_budget: int) -> States:
    return np.empty(1 << min(node_budget.bit_length(), _MAX_TABLE_BITS), _TRANSPOSITION)


@compiled
def _solve_all(observations: Bytes, first: Integers, node_budget: int, table: States) -> tuple[Integers, Bytes]:
    actions = np.full(len(observations), NO_ACTION, np.int64)
    outcomes = np.full(len(observations), UNKNOWN, np.int8)
    states, frames = np.zeros(_MAX_DEPTH, STATE), np.empty(_MAX_DEPTH, _FRAME)
    history = np.empty((2, TACTIC_ACTIONS), np.int64)
    root = states[0]
    for game in range(len(observations)):
        read_observation(observations[game], root)
        if root.deck_sizes[CLAN_DECK] or root.deck_sizes[TACTIC_DECK] or root.phase == OVER:
            continue
        root.hands[THEM] = unseen_cards(root)
        end_with_this_round(root)
        if first[game] != NO_ACTION:
            apply(root, first[game])
        if root.phase == OVER:
            outcomes[game] = reward(root, ME)
            continue
        # Nothing carries over, so that an answer does not depend on the rest of the batch.
        for entry in table:
            entry.key = 0
        history.fill(0)
        outcomes[game] = _solve(states, frames, table, history, node_budget)
        if outcomes[game] != UNKNOWN and mover(root) == ME:
            actions[game] = frames[0].best_action
    return actions, outcomes


@kernel
def _solve(states: States, frames: States, table: States, history: Integers, node_budget: int) -> int:
    """The value of `states[0]`. `history` counts, by player and action, the searches that a move has cut short."""
    depth = 0
    _open(frames[0], states[0], _key(states[0]), LOSS, WIN, history)
    while True:
        frame, player = frames[depth], mover(states[depth])
        alpha = max(frame.alpha, frame.best) if player == ME else frame.alpha
        beta = frame.beta if player == ME else min(frame.beta, frame.best)
        if frame.tried and (alpha >= beta or frame.tried == frame.choices):
            history[player, frame.best_action] += (alpha >= beta) * frame.choices
            _remember(table, frame)
            if depth == 0:
                return frame.best
            depth -= 1
            _report(frames[depth], mover(states[depth]), frame.best)
            continue
        if node_budget == 0:
            return UNKNOWN
        node_budget -= 1
        states[depth + 1] = states[depth]
        child = states[depth + 1]
        apply(child, _next_move(frame))
        key = _key(child)
        value = _known_value(child, key, table, alpha, beta)
        if value == UNKNOWN:
            depth += 1
            _open(frames[depth], child, key, alpha, beta, history)
        else:
            _report(frame, player, value)


@kernel
def _open(frame: State, state: State, key: Key, alpha: int, beta: int, history: Integers) -> None:
    frame.key, frame.alpha, frame.beta, frame.tried = key, alpha, beta, 0
    frame.best = LOSS - 1 if mover(state) == ME else WIN + 1
    frame.choices = list_moves(state, frame.moves)
    rate_moves(state, frame.moves, frame.choices, frame.ratings)
    for index in range(frame.choices):
        frame.ratings[index] = (frame.ratings[index] << 32) + history[mover(state), frame.moves[index]]


@kernel
def _next_move(frame: State) -> int:
    """The best-rated move not yet tried. Most searches end on the first, so sorting them all would be wasted."""
    best = 0
    for index in range(1, frame.choices):
        if frame.ratings[index] > frame.ratings[best]:
            best = index
    frame.ratings[best] = _TRIED
    frame.tried += 1
    frame.action = frame.moves[best]
    return frame.action


@kernel
def _report(frame: State, player: int, value: int) -> None:
    if value > frame.best if player == ME else value < frame.best:
        frame.best, frame.best_action = value, frame.action


@kernel
def _known_value(state: State, key: Key, table: States, alpha: int, beta: int) -> int:
    """The value, or a bound outside the window, if that is to be had without a search. Else `UNKNOWN`."""
    if state.phase == OVER:
        return reward(state, ME)
    entry = table[_slot(table, key)]
    if entry.key == key:
        if entry.at_least >= beta or entry.at_least == entry.at_most:
            return entry.at_least + 0
        if entry.at_most <= alpha:
            return entry.at_most + 0
    winner = foregone_winner(state)
    return UNKNOWN if winner == NOBODY else WIN if winner == ME else LOSS


@kernel
def _remember(table: States, frame: State) -> None:
    entry = table[_slot(table, frame.key)]
    if entry.key != frame.key:
        entry.key, entry.at_least, entry.at_most = frame.key, LOSS, WIN
    if frame.best > frame.alpha:
        entry.at_least = max(entry.at_least, frame.best)
    if frame.best < frame.beta:
        entry.at_most = min(entry.at_most, frame.best)


@kernel
def _slot(table: States, key: Key) -> int:
    return np.int64(key) & (len(table) - 1)  # type: ignore[return-value]


@kernel
def _key(state: State) -> Key:
    """A 64-bit fingerprint of all that bears on the rest of the round. The cards on claimed stones do not."""
    stones = unclaimed_stones(state)
    turn = state.to_move | state.phase << 1 | state.pending << 4 | state.quiet_passes << 6
    turn |= state.claimed_this_turn << 8 | (state.play_order[JOKER] < state.play_order[SECOND_JOKER]) << 9
    turn |= state.joker_played[0] << 10 | state.joker_played[1] << 11
    turn |= (state.tactics_played[0] - state.tactics_played[1]) << 12
    marks = state.owned[0] | state.owned[1] << 9 | (state.completed_first[0] & stones) << 18
    marks |= (state.blind & stones) << 27 | (state.mud & stones) << 36
    key = fold_in(fold_in(fold_in(fold_in(np.uint64(0), turn), marks), state.hands[0]), state.hands[1])
    while stones:
        stone, stones = pop_lowest(stones)
        key = fold_in(fold_in(key, state.sides[0, stone]), state.sides[1, stone])
    for deck in range(2):
        for place in range(state.deck_sizes[deck]):
            key = fold_in(key, state.decks[deck, place] + 0)
    return key
