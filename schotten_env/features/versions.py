"""Every version of the features. A released one never changes: a new one is added beside it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from schotten_env.engine.layout import AT, BASE_SIZE
from schotten_env.engine.state import STONES
from schotten_env.features import columns, filling
from schotten_env.features.table import Table
from schotten_env.type_aliases import Bytes, Floats, Integers


class Features(NamedTuple):
    game: Floats  # [games, width]
    stones: Floats  # [games, stones, width]
    moves: Floats  # [moves, width]
    links: Integers  # [moves, 2]: each move's stone, or -1, and its card group


class FeatureSet(NamedTuple):
    game: Table
    stones: Table
    moves: Table
    card_groups: tuple[int, int]  # in the base game and the tactic game
    fill: Callable[..., None]

    def compute(self, observations: Bytes, counts: Integers, actions: Integers) -> Features:
        """`actions` lists the legal moves, `counts` of them for each observation in turn."""
        games, tactics = len(observations), observations.shape[1] > BASE_SIZE
        features = Features(
            np.empty((games, self.game.width(tactics)), np.float32),
            np.empty((games, STONES, self.stones.width(tactics)), np.float32),
            np.empty((len(actions), self.moves.width(tactics)), np.float32),
            np.empty((len(actions), 2), np.int64),
        )
        self.fill(observations, counts, actions, *features)
        return features


def _fill_version_2(observations: Bytes, counts: Integers, actions: Integers, game: Floats, *others: Any) -> None:
    version_1 = game[:, 1:].copy()
    filling.fill(observations, counts, actions, version_1, *others)
    game[:, 0] = is_publisher_series(observations[:, AT.rounds], observations[:, AT.publisher_scoring])
    game[:, 1:] = version_1


def is_publisher_series(rounds: Any, publisher_scoring: Any) -> Any:
    return (rounds > 1) & publisher_scoring


_VERSION_1 = FeatureSet(
    columns.GAME_COLUMNS, columns.STONE_COLUMNS, columns.MOVE_COLUMNS, filling.CARD_GROUPS, filling.fill
)
# The one new column follows from the rules alone, so the feature view and the rules are enough for either version.
_GAME_COLUMNS_2 = Table(
    {"publisher_series": "The game is a series with the publisher's scoring.", **columns.GAME_COLUMNS.base},
    columns.GAME_COLUMNS.tactic,
)
FEATURE_SETS = {1: _VERSION_1, 2: _VERSION_1._replace(game=_GAME_COLUMNS_2, fill=_fill_version_2)}
