"""One depth-first walk of a game's tree, which lists its information states, their actions and the payoffs.

It keeps its own stack, so that it can return to Python for more room, to show progress, and to hear Ctrl-C.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schotten_env.compiling import compiled_kernel, kernel
from schotten_env.engine.actions import FIRST_RETURN, RETURNING, split
from schotten_env.engine.cards import JOKERS, deck_of, face, faces
from schotten_env.engine.legality import MAX_MOVES
from schotten_env.engine.rng import Key, fold_in
from schotten_env.engine.state import OVER, State, States, mover
from schotten_env.engine.turns import reward
from training.exact.histories import HISTORY, MAX_DEPTH, extend, list_choices

# A sequence is an action in an information state. Sequences 0 and 1 are the two players' empty ones.
INFOSTATE = np.dtype(
    [
        ("key", np.uint64),  # a hash of all that the player has seen and done
        ("path", np.int64),  # where the choices that lead to one of its histories start, in `Walk.paths`
        ("parent", np.int32),  # the player's last sequence
        ("first", np.int32),  # its own first sequence
        ("actions", np.int16),
        ("path_length", np.int16),
        ("depth", np.int16),  # the player's decisions before it
        ("player", np.int16),
    ]
)
PAYOFF = np.dtype([("sequences", np.int32, 2), ("value", np.float64)])  # player 0's result, times the deal's chance

_FRAME = np.dtype(
    [
        ("keys", np.uint64, 2),
        ("sequences", np.int64, 2),
        ("first", np.int64),
        ("listed", np.int64),
        ("tried", np.int64),
        ("choices", np.int64, MAX_MOVES),
    ]
)
_COUNTS = np.dtype([(name, np.int64) for name in ("depth", "histories", "infostates", "actions", "paths", "payoffs")])
_LISTS = {"infostates": INFOSTATE, "actions": np.int16, "paths": np.int16, "payoffs": PAYOFF}
_FIRST_ROOM = 1 << 14
_STRETCH = 1 << 20  # histories between two returns to Python
_UNLISTED = _FREE = -1


class Walk:
    """Iterating over it gives the histories seen so far. After that, the four lists are whole."""

    infostates: States  # each after its parent
    actions: NDArray[np.int16]  # by sequence
    paths: NDArray[np.int16]
    payoffs: States  # of the endings that are no draw

    def __init__(self, root: States) -> None:
        self._root = root

    def __iter__(self) -> Iterator[int]:
        histories, frames, counts = np.zeros(MAX_DEPTH, HISTORY), np.zeros(MAX_DEPTH, _FRAME), np.zeros(1, _COUNTS)
        histories[0], counts["actions"] = self._root[0], 2
        frames["keys"][0], frames["sequences"][0], frames["listed"][0] = (0, 1), (0, 1), _UNLISTED
        lists = {name: np.zeros(_FIRST_ROOM, kind) for name, kind in _LISTS.items()}
        table = np.empty(0, np.int32)
        while counts["depth"][0] >= 0:
            for name, items in lists.items():
                if counts[name][0] + MAX_MOVES > len(items):
                    items.resize(2 * len(items), refcheck=False)
            if len(table) < 2 * len(lists["infostates"]):
                table = np.full(2 * len(lists["infostates"]), _FREE, np.int32)
                _fill_table(table, lists["infostates"][: counts["infostates"][0]])
            _walk_on(histories, frames, counts, table, *lists.values())
            yield int(counts["histories"][0])
        for name, items in lists.items():
            items.resize(counts[name][0], refcheck=False)
        vars(self).update(lists)


@compiled_kernel
def _walk_on(
    histories: States,
    frames: States,
    all_counts: States,
    table: Any,
    infostates: States,
    actions: Any,
    paths: Any,
    payoffs: States,
) -> None:
    counts = all_counts[0]
    for _ in range(_STRETCH):
        room = min(len(infostates) - counts.infostates, len(actions) - counts.actions)
        if counts.depth < 0 or min(room, len(paths) - counts.paths, len(payoffs) - counts.payoffs) < MAX_MOVES:
            return
        history, frame = histories[counts.depth], frames[counts.depth]
        if frame.listed == _UNLISTED:
            counts.histories += 1
            frame.listed, frame.tried = list_choices(history, frame.choices), 0
            if history.state.phase == OVER:
                _note_payoff(history, frame, payoffs[counts.payoffs])
                counts.payoffs += reward(history.state, 0) != 0
            elif not history.stand_ins:
                _note_decision(history.state, frames, counts, table, infostates, actions, paths)
        if frame.tried == frame.listed:
            counts.depth -= 1
        else:
            counts.depth += 1
            histories[counts.depth] = history
            _follow(history, frame, frames[counts.depth])
            extend(histories[counts.depth], frame.choices[frame.tried])
            frame.tried += 1


@kernel
def _follow(history: State, frame: State, child: State) -> None:
    """What each player knows, and has done, once the frame's next choice is made."""
    child.listed, action = _UNLISTED, frame.choices[frame.tried]
    kind, card, _ = split(action)
    for player in range(2):
        child.keys[player], child.sequences[player] = frame.keys[player], frame.sequences[player]
        if history.stand_ins:
            continue
        is_own = player == mover(history.state)
        seen = FIRST_RETURN + deck_of(card) if kind == RETURNING and not is_own else action
        child.keys[player] = fold_in(frame.keys[player], seen)
        if is_own:
            child.sequences[player] = frame.first + frame.tried


@kernel
def _note_payoff(history: State, frame: State, payoff: State) -> None:
    payoff.sequences[0], payoff.sequences[1] = frame.sequences[0], frame.sequences[1]
    payoff.value = history.chance * reward(history.state, 0)


@kernel
def _note_decision(
    state: State, frames: States, counts: State, table: Any, infostates: States, actions: Any, paths: Any
) -> None:
    frame, player = frames[counts.depth], mover(state)
    for seat in range(2):
        frame.keys[seat] = _with_own_cards(frame.keys[seat], state, seat)
    slot = _slot(table, infostates, frame.keys[player])
    if table[slot] == _FREE:
        table[slot], new = counts.infostates, infostates[counts.infostates]
        new.key, new.player, new.parent = frame.keys[player], player, frame.sequences[player]
        new.first, new.actions, new.path, new.path_length = counts.actions, frame.listed, counts.paths, counts.depth
        for index in range(frame.listed):
            actions[counts.actions + index] = frame.choices[index]
        for depth in range(counts.depth):
            paths[counts.paths + depth] = frames[depth].choices[frames[depth].tried - 1]
            new.depth += frames[depth].sequences[player] != frames[depth + 1].sequences[player]
        counts.infostates += 1
        counts.actions += frame.listed
        counts.paths += counts.depth
    frame.first = infostates[table[slot]].first


@kernel
def _with_own_cards(key: Key, state: State, player: int) -> Key:
    hand = state.hands[player]
    key = fold_in(key, hand if hand & JOKERS == JOKERS else faces(hand))
    for deck in range(2):
        for place in range(state.buried[player, deck]):
            key = fold_in(key, face(state.decks[deck, place] + 0))
    return key


@kernel
def _slot(table: Any, infostates: States, key: Key) -> int:
    """Where the hash table has this key's information state, or has room for it."""
    slot: Any = np.int64(key) & (len(table) - 1)
    while table[slot] != _FREE and infostates[table[slot]].key != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@compiled_kernel
def _fill_table(table: Any, infostates: States) -> None:
    for index in range(len(infostates)):
        table[_slot(table, infostates, infostates[index].key)] = index
