"""Recording a network: it is called once with stand-ins for its tensors and its graph, which note what it does.

They know linear layers, `+`, `relu`, `torch.cat` before a layer, and the methods of `Graph`. All else raises. So does a
step between matrices that do not fit, since replaying checks no bounds.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from schotten_env.type_aliases import Integers
from training.networks.graph import CARD, POOL_SCALE, STONE
from training.networks.tape.simd import LANES
from training.networks.tape.steps import (
    ADD,
    CLEAR,
    GATHER,
    LOAD,
    MOVES,
    MULTIPLY,
    ONES,
    RELU,
    SCATTER_MAX,
    STORE,
    Matrix,
    Step,
)
from training.networks.tape.weights import PackedWeights


class Recorder:
    """Stands for a `Graph`, and holds the recording."""

    def __init__(self, weights: PackedWeights) -> None:
        self.matrices, self.steps, self._weights = [Matrix(1, 1, 0, True)], list[Step](), weights

    def load(self, array: int, tokens: int, width: int) -> "Sum":
        self.steps.append(Step(LOAD, len(self.matrices), argument=array))
        self.matrices.append(Matrix(tokens, width, width, True))
        return Sum(self, tokens, width, [], len(self.matrices) - 1)

    def store(self, array: int, value: "Sum") -> None:
        self.steps.append(Step(STORE, value.matrix(), argument=array))

    def linear(self, parts: Sequence["Sum"], weight: Tensor, bias: Tensor | None) -> "Sum":
        """A layer on several parts side by side is the sum of a product for each."""
        ends = np.cumsum([part.width for part in parts])
        _require(ends[-1] == weight.shape[1] and {part.tokens for part in parts} == {parts[0].tokens})
        _require(bias is None or bias.shape == weight.shape[:1])
        columns = np.split(self._weights.places_of(weight), ends[:-1], 1)
        terms = [self._product(part.matrix(), places) for part, places in zip(parts, columns, strict=True)]
        terms += [] if bias is None else [self._product(ONES, self._weights.places_of(bias))]
        return Sum(self, parts[0].tokens, len(weight), terms)

    def mix(self, weights: Any, tokens: "Sum") -> "Sum":
        _require(weights.shape[1] == tokens.tokens)
        terms = [
            Step(ADD, source=tokens.padded(), target_token=new, source_token=old, scale=scale)
            for new, row in enumerate(weights.tolist())
            for old, scale in enumerate(row)
            if scale
        ]
        return Sum(self, len(weights), tokens.width, terms)

    def pool(self, tokens: "Sum") -> "Sum":
        return self.mix(np.full((1, tokens.tokens), POOL_SCALE), tokens)

    def gather(self, tokens: "Sum", link: int) -> "Sum":
        _require(tokens.tokens > 1 and link in (STONE, CARD))
        return Sum(self, MOVES, tokens.width, [Step(GATHER, source=tokens.padded(), argument=link)])

    def scatter_max(self, moves: "Sum", link: int, tokens: int) -> "Sum":
        _require(moves.tokens == MOVES and tokens > 1 and link in (STONE, CARD))
        return Sum(self, tokens, moves.width, [Step(SCATTER_MAX, source=moves.padded(), argument=link)]).computed()

    def _product(self, source: int, places: Integers) -> Step:
        start, transposed = self._weights.add(places)
        return Step(MULTIPLY, source=source, argument=start, transposed=transposed)


class Sum:
    """Stands for a tensor. Its terms are added up in one matrix, when that is first needed."""

    def __init__(self, recorder: Recorder, tokens: int, width: int, terms: list[Step], matrix: int | None = None):
        self.recorder, self.tokens, self.width = recorder, tokens, width
        self._terms, self._matrix = terms, matrix

    def matrix(self) -> int:
        if self._matrix is None:
            self._matrix = len(self.recorder.matrices)
            self.recorder.matrices.append(Matrix(self.tokens, self.width, self.width + -self.width % LANES, False))
            self.recorder.steps += [step._replace(target=self._matrix) for step in (Step(CLEAR), *self._terms)]
        return self._matrix

    def padded(self) -> int:
        """The matrix, for a step that takes whole lanes. Those of the inputs have no padding."""
        _require(not self.recorder.matrices[self.matrix()].is_input)
        return self.matrix()

    def computed(self) -> "Sum":
        self.matrix()
        return self

    def relu(self) -> "Sum":
        return Sum(self.recorder, self.tokens, self.width, [*self._terms_for(self.tokens), Step(RELU)]).computed()

    def __add__(self, other: "Sum") -> "Sum":
        _require(self.width == other.width and (self.tokens == MOVES) == (other.tokens == MOVES))
        tokens = max(self.tokens, other.tokens)
        return Sum(self.recorder, tokens, self.width, self._terms_for(tokens) + other._terms_for(tokens))

    def _terms_for(self, tokens: int) -> list[Step]:
        """The game is broadcast to every token."""
        if tokens != self.tokens:
            return self.recorder.mix(np.ones((tokens, 1)), self)._terms
        if self._matrix is None:
            return self._terms
        source = self.padded()
        return [Step(ADD, source=source, target_token=each, source_token=each) for each in range(max(tokens, 1))]

    @classmethod
    def __torch_function__(cls, function: Any, _types: Any, args: Any, kwargs: Any = None) -> Any:
        if function is torch.cat:
            return _SideBySide(args[0])
        if function is functional.linear:
            parts = args[0].parts if isinstance(args[0], _SideBySide) else args[:1]
            return parts[0].recorder.linear(parts, *args[1:])
        return args[0].relu() if function is functional.relu else NotImplemented


class _SideBySide:
    """The result of `torch.cat` along the width, which only a linear layer can take."""

    def __init__(self, parts: Sequence[Sum]) -> None:
        self.parts = parts

    __torch_function__ = Sum.__torch_function__


def _require(fits: Any) -> None:
    if not fits:
        raise NotImplementedError("A tape has no such step.")
