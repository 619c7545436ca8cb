"""From a set to an array with an entry for each possible member, and back, in a few vector instructions.

A loop over the members mispredicts a branch for nearly every set. benchmarks/README.md has what each of these gains.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from schotten_env.engine.cards import CARDS
from schotten_env.engine.state import STONES

_BYTE, _INDEX = ir.IntType(8), ir.IntType(32)


def _vector(kind: Any, values: list[int]) -> Any:
    return ir.Constant(ir.VectorType(kind, len(values)), values)


def _spreader(length: int) -> Any:
    """Makes `spread(out, start, members)`, which sets `out[start + i]` to bit `i` for each `i` below `length`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        out, start, members = args
        word = builder.bitcast(members, ir.VectorType(_BYTE, 8))
        holders = builder.shuffle_vector(word, word, _vector(_INDEX, [member // 8 for member in range(length)]))
        bits = builder.and_(holders, _vector(_BYTE, [1 << member % 8 for member in range(length)]))
        flags = builder.zext(builder.icmp_unsigned("!=", bits, _vector(_BYTE, [0] * length)), bits.type)
        first = builder.gep(context.make_array(signature.args[0])(context, builder, out).data, [start])
        builder.store(flags, builder.bitcast(first, flags.type.as_pointer()), align=1)
        return context.get_dummy_value()

    def spread(_typing: Any, out: Any, start: Any, members: Any) -> Any:
        return types.void(types.int8[::1], types.int64, types.int64), generate

    return intrinsic(spread)


spread_cards = _spreader(CARDS)
spread_stones = _spreader(STONES)


def _find_above(_typing: Any, numbers: Any, start: Any, length: Any, least: Any) -> Any:
    """The set of each `i` below `length` with `numbers[start + i] > least`. There must be 64 numbers to read."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])
        kind, word = first.type.pointee, ir.IntType(64)
        numbers = builder.load(builder.bitcast(first, ir.VectorType(kind, 64).as_pointer()), align=1)
        least = builder.insert_element(numbers, builder.trunc(args[3], kind), _INDEX(0))
        above = builder.icmp_signed(">", numbers, builder.shuffle_vector(least, least, _vector(_INDEX, [0] * 64)))
        return builder.and_(builder.bitcast(above, word), builder.not_(builder.shl(word(-1), args[2])))

    return types.int64(numbers, types.int64, types.int64, types.int64), generate


find_above: Any = intrinsic(_find_above)
