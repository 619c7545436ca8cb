"""Sets of cards, stones or values, each held in one signed 64-bit word."""

from collections.abc import Callable, Iterable
from typing import Any, cast

from numba import types
from numba.extending import intrinsic

from schotten_env.compiling import kernel


def _instruction(definition: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    """Make a function of one word that compiles to a single machine instruction."""
    return cast(Callable[[int], int], intrinsic(definition))


@_instruction
def count(_typing: Any, members: Any) -> Any:
    """The size of a set."""
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@_instruction
def lowest(_typing: Any, members: Any) -> Any:
    """The smallest member of a set, or 64 if it is empty."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@_instruction
def highest(_typing: Any, members: Any) -> Any:
    """The largest member of a set, or -1 if it is empty."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        zeros = builder.ctlz(args[0], context.get_constant(types.boolean, False))
        return builder.sub(context.get_constant(types.int64, 63), zeros)

    return types.int64(types.int64), generate


@kernel
def has(members: int, member: int) -> bool:
    return (members >> member) & 1 != 0


@kernel
def pop_lowest(members: int) -> tuple[int, int]:
    """The smallest member, and the set without it."""
    member = lowest(members)
    return member, members ^ (1 << member)


def set_of(members: Iterable[int]) -> int:
    """For Python code: the word that holds these members. Member 63 is the sign."""
    word = sum(1 << member for member in set(members))
    return word - (1 << 64) if word >> 63 else word


def members_of(word: int) -> list[int]:
    """For Python code: the members of a word, smallest first."""
    word = int(word) % (1 << 64)
    members = []
    while word:
        members.append((word & -word).bit_length() - 1)
        word &= word - 1
    return members
