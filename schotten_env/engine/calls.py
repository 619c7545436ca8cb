"""The engine's entry points for Python. Each works on a whole array of states; a `Game` holds an array of one."""

from typing import TypeAlias

import numpy as np

from schotten_env.compiling import compiled, compiled_kernel, kernel
from schotten_env.engine.dealing import begin, next_seed
from schotten_env.engine.formations import best_reachable
from schotten_env.engine.layout import BASE_SIZE
from schotten_env.engine.legality import MAX_MOVES, is_legal
from schotten_env.engine.observing import write_hidden, write_mask, write_observation
from schotten_env.engine.simd import prefetch
from schotten_env.engine.state import OVER, STATE, STONES, State, States, mover, stones_held
from schotten_env.engine.table import claimable_stones
from schotten_env.engine.turns import apply, forfeit, reward
from schotten_env.type_aliases import Bytes, Floats, Integers, Seeds

MOVER = -1  # as a player to observe: whoever is to move
ALL_LEGAL = -1
FINISHED, REFUSED = -1, -2  # from `step_game`, in place of a player
_CACHE_LINE = 64  # bytes

Results: TypeAlias = tuple[Floats, Integers, Integers, Integers]  # rewards and points by player, winners, and endings


@compiled_kernel
def start_games(states: States, only_finished: bool, start: States) -> None:
    """Start every game from its `seed`, or only the finished ones, each from the seed that follows its own."""
    for game in range(len(states)):
        if only_finished:
            _restart_if_over(states, game, start)
        else:
            begin(states, game, start)


@compiled
def advance_seeds(seeds: Seeds) -> None:
    """Replace each seed with the one that follows it."""
    for game in range(len(seeds)):
        seeds[game] = next_seed(seeds[game])


@compiled
def step_games(states: States, actions: Integers, forfeit_illegal: bool) -> int:
    """Take an action in each game that is not over.

    Returns `ALL_LEGAL`. Or, unless illegal actions forfeit, returns the first game with one and changes nothing.
    """
    refused = _screen_actions(states, actions, forfeit_illegal, np.empty(MAX_MOVES, np.int64))
    for game in range(len(states) if refused == ALL_LEGAL else 0):
        if states[game].phase != OVER:
            apply(states[game], actions[game])
    return refused


@compiled
def first_illegal(states: States, actions: Integers) -> int:
    """The game that `step_games` would refuse, or `ALL_LEGAL`."""
    return _screen_actions(states, actions, False, np.empty(MAX_MOVES, np.int64))


@compiled
def observe_games(states: States, player: int, observations: Bytes, masks: Bytes) -> None:
    """Fill rows with what `player`, or the `MOVER`, knows and may do in each game. They need not be zeros."""
    scratch = np.empty(MAX_MOVES, np.int64)
    for game in range(len(states)):
        me = mover(states[game]) if player == MOVER else player
        _observe(states[game], me, observations[game], masks[game], scratch)


@compiled
def step_and_observe(
    states: States,
    actions: Integers,
    forfeit_illegal: bool,
    start: States,
    results: Results,
    observations: Bytes,
    masks: Bytes,
) -> int:
    """`step_games`, `read_results`, `start_games` for the finished ones, and `observe_games` for the movers.

    Observing waits for memory and stepping does not, so in one loop the next game's rows can arrive meanwhile.
    """
    scratch = np.empty(MAX_MOVES, np.int64)
    refused = _screen_actions(states, actions, forfeit_illegal, scratch)
    for game in range(len(states) if refused == ALL_LEGAL else 0):
        state = states[game]
        _prefetch_row(observations, game + 1)
        if state.phase != OVER:
            apply(state, actions[game])
        _prefetch_row(masks, game + 1)
        _read_result(state, results, game)
        _restart_if_over(states, game, start)
        _observe(state, mover(state), observations[game], masks[game], scratch)
    return refused


@compiled
def step_game(states: States, action: int) -> int:
    """Take an action in the first game. Returns who moves next, `FINISHED`, or `REFUSED` with nothing changed.

    With `observe_game`, this spares a single game the arrays that would cost more than its step.
    """
    state = states[0]
    if not is_legal(state, action, np.empty(MAX_MOVES, np.int64)):
        return REFUSED
    apply(state, action)
    return FINISHED if state.phase == OVER else mover(state)


@compiled
def observe_game(states: States, player: int, observation: Bytes, mask: Bytes) -> None:
    """Fill two arrays of zeros with what `player` knows and may do in the first game."""
    write_observation(states[0], player, observation)
    write_mask(states[0], player, mask, np.empty(MAX_MOVES, np.int64))


@compiled
def reveal_games(states: States, hidden: Bytes) -> None:
    """Fill rows of zeros with what each game's mover cannot see."""
    for game in range(len(states)):
        write_hidden(states[game], mover(states[game]), hidden[game])


@compiled_kernel
def read_results(states: States, results: Results) -> None:
    """Fill the arrays with how each game stands."""
    for game in range(len(states)):
        _read_result(states[game], results, game)


@compiled
def count_claims(states: States, actions: Integers, claims: Integers) -> None:
    """Fill `claims[game, player]` with the stones that each action would give.

    An illegal one gives the other player all that are left in the series, so that a forfeit is never the cheaper loss.
    """
    trial, scratch = np.empty(1, STATE), np.empty(MAX_MOVES, np.int64)
    for game in range(len(states)):
        state, taken = states[game], 0
        trial[0] = state
        trial[0].rounds = 1  # so that the end of a round leaves the table to be counted
        legal = is_legal(trial[0], actions[game], scratch)
        if legal:
            apply(trial[0], actions[game])
        for player in range(2):
            taken += stones_held(state, player)
            claims[game, player] = stones_held(trial[0], player) - stones_held(state, player)
        if not legal and state.phase != OVER:
            claims[game, 1 - state.to_move] = STONES * (state.rounds - state.rounds_played) - taken


@compiled
def claimable(states: States, player: int) -> int:
    """The set of stones that `player` could claim in the first game."""
    return claimable_stones(states[0], player)


@compiled
def strength(side: int, size: int, blind: bool, supply: int) -> int:
    """`best_reachable`, for Python."""
    return best_reachable(side, size, blind, supply)


@kernel
def _screen_actions(states: States, actions: Integers, forfeit_illegal: bool, scratch: Integers) -> int:
    for game in range(len(states)):
        state = states[game]
        if state.phase != OVER and not is_legal(state, actions[game], scratch):
            if not forfeit_illegal:
                return game
            forfeit(state)
    return ALL_LEGAL


@kernel
def _read_result(state: State, results: Results, game: int) -> None:
    rewards, points, winners, endings = results
    winners[game], endings[game] = state.winner, state.ending
    for player in range(2):
        rewards[game, player], points[game, player] = reward(state, player), state.points[player]


@kernel
def _restart_if_over(states: States, game: int, start: States) -> None:
    if states[game].phase == OVER:
        states[game].seed = next_seed(states[game].seed)
        begin(states, game, start)


@kernel
def _observe(state: State, me: int, observation: Bytes, mask: Bytes, scratch: Integers) -> None:
    clear(observation[BASE_SIZE:])
    clear(mask)
    write_observation(state, me, observation)
    write_mask(state, me, mask, scratch)


@kernel
def _prefetch_row(rows: Bytes, row: int) -> None:
    for column in range(0, rows.shape[1], _CACHE_LINE):
        prefetch(rows, row * rows.shape[1] + column)


@kernel
def clear(row: Bytes | Floats) -> None:
    """Clearing each row just before it is written is faster than clearing them all first: it stays in the cache."""
    for index in range(len(row)):
        row[index] = 0
