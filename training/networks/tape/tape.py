"""A tape: the recorded steps of a network, as a function of its inputs and its weights."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from schotten_env.threads import in_parts
from schotten_env.type_aliases import Floats
from training.networks.inputs import Inputs
from training.networks.pair.network import features_in
from training.networks.tape.recording import Recorder
from training.networks.tape.replaying import GAMES, Batch, backwards, forwards
from training.networks.tape.simd import LANES
from training.networks.tape.steps import MATRIX, MOVES, STEP
from training.networks.tape.weights import PackedWeights

_ARRAYS = 10  # inputs and outputs are padded to so many, so that all tapes share one compilation


class Tape:
    """Records `function(graph, *inputs)`, which returns tensors and uses the layers of `network`.

    Each input is described by its tokens and its width.
    """

    def __init__(
        self, function: Callable[..., Sequence[Any]], network: nn.Module, inputs: Sequence[tuple[int, int]]
    ) -> None:
        self._weights = PackedWeights(network)
        recorder = Recorder(self._weights)
        outputs = function(recorder, *(recorder.load(array, *shape) for array, shape in enumerate(inputs)))
        for array, output in enumerate(outputs, len(inputs)):
            recorder.store(array, output)
        self._outputs = [(output.tokens, output.width) for output in outputs]
        self.steps, self._matrices = np.array(recorder.steps, STEP), np.array(recorder.matrices, MATRIX)
        self._size_of_game = sum(matrix.tokens * matrix.stride + LANES for matrix in recorder.matrices)
        self._size_of_move = sum(matrix.stride for matrix in recorder.matrices if matrix.tokens == MOVES)

    def __call__(self, inputs: Inputs) -> tuple[Tensor, ...]:
        """Features and outputs are `[games, tokens, width]`, `[games, width]` or `[moves, width]`.

        Gradients reach the parameters only.
        """
        return _Replay.apply(self, self._batch(inputs), features_in(inputs), *self._weights.parameters)

    def arrays(self, inputs: Inputs) -> list[Floats]:
        """The same without gradients."""
        return self._forwards(self._batch(inputs), features_in(inputs))

    def _batch(self, inputs: Inputs) -> Batch:
        counts = inputs.counts
        room = min(GAMES, len(counts)) * (self._size_of_game + self._size_of_move * max(counts.tolist(), default=0))
        memory, starts = _aligned(2 * (room + -room % LANES)), np.empty(len(self._matrices) + 1, np.int64)
        graph = counts, inputs.game_of_move.numpy(), inputs.per_move["links"].numpy()
        return Batch(self.steps, self._matrices, self._weights.current(), *graph, memory, starts)

    def _forwards(self, batch: Batch, inputs: Sequence[Tensor]) -> list[Floats]:
        games = len(batch.counts)
        rows = {MOVES: (len(batch.links),), 1: (games,)}
        outputs = [np.empty((*rows.get(tokens, (games, tokens)), width), np.float32) for tokens, width in self._outputs]
        arrays = _flat(*map(Tensor.numpy, inputs), *outputs)

        def replay(chunks: slice) -> None:
            own = batch
            if chunks.start:  # in another thread
                own = batch._replace(memory=_aligned(len(batch.memory)), starts=batch.starts.copy())
            forwards(own, arrays, chunks.start, chunks.stop - chunks.start)

        in_parts(replay, -(-games // GAMES), least=1)
        return outputs

    def _backwards(self, batch: Batch, inputs: Sequence[Tensor], given: Sequence[Tensor]) -> list[Tensor]:
        gradients = torch.zeros(len(batch.weights))
        backwards(batch, _flat(*map(Tensor.numpy, (*inputs, *given))), self._weights.transposed(), gradients.numpy())
        return self._weights.unpacked(gradients)


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, tape: Tape, batch: Batch, inputs: Sequence[Tensor], *_parameters: Tensor) -> Any:
        ctx.tape, ctx.batch, ctx.inputs = tape, batch, inputs
        return tuple(map(torch.from_numpy, tape._forwards(batch, inputs)))

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        return None, None, None, *ctx.tape._backwards(ctx.batch, ctx.inputs, gradients)


def _aligned(size: int) -> Floats:
    """Torch aligns memory for SIMD, and NumPy does not."""
    return torch.empty(size, dtype=torch.float32, device="cpu").numpy()


def _flat(*arrays: Any) -> tuple[Any, ...]:
    flat = tuple(map(np.ndarray.ravel, arrays))
    return flat + flat[:1] * (_ARRAYS - len(flat))
