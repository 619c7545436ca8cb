"""An array on the stack. A single game's calls are so short that allocating one is a large part of their time."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from schotten_env.engine.legality import MAX_MOVES


def _move_list(_typing: Any) -> Any:
    """Room for `list_moves`, until the calling function returns."""

    def generate(context: Any, builder: Any, signature: Any, _args: Any) -> Any:
        array, size = context.make_array(signature.return_type)(context, builder), context.get_constant(types.intp, 8)
        data = cgutils.alloca_once(builder, context.get_data_type(types.int64), size=MAX_MOVES)
        shape = [context.get_constant(types.intp, MAX_MOVES)]
        context.populate_array(array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return types.int64[::1](), generate


move_list: Any = intrinsic(_move_list)
