"""The tape's inner loops, written as SIMD instructions on `LANES` numbers at a time.

Rows are too short for the compiler's own vectoriser. Each function takes flat float32 arrays and offsets into them.
"""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16  # every length is a multiple of this

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)
_INDEX = cgutils.intp_t


def _first_number(context: Any, build: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, build, array).data


class _Lanes:
    """`LANES` numbers in memory."""

    def __init__(self, build: Any, first: Any, offset: Any) -> None:
        self._build, self._address = build, build.bitcast(build.gep(first, [offset]), _FLOATS.as_pointer())

    def read(self) -> Any:
        return self._build.load(self._address, align=4)

    def write(self, numbers: Any) -> None:
        self._build.store(numbers, self._address, align=4)


def _repeated(build: Any, number: Any) -> Any:
    lanes = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
    return build.shuffle_vector(build.insert_element(_ZEROS, number, _INDEX(0)), _ZEROS, lanes)


def _multiply_add(build: Any, *vectors: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * 3)
    return build.call(cgutils.get_or_insert_function(build.module, kind, f"llvm.fmuladd.v{LANES}f32"), vectors)


def _elementwise(body: Callable[..., None]) -> Any:
    """Let compiled code call `body(builder, scale, *lanes)` as `body(memory, offsets, length, scale)`."""

    def typed(_typing: Any, memory: Any, offsets: Any, length: Any, scale: Any) -> Any:
        def generate(context: Any, build: Any, _signature: Any, args: Any) -> Any:
            first, starts = _first_number(context, build, memory, args[0]), cgutils.unpack_tuple(build, args[1])
            with cgutils.for_range_slice(build, _INDEX(0), args[2], _INDEX(LANES)) as (index, _):
                body(build, _repeated(build, args[3]), *(_Lanes(build, first, build.add(at, index)) for at in starts))
            return context.get_dummy_value()

        return types.void(memory, types.UniTuple(types.intp, len(offsets)), types.intp, types.float32), generate

    return intrinsic(typed)


@_elementwise
def fill(build: Any, value: Any, target: _Lanes) -> None:
    target.write(value)


@_elementwise
def add(build: Any, scale: Any, target: _Lanes, source: _Lanes) -> None:
    target.write(_multiply_add(build, scale, source.read(), target.read()))


@_elementwise
def raise_to(build: Any, _scale: Any, target: _Lanes, source: _Lanes) -> None:
    """`max(target, source)`. A NaN in the target stays."""
    old, new = target.read(), source.read()
    target.write(build.select(build.fcmp_ordered("<", old, new), new, old))


@_elementwise
def keep_if_above(build: Any, least: Any, target: _Lanes, condition: _Lanes) -> None:
    """Zeros where the condition is not above `least`. A NaN counts as above."""
    target.write(build.select(build.fcmp_unordered(">", condition.read(), least), target.read(), _ZEROS))


@_elementwise
def move_if_equal(build: Any, _scale: Any, target: _Lanes, source: _Lanes, first: _Lanes, second: _Lanes) -> None:
    """Where the two are equal, add the source to the target and leave zeros in its place."""
    equal, amount = build.fcmp_ordered("==", first.read(), second.read()), source.read()
    target.write(build.fadd(target.read(), build.select(equal, amount, _ZEROS)))
    source.write(build.select(equal, _ZEROS, amount))


def _multiply(_typing: Any, target: Any, left: Any, right: Any, sizes: Any) -> Any:
    """`target += left @ right`, for `sizes = (rows, inner, columns)`.

    Each matrix is `(array, offset)`, and `left` also has a stride for its rows and one for its columns. It is cut into
    tiles whose sums stay in registers. Each sum is taken in the same order whatever the tiles are.
    """

    def generate(context: Any, build: Any, signature: Any, args: Any) -> Any:
        matrices = [cgutils.unpack_tuple(build, matrix) for matrix in args[:3]]
        firsts = [
            build.gep(_first_number(context, build, kind[0], matrix[0]), [matrix[1]])
            for kind, matrix in zip(signature.args, matrices, strict=False)
        ]
        rows, inner, columns = cgutils.unpack_tuple(build, args[3])
        has_32_wide_registers = "+avx512f" in context.codegen().magic_tuple()[2]
        heights, widths = ((8, 1), (3 * LANES, 2 * LANES, LANES)) if has_32_wide_registers else ((4, 1), (LANES,))
        for column, width in _cut(build, columns, widths):
            for row, height in _cut(build, rows, heights):
                tile_rows = [build.add(row, _INDEX(down)) for down in range(height)]
                tile_columns = [build.add(column, _INDEX(across)) for across in range(0, width, LANES)]
                _multiply_tile(build, firsts, matrices[1][2:], inner, columns, tile_rows, tile_columns)
        return context.get_dummy_value()

    array, index = target[0], types.intp
    plain, strided = types.Tuple([array, index]), types.Tuple([array, index, index, index])
    return types.void(plain, strided, plain, types.UniTuple(index, 3)), generate


multiply: Any = intrinsic(_multiply)


def _cut(build: Any, length: Any, sizes: tuple[int, ...]) -> Iterator[tuple[Any, int]]:
    """A loop for each size, over as many tiles of that size as are left. Gives each tile's start, and the size."""
    start = _INDEX(0)
    for size in sizes:
        stop = build.sub(length, build.urem(build.sub(length, start), _INDEX(size)))
        with cgutils.for_range_slice(build, start, stop, _INDEX(size)) as (index, _):
            yield index, size
        start = stop


def _multiply_tile(
    build: Any, firsts: list[Any], strides: list[Any], inner: Any, width: Any, rows: list[Any], columns: list[Any]
) -> None:
    target, left, right = firsts
    places = [[_Lanes(build, target, build.add(build.mul(row, width), at)) for at in columns] for row in rows]
    sums = [[cgutils.alloca_once_value(build, place.read()) for place in line] for line in places]
    with cgutils.for_range(build, inner) as loop:
        factors = [_Lanes(build, right, build.add(build.mul(loop.index, width), at)).read() for at in columns]
        for row, line in zip(rows, sums, strict=True):
            offset = build.add(build.mul(row, strides[0]), build.mul(loop.index, strides[1]))
            number = _repeated(build, build.load(build.gep(left, [offset])))
            for factor, total in zip(factors, line, strict=True):
                build.store(_multiply_add(build, number, factor, build.load(total)), total)
    for place, total in zip(chain(*places), chain(*sums), strict=True):
        place.write(build.load(total))
