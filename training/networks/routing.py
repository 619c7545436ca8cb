"""Passing numbers between moves and the two groups that each belongs to: its stone's, and its card's.

On the CPU, PyTorch's scatter and gather would cost more than the network's matrices, so there each step is one compiled
loop. Elsewhere it is plain PyTorch. A link of -1 means no group.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from schotten_env.compiling import compiled
from schotten_env.engine.state import Integers

Floats = NDArray[np.float32]


def gather_max(moves: Tensor, links: Tensor, groups: int) -> Tensor:
    """[moves, width], none negative -> [groups, width]: the largest in each group, or 0 in an empty one."""
    return _GatherMax.apply(moves, links, groups) if moves.is_cpu else plain_gather_max(moves, links, groups)


def add_and_relu(moves: Tensor, stones: Tensor, cards: Tensor | None, links: Tensor) -> Tensor:
    """`relu(move + its stone + its card)`. `links` is [2, moves]. It may overwrite `moves`."""
    return (
        _AddAndRelu.apply(moves, stones, cards, links)
        if moves.is_cpu
        else plain_add_and_relu(moves, stones, cards, links)
    )


def plain_gather_max(moves: Tensor, links: Tensor, groups: int) -> Tensor:
    index = (links + 1)[:, None].expand_as(moves)
    return moves.new_zeros(groups + 1, moves.shape[1]).scatter_reduce(0, index, moves, "amax")[1:]


def plain_add_and_relu(moves: Tensor, stones: Tensor, cards: Tensor | None, links: Tensor) -> Tensor:
    moves = moves + functional.pad(stones, (0, 0, 1, 0)).index_select(0, links[0] + 1)
    return (moves if cards is None else moves + cards.index_select(0, links[1])).relu()


def _array(tensor: Tensor) -> Any:
    return tensor.detach().contiguous().numpy()


class _GatherMax(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, moves: Tensor, links: Tensor, groups: int) -> Tensor:
        largest = moves.new_zeros(groups, moves.shape[1])
        _gather_max(_array(moves), links.numpy(), largest.numpy())
        ctx.save_for_backward(moves, links, largest)
        return largest

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        moves, links, largest = ctx.saved_tensors
        result = torch.empty_like(moves)
        _gather_max_backward(_array(moves), links.numpy(), _array(largest), _array(gradient).copy(), result.numpy())
        return result, None, None


class _AddAndRelu(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, moves: Tensor, stones: Tensor, cards: Tensor | None, links: Tensor) -> Tensor:
        cards = stones[:0] if cards is None else cards
        _add_and_relu(moves.detach().numpy(), _array(stones), _array(cards), links.numpy())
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
def _gather_max(moves: Floats, links: Integers, largest: Floats) -> None:
    for move in range(len(moves)):
        if links[move] >= 0:
            row, peak = moves[move], largest[links[move]]
            for unit in range(len(row)):
                peak[unit] = max(peak[unit], row[unit])


@compiled
def _gather_max_backward(moves: Floats, links: Integers, largest: Floats, unspent: Floats, result: Floats) -> None:
    """The first of equal moves takes the whole gradient."""
    for move in range(len(moves)):
        group, linked = max(links[move], 0), np.float32(links[move] >= 0)
        row, peak, left, out = moves[move], largest[group], unspent[group], result[move]
        for unit in range(len(row)):
            share = left[unit] * linked if row[unit] == peak[unit] else np.float32(0)
            out[unit] = share
            left[unit] -= share


@compiled
def _add_and_relu(moves: Floats, stones: Floats, cards: Floats, links: Integers) -> None:
    nothing = np.zeros(moves.shape[1], np.float32)
    for move in range(len(moves)):
        row = moves[move]
        stone = stones[links[0, move]] if links[0, move] >= 0 else nothing
        card = cards[links[1, move]] if len(cards) else nothing
        for unit in range(len(row)):
            row[unit] = max(row[unit] + stone[unit] + card[unit], np.float32(0))


@compiled
def _add_and_relu_backward(
    moves: Floats, gradient: Floats, links: Integers, result: Floats, stones: Floats, cards: Floats
) -> None:
    no_stone, no_card = np.zeros(moves.shape[1], np.float32), np.zeros(moves.shape[1], np.float32)
    for move in range(len(moves)):
        row, incoming, out = moves[move], gradient[move], result[move]
        stone = stones[links[0, move]] if links[0, move] >= 0 else no_stone
        card = cards[links[1, move]] if len(cards) else no_card
        for unit in range(len(row)):
            share = incoming[unit] if row[unit] > 0 else np.float32(0)
            out[unit] = share
            stone[unit] += share
            card[unit] += share
