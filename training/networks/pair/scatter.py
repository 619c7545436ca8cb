"""Message passing between moves and the two groups that each belongs to: its stone's, and its card's.

On the CPU, PyTorch's scatter and gather would cost more than the network's matrices, so there each step is one compiled
loop. Elsewhere it is plain PyTorch. A link of -1 means no group. The width is a multiple of `LANES`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from schotten_env.compiling import compiled
from schotten_env.type_aliases import Integers
from training.networks.pair.simd import LANES, add_rectified, raise_peak, share_if_active, take_if_peak

Rows = NDArray[Any]  # of float32, or of int16 that stand for bfloat16


def scatter_max(moves: Tensor, links: Tensor, groups: int) -> Tensor:
    """[moves, width], none negative -> [groups, width]: the largest in each group, or 0 in an empty one."""
    return _ScatterMax.apply(moves, links, groups) if moves.is_cpu else plain_scatter_max(moves, links, groups)


def add_and_relu(moves: Tensor, stones: Tensor, cards: Tensor | None, links: Tensor) -> Tensor:
    """`relu(move + its stone + its card)`. `links` is [2, moves]. It may overwrite `moves`."""
    return (
        _AddAndRelu.apply(moves, stones, cards, links)
        if moves.is_cpu
        else plain_add_and_relu(moves, stones, cards, links)
    )


def plain_scatter_max(moves: Tensor, links: Tensor, groups: int) -> Tensor:
    index = (links + 1)[:, None].expand_as(moves)
    return moves.new_zeros(groups + 1, moves.shape[1]).scatter_reduce(0, index, moves, "amax")[1:]


def plain_add_and_relu(moves: Tensor, stones: Tensor, cards: Tensor | None, links: Tensor) -> Tensor:
    moves = moves + functional.pad(stones, (0, 0, 1, 0)).index_select(0, links[0] + 1)
    return (
        moves if cards is None else moves + functional.pad(cards, (0, 0, 1, 0)).index_select(0, links[1] + 1)
    ).relu()


class Operations(NamedTuple):
    scatter_max: Callable[[Tensor, Tensor, int], Tensor]
    add_and_relu: Callable[[Tensor, Tensor, Tensor | None, Tensor], Tensor]


FASTEST = Operations(scatter_max, add_and_relu)
PLAIN = Operations(plain_scatter_max, plain_add_and_relu)  # which can be traced and exported


def _array(tensor: Tensor) -> Any:
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


class _ScatterMax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, moves: Tensor, links: Tensor, groups: int) -> Tensor:
        largest = moves.new_zeros(groups, moves.shape[1])
        _scatter_max(_array(moves), links.numpy(), _array(largest))
        ctx.save_for_backward(moves, links, largest)
        return largest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        moves, links, largest = ctx.saved_tensors
        result = torch.empty_like(moves)
        _scatter_max_backward(_array(moves), links.numpy(), _array(largest), _array(gradient).copy(), _array(result))
        return result, None, None


class _AddAndRelu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, moves: Tensor, stones: Tensor, cards: Tensor | None, links: Tensor) -> Tensor:
        cards = stones[:0] if cards is None else cards
        _add_and_relu(_array(moves), _array(stones), _array(cards), links.numpy())
        ctx.mark_dirty(moves)
        ctx.save_for_backward(moves, links)
        ctx.shapes = stones.shape, cards.shape
        return moves

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None, None]:
        moves, links = ctx.saved_tensors
        result, stones, cards = torch.empty_like(moves), *map(moves.new_zeros, ctx.shapes)
        _add_and_relu_backward(_array(moves), _array(gradient), links.numpy(), *map(_array, (result, stones, cards)))
        return result, stones, cards if len(cards) else None, None


@compiled
def _scatter_max(moves: Rows, links: Integers, largest: Rows) -> None:
    matrices = moves, largest
    for move in range(len(moves)):
        for column in range(0, moves.shape[1], LANES):
            raise_peak(column, matrices, (move, links[move]))


@compiled
def _scatter_max_backward(moves: Rows, links: Integers, largest: Rows, unspent: Rows, result: Rows) -> None:
    """The first of equal moves takes the whole gradient."""
    matrices = moves, largest, unspent, result
    for move in range(len(moves)):
        for column in range(0, moves.shape[1], LANES):
            take_if_peak(column, matrices, (move, links[move], links[move], move))


@compiled
def _add_and_relu(moves: Rows, stones: Rows, cards: Rows, links: Integers) -> None:
    matrices = moves, stones, cards
    for move in range(len(moves)):
        for column in range(0, moves.shape[1], LANES):
            add_rectified(column, matrices, (move, links[0, move], links[1, move]))


@compiled
def _add_and_relu_backward(
    moves: Rows, gradient: Rows, links: Integers, result: Rows, stones: Rows, cards: Rows
) -> None:
    matrices = moves, gradient, result, stones, cards
    for move in range(len(moves)):
        for column in range(0, moves.shape[1], LANES):
            share_if_active(column, matrices, (move, move, move, links[0, move], links[1, move]))
