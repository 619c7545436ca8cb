"""Arrays on the stack. Allocating one is a large part of a single game's short calls, and a GPU's thread cannot."""

import math
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from schotten_env.engine.legality import MAX_MOVES


def on_stack(dtype: Any, *shape: int) -> Any:
    """Makes a function for compiled code. It gives such an array, not cleared, which lasts until its caller returns."""
    kind, size = numba.from_dtype(np.dtype(dtype)), np.dtype(dtype).itemsize
    strides = np.empty(shape, dtype).strides

    def generate(context: Any, builder: Any, signature: Any, _args: Any) -> Any:
        array = context.make_array(signature.return_type)(context, builder)
        words = cgutils.alloca_once(builder, context.get_data_type(types.int64), size=-(-math.prod(shape) * size // 8))
        data = builder.bitcast(words, array.data.type)
        context.populate_array(
            array,
            data=data,
            shape=[*map(cgutils.intp_t, shape)],
            strides=[*map(cgutils.intp_t, strides)],
            itemsize=size,
            meminfo=None,
        )
        return array._getvalue()

    def allocate(_typing: Any) -> Any:
        return types.Array(kind, len(shape), "C")(), generate

    return intrinsic(allocate)


move_list = on_stack(np.int64, MAX_MOVES)  # room for `list_moves`
