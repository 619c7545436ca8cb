"""The inner loops of `scatter`, written as SIMD instructions on `LANES` numbers at a time.

A row is too short for the compiler's own vectoriser, and Numba has no bfloat16. An array of int16 stands for one.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 16

_FLOATS, _WORDS, _HALVES = (ir.VectorType(lane, LANES) for lane in (ir.FloatType(), ir.IntType(32), ir.IntType(16)))
_ZEROS = ir.Constant(_FLOATS, [0.0] * LANES)


class _Lanes:
    """`LANES` numbers in a row of a matrix, read and written as float32. A row that is not there reads as zeros."""

    def __init__(self, build: Any, matrix: Any, row: Any, column: Any) -> None:
        self._builder, self._halved = build, matrix.data.type.pointee == ir.IntType(16)
        rows, width = _parts(build, matrix.shape, 2)
        nowhere = cgutils.alloca_once(build, _HALVES if self._halved else _FLOATS, zfill=True)
        inside = build.bitcast(build.gep(matrix.data, [build.add(build.mul(row, width), column)]), nowhere.type)
        self._address = build.select(build.icmp_unsigned("<", row, rows), inside, nowhere)

    def read(self) -> Any:
        build, stored = self._builder, self._builder.load(self._address, align=2)
        return build.bitcast(build.shl(build.zext(stored, _WORDS), _each(16)), _FLOATS) if self._halved else stored

    def write(self, numbers: Any) -> None:
        build = self._builder
        if self._halved:
            rounded = build.add(build.bitcast(numbers, _WORDS), _each(0x8000))
            numbers = build.trunc(build.lshr(rounded, _each(16)), _HALVES)
        build.store(numbers, self._address, align=2)


def _each(number: int) -> Any:
    return ir.Constant(_WORDS, [number] * LANES)


def _on_lanes(body: Callable[..., None]) -> Any:
    """Let compiled code call `body(builder, *lanes)` as `body(column, matrices, rows)`. Matrices are contiguous."""

    def typed(_typing: Any, column: Any, matrices: Any, rows: Any) -> Any:
        def generate(context: Any, build: Any, _signature: Any, args: Any) -> Any:
            places = zip(matrices, _parts(build, args[1], len(rows)), _parts(build, args[2], len(rows)), strict=True)
            arrays = [(context.make_array(kind)(context, build, matrix), row) for kind, matrix, row in places]
            body(build, *(_Lanes(build, matrix, row, args[0]) for matrix, row in arrays))
            return context.get_dummy_value()

        return types.void(column, matrices, rows), generate

    return intrinsic(typed)


def _parts(builder: Any, whole: Any, count: int) -> list[Any]:
    return [builder.extract_value(whole, index) for index in range(count)]


def _larger(build: Any, first: Any, second: Any) -> Any:
    return build.select(build.fcmp_ordered("<", first, second), second, first)


@_on_lanes
def raise_peak(build: Any, move: _Lanes, peak: _Lanes) -> None:
    peak.write(_larger(build, peak.read(), move.read()))


@_on_lanes
def take_if_peak(build: Any, move: _Lanes, peak: _Lanes, unspent: _Lanes, result: _Lanes) -> None:
    is_peak, gradient = build.fcmp_ordered("==", move.read(), peak.read()), unspent.read()
    result.write(build.select(is_peak, gradient, _ZEROS))
    unspent.write(build.select(is_peak, _ZEROS, gradient))


@_on_lanes
def add_rectified(build: Any, move: _Lanes, stone: _Lanes, card: _Lanes) -> None:
    move.write(_larger(build, build.fadd(build.fadd(move.read(), stone.read()), card.read()), _ZEROS))


@_on_lanes
def share_if_active(build: Any, move: _Lanes, gradient: _Lanes, result: _Lanes, stone: _Lanes, card: _Lanes) -> None:
    share = build.select(build.fcmp_ordered(">", move.read(), _ZEROS), gradient.read(), _ZEROS)
    result.write(share)
    for group in (stone, card):
        group.write(build.fadd(group.read(), share))
