"""What one thread of the GPU does for one game, by the same code as the CPU."""

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.core.observations import sizes
from schotten_env.engine.calls import clear, play
from schotten_env.engine.dealing import next_seed, start_game
from schotten_env.engine.legality import list_moves
from schotten_env.engine.observing import write_hidden, write_observation
from schotten_env.engine.stack import on_stack
from schotten_env.engine.state import OVER, STATE, STONES, States, mover
from schotten_env.engine.turns import reward
from schotten_env.features.filling import CARD_GROUPS, NOTES, describe_moves, describe_position
from schotten_env.odds.effects import EFFECT
from schotten_env.odds.forecasts import FORECAST
from schotten_env.odds.outlook import OUTLOOK
from schotten_env.type_aliases import Bytes, Flags, Floats, Integers
from training.networks.pair.critic_features import describe_for_critic

# A GPU interleaves the stacks of neighbouring threads, so that they read their scratch memory together.
_state, _outlook, _effect, _notes = (on_stack(record, 1) for record in (STATE, OUTLOOK, EFFECT, NOTES))
_forecasts, _observation = on_stack(FORECAST, 2, STONES), on_stack(np.int8, sizes(True)[0])
_tops = on_stack(np.int64, max(STONES, *CARD_GROUPS))


@kernel
def step_game(game: int, states: States, actions: Integers, seats: Bytes, rewards: Floats, done: Flags) -> None:
    """Take a legal action, note who took it and what came of it, and deal the next game if this one is over."""
    state = states[game]
    seats[game] = state.to_move
    play(state, actions[game])
    rewards[game, 0], rewards[game, 1], done[game] = reward(state, 0), reward(state, 1), state.phase == OVER
    if done[game]:
        state.seed = next_seed(state.seed)
        start_game(state)


@kernel
def describe_game(
    thread: int,
    states: States,
    observations: Bytes,
    hidden: Bytes,
    counts: Integers,
    actions: Integers,
    games: Floats,
    stones: Floats,
    moves: Floats,
    links: Integers,
    critic: Floats,
) -> None:
    """Each game has two threads: one lists and describes its moves, and the other fills the critic's features."""
    game, state = thread % len(states), states[thread % len(states)]
    observation, scratch, outlook, forecasts = (
        _observation()[: observations.shape[1]],
        _state()[0],
        _outlook()[0],
        _forecasts(),
    )
    clear(observation)
    write_observation(state, mover(state), observation)
    if thread < len(states):
        workspace, notes = (scratch, outlook, forecasts, _effect()[0]), _notes()[0]
        counts[game] = list_moves(state, actions[game])
        describe_position(games[game], stones[game], observation, workspace, notes)
        describe_moves(moves[game], links[game], actions[game, : counts[game]], workspace, notes)
    else:
        for index in range(len(observation)):
            observations[game, index] = observation[index]
        clear(hidden[game])
        write_hidden(state, mover(state), hidden[game])
        for stone in range(STONES):
            clear(critic[game, stone])
        describe_for_critic(critic[game], observation, hidden[game], scratch, outlook, forecasts)


@kernel
def find_best_slots(thread: int, moves: Integers, links: Bytes, best: Integers) -> None:
    """For one game and column, the slot with the greatest number among those linked to each token, or else 0.

    `moves` is `[slots, games, width]`, `links` is `[games, slots]`, and `best` is `[tokens, games, width]`.
    """
    game, column, tops = thread // moves.shape[2], thread % moves.shape[2], _tops()
    for token in range(len(best)):
        tops[token] = 0
    for slot in range(len(moves)):
        token, key = links[game, slot], max(moves[slot, game, column], 0) << 8 | slot
        if token >= 0:
            tops[token] = max(tops[token], key)
    for token in range(len(best)):
        best[token, game, column] = tops[token] & 255
