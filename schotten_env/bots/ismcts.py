"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012; the single-observer form).

Each iteration deals the unseen cards afresh, walks one shared tree by the moves that are legal in that deal, and
finishes the round at random.
"""

import math

import numpy as np

from schotten_env.bots.base import CheckedAgent, seeded_generator
from schotten_env.bots.draws import Keys
from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import TACTIC_ACTIONS
from schotten_env.engine.determinize import ME, determinize, end_with_this_round, read_observation
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.rng import Key, fold_in, randint
from schotten_env.engine.state import OVER, STATE, State, States, mover
from schotten_env.engine.turns import apply, reward
from schotten_env.errors import SchottenError, shown
from schotten_env.type_aliases import Bytes, Integers

DEFAULT_ITERATIONS = 1_000
MAX_ITERATIONS = 1_000_000
EXPLORATION_WEIGHT = 0.7  # for scores from 0 to 1

_ROOT = 0  # also stands for "no node", since the root is nobody's child
_NODE = np.dtype(
    [
        ("parent", np.int32),
        ("first_child", np.int32),
        ("next_sibling", np.int32),
        ("visits", np.int32),
        ("availability", np.int32),  # visits to the parent in which this action was legal
        ("half_wins", np.int32),  # for the player who took the action: 2 a win, 1 a draw
        ("action", np.int16),
        ("player", np.int8),
    ],
    align=True,
)


class IsmctsBot(CheckedAgent):
    """Searches for a fixed number of iterations. Its move depends on the observation and the seed alone."""

    def __init__(self, seed: int = 0, iterations: int | str = DEFAULT_ITERATIONS) -> None:
        self.iterations, self._seed = _parse_iterations(str(iterations)), _scrambled(seed)

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        # One compiled call for each game, so that Ctrl-C is heard between them.
        seeds = [self._seed] * len(masks) if keys is None else map(_scrambled, keys[:, 0])
        games = zip(observations, masks, seeds, strict=True)
        return np.array([_search(seen, mask, self.iterations, seed) for seen, mask, seed in games], np.int64)


def _scrambled(seed: int) -> Key:
    return seeded_generator(seed).integers(1 << 64, dtype=np.uint64)


def _parse_iterations(text: str) -> int:
    """The count in `ismcts:5000`."""
    if not (text.isdecimal() and len(text) < 20 and 1 <= int(text) <= MAX_ITERATIONS):
        raise SchottenError(f"ismcts takes 1 to {MAX_ITERATIONS} iterations, not {shown(text)}. Try 'ismcts:5000'.")
    return int(text)


@compiled
def _search(observation: Bytes, mask: Bytes, iterations: int, seed: Key) -> int:
    states = np.zeros(2, STATE)
    visible, world = states[0], states[1]
    read_observation(observation, visible)
    end_with_this_round(visible)
    for number in observation:
        seed = fold_in(seed, number + 0)
    determinize(visible, seed)

    moves = np.empty(MAX_MOVES, np.int64)
    choices = _list_allowed(visible, mask, moves)
    if choices == 1:
        return moves[0]
    for action in moves[:choices]:
        states[1] = visible
        apply(world, action)
        if world.winner == ME:
            return action

    tree = np.zeros(iterations + 1, _NODE)
    untried = np.zeros(TACTIC_ACTIONS, np.int8)
    for iteration in range(1, iterations + 1):
        key = fold_in(seed, iteration)
        states[1] = visible
        determinize(world, key)
        leaf = _descend(tree, iteration, world, mask, moves, untried, fold_in(key, 0))
        _play_out(world, moves, fold_in(key, 1))
        _back_up(tree, leaf, world)
    return _most_visited(tree)


@kernel
def _list_allowed(state: State, mask: Bytes, moves: Integers) -> int:
    """As `list_moves`, without those that a caller has struck from the mask."""
    allowed = 0
    for index in range(list_moves(state, moves) if mover(state) == ME else 0):
        if mask[moves[index]]:
            moves[allowed] = moves[index]
            allowed += 1
    return allowed


@kernel
def _descend(tree: States, spare: int, world: State, mask: Bytes, moves: Integers, untried: Bytes, key: Key) -> int:
    """Play `world` down the tree, until it ends or an untried move becomes node `spare`. Returns the last node."""
    node = _ROOT
    while world.phase != OVER and node != spare:
        choices = _list_allowed(world, mask, moves) if node == _ROOT else list_moves(world, moves)
        for index in range(choices):
            untried[moves[index]] = 1
        child = _most_promising(tree, node, untried)
        fresh = 0
        for index in range(choices):
            if untried[moves[index]]:
                untried[moves[index]] = 0
                moves[fresh] = moves[index]
                fresh += 1
        if fresh:
            child = spare
            _add_child(tree, node, child, moves[randint(key, 0, fresh)], mover(world))
        node = child
        apply(world, tree[node].action + 0)
    return node


@kernel
def _most_promising(tree: States, parent: int, untried: Bytes) -> int:
    """The legal child with the highest upper confidence bound. Strikes each child from `untried`."""
    best, best_bound = _ROOT, -1.0
    index = tree[parent].first_child + 0
    while index != _ROOT:
        child = tree[index]
        if untried[child.action]:
            untried[child.action] = 0
            child.availability += 1
            exploration = math.sqrt(math.log(child.availability) / child.visits)
            bound = child.half_wins / (2 * child.visits) + EXPLORATION_WEIGHT * exploration
            if bound > best_bound:
                best, best_bound = index, bound
        index = child.next_sibling + 0
    return best


@kernel
def _add_child(tree: States, parent: int, index: int, action: int, player: int) -> None:
    child = tree[index]
    child.parent, child.action, child.player, child.availability = parent, action, player, 1
    child.next_sibling = tree[parent].first_child
    tree[parent].first_child = index


@kernel
def _play_out(world: State, moves: Integers, key: Key) -> None:
    step = 0
    while world.phase != OVER:
        apply(world, moves[randint(key, step, list_moves(world, moves))])
        step += 1


@kernel
def _back_up(tree: States, index: int, finished: State) -> None:
    while index != _ROOT:
        node = tree[index]
        node.visits += 1
        node.half_wins += 1 + reward(finished, node.player + 0)
        index = node.parent + 0


@kernel
def _most_visited(tree: States) -> int:
    best = index = tree[_ROOT].first_child + 0
    while index != _ROOT:
        if (tree[index].visits, tree[index].half_wins) > (tree[best].visits, tree[best].half_wins):
            best = index
        index = tree[index].next_sibling + 0
    return tree[best].action + 0
