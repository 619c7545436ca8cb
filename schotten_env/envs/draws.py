"""What the one-learner environments draw at random: seats, and the moves of `random`."""

import numpy as np
from numpy.typing import NDArray

from schotten_env.compiling import compiled, kernel
from schotten_env.engine.legality import MAX_MOVES, is_legal, list_moves
from schotten_env.engine.observing import write_mask, write_observation
from schotten_env.engine.rng import Key, fold_in, randint
from schotten_env.engine.state import OVER, State, States, mover
from schotten_env.engine.turns import apply
from schotten_env.type_aliases import Bytes, Integers, Seeds

# Seats and random moves follow from a game's own seed, so that a game is the same alone or among others. These are the
# counters after those that engine/dealing.py spends.
_SEAT_COUNTER = 102
_OPPONENT_COUNTER = 103
MEMBER_COUNTER = 104
NOISE_COUNTER = 105
SAMPLING_COUNTER = 106


@kernel
def draw_seat(seed: Key) -> int:
    return randint(seed, _SEAT_COUNTER, 2)


@compiled
def draw_actions(states: States, games: Integers, seeds: Seeds, moves_made: Integers, actions: Integers) -> None:
    moves = np.empty(MAX_MOVES, np.int64)
    for row in range(len(games)):
        actions[row] = _next_draw(states[row], games[row], seeds, moves_made, moves)


@compiled
def draw_action(states: States, game: int, seeds: Seeds, moves_made: Integers) -> int:
    return _next_draw(states[0], game, seeds, moves_made, np.empty(MAX_MOVES, np.int64))


@compiled
def step_against_random(
    states: States,
    game: int,
    action: int,
    seeds: Seeds,
    moves_made: Integers,
    last_actions: Integers,
    observation: Bytes,
    mask: Bytes,
) -> bool:
    """Take the learner's action and the answers, and observe for the learner. Returns False for an illegal one."""
    state, moves = states[game], np.empty(MAX_MOVES, np.int64)
    if not is_legal(state, action, moves):
        return False
    learner = mover(state)
    while True:
        apply(state, action)
        if state.phase == OVER or state.to_move == learner:
            break
        action = _next_draw(state, game, seeds, moves_made, moves)
    last_actions[game] = action
    write_observation(state, learner, observation)
    write_mask(state, learner, mask, moves)
    return True


@kernel
def _next_draw(state: State, game: int, seeds: Seeds, moves_made: Integers, moves: Integers) -> int:
    """A uniform choice among the legal actions of a game that is not over. It counts the move."""
    choice = randint(fold_in(seeds[game], _OPPONENT_COUNTER), moves_made[game], list_moves(state, moves))
    moves_made[game] += 1
    return moves[choice]


@compiled
def draw_uniform(seeds: Seeds, purpose: int, counters: Integers) -> NDArray[np.float64]:
    """A number from 0 up to 1 for each game."""
    numbers = np.empty(len(seeds))
    for game in range(len(seeds)):
        numbers[game] = randint(fold_in(seeds[game], purpose), counters[game], 1 << 30) / (1 << 30)
    return numbers
