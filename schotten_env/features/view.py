"""The feature view: version 1 of the features as one flat array, with a row for each action. It is frozen.

`lifted` has, for each game, the number of the card that a ruse's first step chose, or `NONE`.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from schotten_env.compiling import compiled_kernel, kernel
from schotten_env.core.observations import Observation
from schotten_env.engine.calls import clear
from schotten_env.engine.layout import BASE_SIZE
from schotten_env.engine.legality import MAX_MOVES
from schotten_env.engine.state import STONES, State
from schotten_env.errors import SchottenError
from schotten_env.features.columns import GAME_COLUMNS, MOVE, MOVE_COLUMNS, STONE_COLUMNS
from schotten_env.features.filling import NOTES, describe_moves, describe_position
from schotten_env.features.numbering import BASE_NUMBERS, NONE, TACTIC_NUMBERS, list_allowed, number_moves, numbers_of
from schotten_env.features.table import Column
from schotten_env.odds.workspace import Scratch, own_scratch
from schotten_env.threads import GAMES_FOR_A_THREAD, in_parts
from schotten_env.type_aliases import Bytes, Floats, Integers

LIMIT = 32.0  # no feature is larger, even in a puzzle; in play nearly all lie between -3 and 3
LINK_SCALE = 8

LIFTED_COLUMN = Column("card_lifted", "A ruse's card has been chosen, and this step asks where it goes.")
LINK_COLUMNS = (
    Column("legal", "The action is legal: the mask again, for a network that gets only this array."),
    Column("stone", f"The number of its stone from 1, / {LINK_SCALE}; 0 if it has none."),
    Column("card_group", f"A number that the moves of one card share, / {LINK_SCALE}."),
)
_LINKS = len(LINK_COLUMNS)


class FeaturePart(NamedTuple):
    """Where a part lies: `array[part.slice].reshape(part.shape)`. `columns` names its last axis."""

    slice: slice
    shape: tuple[int, ...]
    columns: tuple[str, ...]
    meanings: tuple[str, ...]


def _layout(tactics: bool) -> dict[str, FeaturePart]:
    tables = {
        "game": ((), [*GAME_COLUMNS.columns(tactics), *[LIFTED_COLUMN] * tactics]),
        "stones": ((STONES,), STONE_COLUMNS.columns(tactics)),
        "moves": ((TACTIC_NUMBERS if tactics else BASE_NUMBERS,), [*LINK_COLUMNS, *MOVE_COLUMNS.columns(tactics)]),
    }
    layout, start = {}, 0
    for name, (rows, columns) in tables.items():
        shape, (names, meanings) = (*rows, len(columns)), zip(*columns, strict=True)
        layout[name] = FeaturePart(slice(start, start := start + math.prod(shape)), shape, names, meanings)
    return layout


LAYOUTS = (_layout(False), _layout(True))


def view_sizes(tactics: bool) -> tuple[int, int]:
    """The lengths of the observation array and of the mask."""
    return LAYOUTS[tactics]["moves"].slice.stop, LAYOUTS[tactics]["moves"].shape[0]


def feature_view(observations: Bytes, masks: Bytes, lifted: Integers) -> Observation:
    """Stacked observations and masks of the card view, in the feature view."""
    return features_in_parts(lambda rows: (observations[rows], masks[rows]), lifted, observations.shape[1] > BASE_SIZE)


def features_in_parts(cards: Callable[[slice], Iterable[Bytes]], lifted: Integers, tactics: bool) -> Observation:
    """As `feature_view`, where `cards(rows)` gives the observations and masks of a slice of the games."""
    (size, numbers), layout = view_sizes(tactics), LAYOUTS[tactics]
    out, allowed = np.empty((len(lifted), size), np.float32), np.empty((len(lifted), numbers), np.int8)

    def fill_part(rows: slice) -> bool:
        tables = (
            np.empty(layout["stones"].shape, np.float32),
            np.empty((MAX_MOVES, layout["moves"].shape[1] - _LINKS), np.float32),
            np.empty((MAX_MOVES, 2), np.int64),
            np.empty(MAX_MOVES, np.int64),
        )
        observations, masks = cards(rows)
        notes = np.empty(1, NOTES)
        return _fill(observations, masks, lifted[rows], out[rows], allowed[rows], tables, own_scratch(), notes)

    if not all(in_parts(fill_part, len(lifted), GAMES_FOR_A_THREAD)):
        raise hand_too_large()
    return {"observation": out, "action_mask": allowed}


def view_steps(observations: Bytes, actions: Integers) -> tuple[Integers, Integers, Integers]:
    """The steps that make a legal action in each game, one or two: each step's game, its `lifted` and its number."""
    numbers = checked_numbers(observations, np.ones(len(actions), np.int64), actions)
    games, is_second = np.nonzero(numbers != NONE)
    return games, np.where(is_second, numbers[games, 0], NONE), numbers[games, is_second]


def second_steps(
    observations: Bytes, masks: Bytes, game_of_move: Integers, numbers: Integers
) -> tuple[Integers, Observation, Integers]:
    """The moves that take two steps, the view after each different first step, and each such move's row in that."""
    moves = np.flatnonzero(numbers[:, 1] != NONE)
    lifts, rows = np.unique(np.column_stack([game_of_move, numbers[:, 0]])[moves], axis=0, return_inverse=True)
    return moves, feature_view(observations[lifts[:, 0]], masks[lifts[:, 0]], lifts[:, 1].copy()), rows.ravel()


def checked_numbers(observations: Bytes, counts: Integers, actions: Integers) -> Integers:
    numbers = number_moves(observations, counts, actions)
    if len(numbers) and numbers[:, 0].min() == NONE:
        raise hand_too_large()
    return numbers


def hand_too_large() -> SchottenError:
    return SchottenError("The feature view has no numbers for a hand that is larger than a full one. Use view='cards'.")


@compiled_kernel
def _fill(
    observations: Bytes,
    masks: Bytes,
    lifted: Integers,
    out: Floats,
    allowed: Bytes,
    tables: tuple[Floats, Floats, Integers, Integers],
    scratch: Scratch,
    notebook: Any,
) -> bool:
    """Each game goes from its observation to its row while it is in the cache. Returns whether all have numbers."""
    notes = notebook[0]
    stones, moves, links, actions = tables
    workspace, tactics = (scratch[0][0], scratch[1][0], scratch[2], scratch[3][0]), observations.shape[1] > BASE_SIZE
    moves_at = out.shape[1] - allowed.shape[1] * (_LINKS + moves.shape[1])
    stones_at = moves_at - stones.size
    for game in range(len(masks)):
        row, count = out[game], list_allowed(masks[game], actions)
        describe_position(row[:stones_at], stones, observations[game], workspace, notes)
        describe_moves(moves, links, actions[:count], workspace, notes)
        if tactics:
            row[stones_at - 1] = lifted[game] != NONE and count > 0
        for stone in range(STONES):
            _copy(row[stones_at + stone * stones.shape[1] :], stones[stone])
        if not _lay_out(row[moves_at:], allowed[game], moves, links, actions[:count], workspace[0], lifted[game]):
            return False
    return True


@kernel
def _lay_out(
    out: Floats, mask: Bytes, moves: Floats, links: Integers, actions: Integers, state: State, lifted: int
) -> bool:
    """Put each move's row at its number. A card that is yet to be lifted gets the row of its most promising move."""
    clear(out)
    clear(mask)
    for move in range(len(actions)):
        first, second = numbers_of(state, actions[move])
        if first == NONE:
            return False
        if lifted in (NONE, first):
            number = first if lifted == NONE else second
            row = out[number * (_LINKS + moves.shape[1]) :]
            if not mask[number] or moves[move, MOVE.round_gain] > row[_LINKS + MOVE.round_gain]:
                mask[number] = row[0] = 1
                row[1], row[2] = (links[move, 0] + 1) / LINK_SCALE, links[move, 1] / LINK_SCALE
                _copy(row[_LINKS:], moves[move])
    return True


@kernel
def _copy(out: Floats, row: Floats) -> None:
    for column in range(len(row)):
        out[column] = row[column]
