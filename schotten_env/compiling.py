"""How Python functions become machine code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from schotten_env.code_cache import CodeCache
from schotten_env.errors import SchottenError
from schotten_env.linking import WholeProgramCompiler, register_kernel

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "nogil": True}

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
    return cast(Function, dispatcher)


def compiled_kernel(function: Function) -> Function:
    """`compiled`, for a function that allocates no array. Like a kernel, it then pays for no reference counting."""
    return compiled(function, _nrt=False)
