"""The feature view: version 1 of the features as one flat array, with a row for each action. It is frozen.

`lifted` has, for each game, the number of the card that a ruse's first step chose, or `NONE`.
"""

import math
from typing import NamedTuple

import numpy as np

from schotten_env.compiling import compiled
from schotten_env.core.observations import Observation, list_masked
from schotten_env.engine.layout import BASE_SIZE
from schotten_env.engine.state import STONES
from schotten_env.errors import SchottenError
from schotten_env.features.columns import GAME_COLUMNS, MOVE, MOVE_COLUMNS, STONE_COLUMNS
from schotten_env.features.numbering import BASE_NUMBERS, NONE, TACTIC_NUMBERS, number_moves
from schotten_env.features.table import Column
from schotten_env.features.versions import FEATURE_SETS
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


class Moves(NamedTuple):
    """A batch's features with a row for each legal move, before they are laid out by number."""

    game: Floats  # [games, width], without `card_lifted`
    stones: Floats  # [games, stones, width]
    rows: Floats  # [moves, width]
    counts: Integers  # [games]
    numbers: Integers  # [moves, 2]
    tactics: bool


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


def describe_moves(observations: Bytes, masks: Bytes) -> Moves:
    counts, _, actions = list_masked(masks)
    game, stones, moves, links = FEATURE_SETS[1].compute(observations, counts, actions)
    rows = np.ones((len(actions), _LINKS + moves.shape[1]), np.float32)
    rows[:, 1:_LINKS], rows[:, _LINKS:] = (links + np.array([1, 0])) / LINK_SCALE, moves
    numbers = _checked_numbers(observations, counts, actions)
    return Moves(game, stones, rows, counts, numbers, observations.shape[1] > BASE_SIZE)


def feature_view(observations: Bytes, masks: Bytes, lifted: Integers) -> Observation:
    """Stacked observations and masks of the card view, in the feature view."""
    return laid_out(describe_moves(observations, masks), lifted)


def laid_out(moves: Moves, lifted: Integers) -> Observation:
    games, tactics = len(moves.counts), moves.tactics
    layout, (size, actions) = LAYOUTS[tactics], view_sizes(tactics)
    observation, mask = np.zeros((games, size), np.float32), np.zeros((games, actions), np.int8)
    observation[:, : moves.game.shape[1]] = moves.game
    observation[:, layout["stones"].slice] = moves.stones.reshape(games, STONES * moves.stones.shape[2])
    if tactics:
        observation[:, layout["game"].slice.stop - 1] = (lifted != NONE) & (moves.counts > 0)
    _lay_out(moves.rows, moves.counts, moves.numbers, lifted, observation, mask)
    return {"observation": observation, "action_mask": mask}


def engine_actions(observations: Bytes, masks: Bytes, lifted: Integers, chosen: Integers) -> tuple[Integers, Integers]:
    """For a number in each game: the card view's action, and the card that it lifts. An illegal one has neither."""
    counts, games, actions = list_masked(masks)
    first, second = _checked_numbers(observations, counts, actions).T
    holding, wanted = lifted[games], chosen[games]
    lifts = (holding == NONE) & (second != NONE)
    matches = np.where(holding == NONE, first == wanted, (first == holding) & (second == wanted))
    made, now_lifted = np.full((2, len(masks)), NONE)
    made[games[matches & ~lifts]] = actions[matches & ~lifts]
    now_lifted[games[matches & lifts]] = first[matches & lifts]
    return made, now_lifted


def view_steps(observations: Bytes, actions: Integers) -> tuple[Integers, Integers, Integers]:
    """The steps that make a legal action in each game, one or two: each step's game, its `lifted` and its number."""
    numbers = _checked_numbers(observations, np.ones(len(actions), np.int64), actions)
    games, is_second = np.nonzero(numbers != NONE)
    return games, np.where(is_second, numbers[games, 0], NONE), numbers[games, is_second]


def _checked_numbers(observations: Bytes, counts: Integers, actions: Integers) -> Integers:
    numbers = number_moves(observations, counts, actions)
    if len(numbers) and numbers[:, 0].min() == NONE:
        raise hand_too_large()
    return numbers


def hand_too_large() -> SchottenError:
    return SchottenError("The feature view has no numbers for a hand that is larger than a full one. Use view='cards'.")


@compiled
def _lay_out(rows: Floats, counts: Integers, numbers: Integers, lifted: Integers, out: Floats, masks: Bytes) -> None:
    """A card that is yet to be lifted gets the row of its most promising move."""
    width, gain, stop = rows.shape[1], _LINKS + MOVE.round_gain, 0
    for game in range(len(counts)):
        start, stop = stop, stop + counts[game]
        for move in range(start, stop):
            if lifted[game] == NONE or lifted[game] == numbers[move, 0]:
                number = numbers[move, 0 if lifted[game] == NONE else 1]
                at = out.shape[1] - (masks.shape[1] - number) * width
                if not masks[game, number] or rows[move, gain] > out[game, at + gain]:
                    masks[game, number] = 1
                    for column in range(width):
                        out[game, at + column] = rows[move, column]
