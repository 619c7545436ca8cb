"""The engine's entry points for Python. Each works on a whole array of states; a `Game` holds an array of one."""

from typing import TypeAlias

from schotten_env.compiling import compiled, compiled_kernel, kernel
from schotten_env.engine.dealing import begin, next_seed
from schotten_env.engine.formations import best_reachable
from schotten_env.engine.invariants import Verdict, first_broken
from schotten_env.engine.layout import BASE_SIZE
from schotten_env.engine.legality import is_legal
from schotten_env.engine.observing import write_hidden, write_mask, write_observation
from schotten_env.engine.stack import move_list
from schotten_env.engine.state import NOBODY, OVER, State, States, mover
from schotten_env.engine.table import claimable_stones
from schotten_env.engine.turns import apply, forfeit, reward
from schotten_env.type_aliases import Bytes, Floats, Integers, Seeds

MOVER = -1  # as a player to observe: whoever is to move
ALL_LEGAL = -1
FINISHED, REFUSED = -1, -2  # from `step_game`, in place of a player

Results: TypeAlias = tuple[Floats, Integers, Integers, Integers]  # rewards and points by player, winners, and endings


@compiled_kernel
def start_games(states: States, rows: Integers, seeds: Seeds, advance: bool, start: States) -> None:
    """Begin these games from their entries in `seeds`. With `advance`, each first becomes the one that follows."""
    for row in rows:
        states[row].seed = seeds[row] = next_seed(seeds[row]) if advance else seeds[row]
        begin(states, row, start)


@compiled_kernel
def advance_seeds(seeds: Seeds) -> None:
    """Replace each seed with the one that follows it."""
    for game in range(len(seeds)):
        seeds[game] = next_seed(seeds[game])


@compiled_kernel
def screen_actions(states: States, rows: Integers, actions: Integers, forfeit_illegal: bool) -> int:
    """`ALL_LEGAL`, or the index of an illegal action. Unless those forfeit their games, it is the first."""
    scratch, illegal = move_list(), ALL_LEGAL
    for index in range(len(rows)):
        state = states[rows[index]]
        if state.phase != OVER and not is_legal(state, actions[index], scratch):
            if not forfeit_illegal:
                return index
            forfeit(state)
            illegal = index
    return illegal


@compiled_kernel
def step_games(states: States, rows: Integers, actions: Integers) -> None:
    """Take a screened action in each of these games that is not over."""
    for index in range(len(rows)):
        if states[rows[index]].phase != OVER:
            play(states[rows[index]], actions[index])


@compiled_kernel
def observe_games(states: States, rows: Integers, players: Integers, observations: Bytes, masks: Bytes) -> None:
    """Write what a player, or the `MOVER`, knows and may do in each of these games. One player may serve for all."""
    scratch = move_list()
    for index in range(len(rows)):
        state, player = states[rows[index]], players[min(index, len(players) - 1)]
        player = mover(state) if player == MOVER else player
        clear(observations[index, BASE_SIZE:])
        clear(masks[index])
        write_observation(state, player, observations[index])
        write_mask(state, player, masks[index], scratch)


@compiled_kernel
def step_game(states: States, action: int) -> int:
    """Take an action in the first game. Returns who moves next, `FINISHED`, or `REFUSED` with nothing changed.

    With `observe_game`, this spares a single game the arrays that would cost more than its step.
    """
    state = states[0]
    if not is_legal(state, action, move_list()):
        return REFUSED
    play(state, action)
    return FINISHED if state.phase == OVER else mover(state)


@compiled_kernel
def observe_game(states: States, player: int, observation: Bytes, mask: Bytes) -> None:
    """Fill two arrays of zeros with what `player` knows and may do in the first game."""
    write_observation(states[0], player, observation)
    write_mask(states[0], player, mask, move_list())


@compiled
def reveal_games(states: States, hidden: Bytes) -> None:
    """Fill rows of zeros with what each game's mover cannot see."""
    for game in range(len(states)):
        write_hidden(states[game], mover(states[game]), hidden[game])


@compiled_kernel
def read_results(states: States, results: Results) -> None:
    """Fill the arrays with how each game stands."""
    rewards, points, winners, endings = results
    for game in range(len(states)):
        state = states[game]
        winners[game], endings[game] = state.winner, state.ending
        for player in range(2):
            rewards[game, player], points[game, player] = reward(state, player), state.points[player]


@compiled
def claimable(states: States, player: int) -> int:
    """The set of stones that `player` could claim in the first game."""
    return claimable_stones(states[0], player)


@compiled_kernel
def broken_invariant(states: States) -> Verdict:
    """`first_broken`, for the first game."""
    return first_broken(states[0])


@compiled
def strength(side: int, size: int, blind: bool, supply: int) -> int:
    """`best_reachable`, for Python."""
    return best_reachable(side, size, blind, supply)


@kernel
def play(state: State, action: int) -> None:
    apply(state, action)
    state.last_action, state.lifted = action, NOBODY


@kernel
def clear(row: Bytes | Floats) -> None:
    """Clearing each row just before it is written is faster than clearing them all first: it stays in the cache."""
    for index in range(len(row)):
        row[index] = 0
