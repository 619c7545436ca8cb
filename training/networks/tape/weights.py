"""A network's parameters in the order and with the padding that the tape's products read them in."""

import functools

import numpy as np
import torch
from torch import Tensor, nn

from schotten_env.type_aliases import Floats, Integers
from training.networks.tape.simd import LANES
from training.torch_state import torch_defaults


class PackedWeights:
    """Weights are known by their places in one vector of all the parameters, which ends with a zero for padding."""

    def __init__(self, network: nn.Module) -> None:
        self.parameters = [*network.parameters()]
        self._sizes = [parameter.numel() for parameter in self.parameters]
        self._changeable = [each for each in self.parameters if not each.is_inference()]  # the others have no version
        self._blocks = list[Integers](), list[Integers]()  # for the forward pass, and for the backward pass
        self._packed: tuple[list[int], Floats] | None = None  # and the versions that they were packed from

    def places_of(self, parameter: Tensor) -> Integers:
        """[outputs, inputs]. A bias has one input."""
        start = sum(self._sizes[: [*map(id, self.parameters)].index(id(parameter))])
        return np.arange(start, start + parameter.numel()).reshape(len(parameter), -1)

    def add(self, places: Integers) -> tuple[int, int]:
        """Pack these weights too. Returns where they start in `current`, and in `transposed`."""
        forward, backward = (sum(map(len, blocks)) for blocks in self._blocks)
        for blocks, rows in zip(self._blocks, (places.T, places), strict=True):
            padding = (0, 0), (0, -rows.shape[1] % LANES)
            blocks.append(np.pad(rows, padding, constant_values=sum(self._sizes)).ravel())
        return forward, backward

    def current(self) -> Floats:
        """Matrices `[inputs, outputs]`, packed anew after a step of an optimiser or `load_state_dict`."""
        versions = [parameter._version for parameter in self._changeable]
        if (last := self._packed) is None or last[0] != versions:
            self._packed = last = versions, self._pack(0)
        return last[1]

    def transposed(self) -> Floats:
        return self._pack(1)

    def unpacked(self, gradients: Tensor) -> list[Tensor]:
        """From the gradients of `current` to those of the parameters."""
        parts = torch.zeros(sum(self._sizes) + 1).index_add_(0, self._places[0], gradients)[:-1].split(self._sizes)
        return [part.view_as(parameter) for part, parameter in zip(parts, self.parameters, strict=True)]

    @functools.cached_property
    def _places(self) -> list[Tensor]:
        return [torch.from_numpy(np.concatenate(blocks)) for blocks in self._blocks]

    @torch_defaults()
    @torch.no_grad()
    def _pack(self, direction: int) -> Floats:
        flat = torch.cat([*map(torch.flatten, self.parameters), torch.zeros(1)])
        return flat.index_select(0, self._places[direction]).numpy()
