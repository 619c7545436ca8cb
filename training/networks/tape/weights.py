"""A network's parameters in the order and with the padding that the tape's products read them in."""

import functools

import numpy as np
import torch
from torch import Tensor, nn

from schotten_env.type_aliases import Floats, Integers
from training.networks.tape.simd import LANES


class PackedWeights:
    """Weights are known by their places in one vector of all the parameters, which ends with a zero for padding."""

    def __init__(self, network: nn.Module) -> None:
        self.parameters = [*network.parameters()]
        self._sizes = [parameter.numel() for parameter in self.parameters]
        self._views: list[memoryview] = []  # of the parameters in use
        self._pieces = list[Integers](), list[Integers]()  # for the forward pass, and for the backward pass
        self._packed: tuple[list[bytearray], Floats] | None = None  # and the values that they were packed from

    def places_of(self, parameter: Tensor) -> Integers:
        """[outputs, inputs]. A bias has one input."""
        self._views.append(parameter.detach().numpy().data)
        start = sum(self._sizes[: [*map(id, self.parameters)].index(id(parameter))])
        return np.arange(start, start + parameter.numel()).reshape(len(parameter), -1)

    def add(self, places: Integers) -> tuple[int, int]:
        """Pack these weights too. Returns where they start in `current`, and in `transposed`."""
        forward, backward = (sum(map(len, pieces)) for pieces in self._pieces)
        for pieces, rows in zip(self._pieces, (places.T, places), strict=True):
            padding = (0, 0), (0, -rows.shape[1] % LANES)
            pieces.append(np.pad(rows, padding, constant_values=sum(self._sizes)).ravel())
        return forward, backward

    def current(self) -> Floats:
        """Matrices `[inputs, outputs]`. They are packed anew if any value has changed, by whatever means."""
        if (last := self._packed) is None or last[0] != self._views:
            self._packed = last = [*map(bytearray, self._views)], self._pack(0)
        return last[1]

    def transposed(self) -> Floats:
        return self._pack(1)

    def unpacked(self, gradients: Tensor) -> list[Tensor]:
        """From the gradients of `current` to those of the parameters."""
        parts = torch.zeros(sum(self._sizes) + 1).index_add_(0, self._places[0], gradients)[:-1].split(self._sizes)
        return [part.view_as(parameter) for part, parameter in zip(parts, self.parameters, strict=True)]

    @functools.cached_property
    def _places(self) -> list[Tensor]:
        return [torch.from_numpy(np.concatenate(pieces)) for pieces in self._pieces]

    @torch.no_grad()
    def _pack(self, direction: int) -> Floats:
        flat = torch.cat([*map(torch.flatten, self.parameters), torch.zeros(1)])
        return flat.index_select(0, self._places[direction]).numpy()
