"""What a tape holds: matrices, and the steps that fill them."""

from typing import NamedTuple

import numpy as np

MOVES = 0  # in place of a number of tokens: the matrix has a row for each move
ONES = 0  # the matrix that a bias is multiplied by. Its stride is 0, so it has any number of rows.

(
    LOAD,  # target = arrays[argument]
    STORE,  # arrays[argument] = target
    CLEAR,  # target = 0
    MULTIPLY,  # target += source @ the weights that start at `argument`
    ADD,  # target[target_token] += scale * source[source_token]
    GATHER,  # each move in target += the token in source that its link number `argument` leads to
    SCATTER_MAX,  # each token in target = max(itself, the moves in source whose link number `argument` leads to it)
    RELU,  # target = max(target, 0)
) = range(8)


class Matrix(NamedTuple):
    """A row for each game within each token. Rows are `stride` apart, and zeros follow the `width` in use."""

    tokens: int
    width: int
    stride: int
    is_input: bool


class Step(NamedTuple):
    operation: int
    target: int = 0
    source: int = 0
    argument: int = 0
    transposed: int = 0  # where the same weights start, as the backward pass needs them
    target_token: int = 0
    source_token: int = 0
    scale: float = 1.0


# The same fields as records, which compiled code can read from an array.
MATRIX, STEP = (np.dtype(list(kind.__annotations__.items()), align=True) for kind in (Matrix, Step))
