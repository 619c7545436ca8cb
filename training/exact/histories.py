"""The histories of a start: what can follow each, how many there are, and where a path of choices leads."""

import numpy as np

from schotten_env.compiling import compiled, kernel
from schotten_env.engine.bits import count, lowest, pop_lowest
from schotten_env.engine.cards import cards_of, deck_of
from schotten_env.engine.chance import stand_ins_in_view, swap_cards
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.rng import fold_in, randint
from schotten_env.engine.state import OVER, STATE, State, States
from schotten_env.engine.turns import apply
from schotten_env.type_aliases import Integers

MAX_DEPTH = 384  # more than a round's decisions and dealt cards
HISTORY = np.dtype(
    [
        ("state", STATE),
        ("undealt", np.int64),  # see engine/chance.py
        ("stand_ins", np.int64),  # that chance replaces next; none where a player is to move
        ("lowest_next", np.int64),  # a hand is a set, so the cards that enter it together are dealt in rising order
        ("chance", np.float64),  # of the cards dealt so far
    ],
    align=True,
)

_PROBES = 20_000


def root_history(start: States) -> States:
    """An array of one history, before the first card of a `START` is dealt."""
    root = np.zeros(1, HISTORY)
    root["state"], root["undealt"], root["chance"] = start["state"], start["unknown"], 1
    _begin(root)
    return root


@kernel
def list_choices(history: State, choices: Integers) -> int:
    """Write the cards that chance can deal, or else the legal actions. Returns how many there are."""
    if not history.stand_ins:
        return list_moves(history.state, choices)
    cards, listed = _candidates(history) & -1 << history.lowest_next, 0
    while count(cards) >= count(history.stand_ins):
        choices[listed], cards = pop_lowest(cards)
        listed += 1
    return listed


@kernel
def extend(history: State, choice: int) -> None:
    if history.stand_ins:
        history.chance *= count(history.stand_ins) / count(_candidates(history))
        history.lowest_next = choice + 1 if count(history.stand_ins) > 1 else 0
        history.undealt ^= 1 << choice
        swap_cards(history.state, lowest(history.stand_ins), choice)
    else:
        apply(history.state, choice)
    history.stand_ins = stand_ins_in_view(history.state, history.undealt)[1]


@compiled
def estimate_histories(root: States) -> float:
    """By random playouts, in which a history stands for the product of the choices before it (Knuth, 1975)."""
    probe, choices, total = np.empty(1, HISTORY), np.empty(MAX_MOVES, np.int64), 0.0
    for number in range(_PROBES):
        probe[0], key, alike, depth = root[0], fold_in(np.uint64(0), number), 1.0, 0
        while probe[0].state.phase != OVER:
            listed = list_choices(probe[0], choices)
            extend(probe[0], choices[randint(key, depth, listed)])
            alike, depth = alike * listed, depth + 1
            total += alike
    return 1 + total / _PROBES


@compiled
def follow_paths(root: States, choices: np.ndarray, starts: Integers, stops: Integers, states: States) -> None:
    """Fill `states` with where each path `choices[start:stop]` leads."""
    history = np.empty(1, HISTORY)
    for path in range(len(states)):
        history[0] = root[0]
        for index in range(starts[path], stops[path]):
            extend(history[0], choices[index] + 0)
        states[path] = history[0].state


@compiled
def _begin(root: States) -> None:
    root[0].stand_ins = stand_ins_in_view(root[0].state, root[0].undealt)[1]


@kernel
def _candidates(history: State) -> int:
    return history.undealt & cards_of(deck_of(lowest(history.stand_ins)))
