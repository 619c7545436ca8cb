"""Whether a network can be recorded at all, and whether it is still the one that was recorded."""

import sys
from collections.abc import Iterator
from itertools import chain
from operator import is_not
from typing import Any

import torch
from torch import Tensor, nn

from training.networks.graph import Graph

_KNOWN_CODE = ("training.networks.", "torch.")


def is_plain(network: nn.Module) -> bool:
    """It is float32 on the CPU, and runs only our code and PyTorch's, without hooks.

    Other code may count its calls or read a switch, and a recording would call it only once.
    """
    return (
        all(type(weight) is nn.Parameter and _is_plain_tensor(weight) for weight in network.parameters())
        and all(_is_plain_tensor(constant) for constant in _constants(network))
        and not any(_hooks(network))
        and not any(callable(value) for layer in network.modules() for value in vars(layer).values())
        and all(_is_known(value) for kind in _classes(network) for value in vars(kind).values())
    )


class Watch:
    """Notes all that decides a plain network's answer, but for the values of its weights. Asking takes microseconds."""

    def __init__(self, network: nn.Module) -> None:
        layers, classes = [vars(layer) for layer in network.modules()], _classes(network)
        parts = [layer[name] for layer in layers for name in ("_modules", "_parameters", "_buffers")]
        homes = {sys.modules[kind.__module__] for kind in classes if kind.__module__.startswith(_KNOWN_CODE[0])}
        self._empty = [table for table in (*parts, *_hooks(network)) if not table]
        self._attributes = [*layers, *map(vars, (*classes, *homes, nn.functional))]
        self._copies = [*map(dict, self._attributes)]
        self._tables = [table.values() for table in parts if table]  # these views follow their tables
        self._parts = [*chain(*self._tables)]
        self._types = [*map(type, self._parts)]
        constants = [*_constants(network)]
        self._tensors = [*network.parameters(), *constants]
        self._layouts = [*map(Tensor.detach, self._tensors)]  # `.to()` and `.data =` give a tensor other memory
        self._constants = [constant.detach().numpy().data for constant in constants]
        self._values = [*map(bytearray, self._constants)]

    def sees_a_change(self) -> bool:
        parts = [*chain(*self._tables)]
        try:
            return (
                any(self._empty)
                or self._attributes != self._copies
                or [*map(type, parts)] != self._types
                or any(map(is_not, parts, self._parts))
                or not all(map(Tensor.is_set_to, self._tensors, self._layouts))
                or self._values != self._constants
            )
        except (RuntimeError, ValueError):  # what stands there now cannot even be compared with what did
            return True


def _is_plain_tensor(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.float32 and tensor.layout == torch.strided and tensor.is_contiguous()


def _is_known(member: Any) -> bool:
    member = getattr(member, "fget", member)
    return not callable(member) or getattr(member, "__globals__", {}).get("__name__", "").startswith(_KNOWN_CODE)


def _constants(network: nn.Module) -> Iterator[Tensor]:
    yield from network.buffers()
    yield from (value for layer in network.modules() for value in vars(layer).values() if isinstance(value, Tensor))


def _hooks(network: nn.Module) -> Iterator[dict[Any, Any]]:
    """The tables of hooks: each layer's own, and those for all layers."""
    for holder in (nn.modules.module, *network.modules()):
        yield from (
            table for name, table in vars(holder).items() if name.endswith("_hooks") and isinstance(table, dict)
        )


def _classes(network: nn.Module) -> set[type]:
    return {kind for layer in {*map(type, network.modules()), Graph} for kind in layer.__mro__} - {object}
