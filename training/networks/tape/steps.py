"""What a tape holds: matrices, and the steps that fill them."""

import numpy as np

MOVES = 0  # in place of a number of tokens: the matrix has a row for each move

# A matrix has a row for each game within each token. Its rows are `stride` apart, and zeros follow the `width` in use.
MATRIX = np.dtype([("tokens", np.int64), ("width", np.int64), ("stride", np.int64), ("is_input", np.int64)])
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

STEP = np.dtype(
    [
        ("operation", np.int64),
        ("target", np.int64),
        ("source", np.int64),
        ("argument", np.int64),
        ("transposed", np.int64),  # where the same weights start, as the backward pass needs them
        ("target_token", np.int64),
        ("source_token", np.int64),
        ("scale", np.float64),
    ]
)
