"""How Python functions become machine code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from schotten_env.code_cache import CodeCache, cache_folder
from schotten_env.errors import SchottenError
from schotten_env.linking import WholeProgramCompiler, register_kernel
from schotten_env.notices import notify

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True}
_NOTICE = "schotten: compiling for this machine. Each part compiles on its first use; `schotten compile` does them all."
_NOTICE_WITHOUT_CACHE = "schotten: compiling, as every run will until NUMBA_CACHE_DIR names a folder that is writable."

if getattr(numba.config, "DISABLE_JIT", False):
    raise SchottenError("NUMBA_DISABLE_JIT is not supported: parts of the engine exist only as machine code. Unset it.")


def kernel(function: Function) -> Function:
    """Mark a function that compiled code calls. It may not allocate arrays, and pays for no reference counting."""
    register_kernel(function)
    return function


def compiled(function: Function, **options: Any) -> Function:
    """Mark a function that Python calls. It is compiled on first use, and cached where a folder is writable."""
    dispatcher: Any = numba.njit(pipeline_class=WholeProgramCompiler, **_OPTIONS, **options)(function)
    dispatcher._cache = CodeCache(dispatcher)
    notice.dispatchers.add(dispatcher)
    return cast(Function, dispatcher)


def compiled_kernel(function: Function) -> Function:
    """`compiled`, for a function that allocates no array. Like a kernel, it then pays for no reference counting."""
    return compiled(function, _nrt=False)


class _CompileNotice(event.Listener):
    """Says once why the program has paused."""

    def __init__(self) -> None:
        self.dispatchers: set[object] = set()
        self.shown = False

    def on_start(self, started: event.Event) -> None:
        if not self.shown and started.data["dispatcher"] in self.dispatchers:
            self.shown = True
            notify(_NOTICE if cache_folder() else _NOTICE_WITHOUT_CACHE)

    def on_end(self, ended: event.Event) -> None:
        """The end needs no word."""


notice = _CompileNotice()
event.register("numba:compile", notice)
