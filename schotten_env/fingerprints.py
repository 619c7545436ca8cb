"""A fingerprint of what Numba would compile now: code objects, and the values of all the names that they reach.

It is taken from the objects in memory and not from their source files, which say nothing of a patch, and may have been
edited since they were imported.
"""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numba
import numpy as np

# A library's code is identified by its name, since the cache's key has the versions.
_LIBRARIES = frozenset({"llvmlite", "numba", "numpy", *sys.stdlib_module_names})
_PLAIN = (int, float, bool, str, bytes, type(None))
_IDLE_SETTINGS = ("CACHE", "CUDA", "THREAD")  # these differ between jobs, and change no code of ours
_THIS_PROCESS = os.urandom(16)


def fingerprint(*values: object) -> bytes:
    """Equal in two processes only if the values would compile to the same code."""
    return hashlib.sha256(repr(_Describer().describe(values)).encode()).digest()


def numba_settings() -> str:
    """Numba's settings that can affect the next compilation, as text."""
    numba.config.reload_config()
    named = [(name, value) for name, value in vars(numba.config).items() if name.isupper()]
    return repr([(name, value) for name, value in named if not any(map(name.__contains__, _IDLE_SETTINGS))])


class _Describer:
    """Turns a value into nested lists of plain values. A function or class that it meets again is only a number."""

    def __init__(self) -> None:
        self._met: dict[object, int] = {}

    def describe(self, value: Any) -> Any:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if isinstance(value, FunctionType | type):
            if value in self._met:
                return ["again", self._met[value]]
            self._met[value] = len(self._met)
            return self._class(value) if isinstance(value, type) else self._function(value)
        return [self.describe(kind), self._contents(value)]

    def _contents(self, value: Any) -> Any:
        if isinstance(value, tuple | list):
            return [self.describe(each) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(repr(self.describe(each)) for each in value)
        if isinstance(value, dict):
            return self._contents(list(value.items()))
        if isinstance(value, np.ndarray | np.generic):
            return [repr(value.dtype), value.shape, value.strides, hashlib.sha256(value.tobytes()).digest()]
        if isinstance(value, CodeType):
            shape = [value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_varnames, value.co_names]
            return [shape, value.co_code, value.co_exceptiontable, self._contents(value.co_consts)]
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, numba.types.BaseTuple):  # its text leaves out the names of the fields
            return [getattr(value, "fields", None), self._contents(getattr(value, "types", ()))]
        if isinstance(value, numba.core.dispatcher.Dispatcher) or not _is_library(type(value).__module__):
            return [_THIS_PROCESS, os.getpid(), id(value)]  # what it holds cannot be told, so it equals nothing else
        if isinstance(value, MethodType):
            return self._contents([value.__func__, value.__self__])
        if hasattr(value, "__wrapped__"):  # an intrinsic, or a function with a cache
            return self.describe(value.__wrapped__)
        return None if type(value).__repr__ is object.__repr__ else repr(value)

    def _class(self, kind: type) -> Any:
        if _is_library(kind.__module__) or issubclass(kind, tuple):
            return [kind.__module__, kind.__qualname__, getattr(kind, "_fields", None)]
        own = [pair for pair in vars(kind).items() if not pair[0].startswith("__") or callable(pair[1])]
        return self._contents([kind.__bases__, own])

    def _function(self, function: Any) -> Any:
        if _is_library(module := function.__globals__.get("__name__", "")):
            return [module, function.__qualname__, self.describe(getattr(function, "__wrapped__", None))]
        names = list(dict.fromkeys(_names_in(function.__code__)))
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        own = self._contents([function.__code__, function.__defaults__, function.__kwdefaults__, cells])
        return [own, self._reached(function.__globals__, names, ()), self._reached(function.__builtins__, names, ())]

    def _reached(self, space: Mapping[str, Any], names: list[str], within: tuple[ModuleType, ...]) -> Any:
        """Code lists the names of globals and of attributes together, so each is also tried in each module found."""
        found = [(name, space[name]) for name in names if name in space]
        modules = [value for _, value in found if isinstance(value, ModuleType) and value not in within]
        inner = [self._reached(vars(module), names, (*within, module)) for module in modules]
        return [[(name, self.describe(value)) for name, value in found], inner]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES or module == __name__
