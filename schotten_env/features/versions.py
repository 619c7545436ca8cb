"""Every version of the features. A released one never changes: a new one is added beside it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from schotten_env.engine.layout import BASE_SIZE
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
            np.zeros((games, self.game.width(tactics)), np.float32),
            np.zeros((games, STONES, self.stones.width(tactics)), np.float32),
            np.zeros((len(actions), self.moves.width(tactics)), np.float32),
            np.zeros((len(actions), 2), np.int64),
        )
        self.fill(observations, counts, actions, *features)
        return features


FEATURE_SETS = {
    1: FeatureSet(columns.GAME_COLUMNS, columns.STONE_COLUMNS, columns.MOVE_COLUMNS, filling.CARD_GROUPS, filling.fill),
}
