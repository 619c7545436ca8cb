"""Machine code on disk, a file for each compiled function and signature.

Numba's own cache trusts its files, looks at one source file only, and never forgets. Here a file holds a checksum and
the code. The checksum also covers the fingerprint of what was compiled, so damaged or stale code is compiled again.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError
from schotten_env.fingerprints import fingerprint, numba_settings
from schotten_env.linking import WholeProgramCompiler, register_kernel
from schotten_env.notices import notify

_ROOT = Path(__file__).parent.parent
_VERSIONS = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
_CHECKSUM_BYTES = 32
_NOTICE = "schotten: compiling for this machine. Each part compiles on its first use; `schotten compile` does them all."
_NOTICE_WITHOUT_CACHE = "schotten: compiling, as every run will until NUMBA_CACHE_DIR names a folder that is writable."


class CodeCache(caching.NullCache):
    """A Numba dispatcher's cache: read before compiling and written afterwards, both under Numba's lock."""

    announced = False  # whether the user has been told that compiling causes the pause

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher, self._wanted = dispatcher, b""

    @classmethod
    def announce(cls) -> None:
        if not cls.announced:
            cls.announced = True
            notify(_NOTICE if cache_folder() else _NOTICE_WITHOUT_CACHE)

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = _path(self._dispatcher.py_func, signature, context.codegen().magic_tuple())
        self._wanted = self._fingerprint(signature)
        if (code := _read(path, self._wanted)) is None:
            self.announce()
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        path = _path(self._dispatcher.py_func, signature, result.codegen.magic_tuple())
        if result.library.has_dynamic_globals:  # those are addresses in this process
            return
        if self._fingerprint(signature) == self._wanted:  # or another thread has patched something meanwhile
            _write(path, self._wanted, serialize.dumps(result._reduce()))

    def _fingerprint(self, signature: Any) -> bytes:
        recipe = (self._dispatcher.targetoptions, WholeProgramCompiler, register_kernel)
        return fingerprint(self._dispatcher.py_func, signature, recipe, numba_settings())


def cached(make: Callable[..., bytes], function: Callable[..., Any], signature: Any) -> bytes:
    """`make(function, signature)`, for code that no dispatcher holds."""
    path, wanted = _path(function, signature, make.__module__), fingerprint(function, signature, make, numba_settings())
    if (code := _read(path, wanted)) is None:
        code = make(function, signature)
        _write(path, wanted, code)
    return code


def _path(function: Callable[..., Any], signature: Any, target: Any) -> Path | None:
    """The name leaves out the fingerprint, so that an edit replaces a file and does not add one."""
    name = f"{function.__module__}.{function.__qualname__}"
    key = ascii([_ROOT, name, signature, target, _VERSIONS, numba_settings()])
    folder = cache_folder()
    return folder and folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.code"


@functools.cache
def cache_folder() -> Path | None:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    home = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for parent in [Path(chosen)] if chosen else [Path(__file__).parent / "__pycache__", Path(home)]:
        with contextlib.suppress(OSError):
            (parent / "schotten").mkdir(parents=True, exist_ok=True)
            (trial := parent / "schotten" / os.urandom(6).hex()).touch()
            trial.unlink()
            return parent / "schotten"
    return None


def _read(path: Path | None, wanted: bytes) -> bytes | None:
    """The code in a file, if it is whole and was written for the `wanted` fingerprint."""
    with contextlib.suppress(OSError):
        stored = path.read_bytes() if path else b""
        checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum == hashlib.sha256(wanted + code).digest():
            return code
    return None


def _write(path: Path | None, wanted: bytes, code: bytes) -> None:
    if path:
        with contextlib.suppress(SchottenError), saving(path) as file:
            file.write(hashlib.sha256(wanted + code).digest() + code)
