"""How Python functions become machine code, and where that code is cached."""

import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^from ((?:schotten_env|training)[\w.]*) import (\w+)?", re.MULTILINE)
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_NUMBA_SETTINGS: Any = numba.config  # it makes its attributes at run time


def kernel(function: Function) -> Function:
    """Mark a function that compiled code calls. It may not allocate arrays, and pays for no reference counting."""
    return cast(Function, register_jitable(_nrt=False, **_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """Mark a function that Python calls. It is compiled on first use, and cached where a folder is writable."""
    folder = _cache_folder(function.__module__)
    users_setting = _NUMBA_SETTINGS.CACHE_DIR
    _NUMBA_SETTINGS.CACHE_DIR = str(folder)
    try:
        dispatcher = numba.njit(cache=folder is not None, **_OPTIONS)(function)
    finally:
        _NUMBA_SETTINGS.CACHE_DIR = users_setting
    _notice.dispatchers.add(dispatcher)
    return cast(Function, dispatcher)


def source_digest(module: str, root: Path = _ROOT) -> str:
    """A fingerprint of a module and of all that it takes, at any depth, by `from <our package> import`.

    Numba's own check looks at one file, so it would run stale code after an edit to a function in another.
    """
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        path = root.joinpath(*name.split(".")).with_suffix(".py")
        if name not in sources and path.is_file():
            sources[name] = path.read_bytes()
            for parent, child in _OWN_IMPORT.findall(sources[name]):
                waiting += [parent.decode(), f"{parent.decode()}.{child.decode()}"]
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()[:16]


@functools.cache
def _cache_folder(module: str) -> Path | None:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    home = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for parent in [Path(chosen)] if chosen else [Path(__file__).parent / "__pycache__", Path(home)]:
        folder = parent / "schotten" / source_digest(module)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            continue
        return folder
    return None


class _CompileNotice(event.Listener):
    """Says once why the program has paused."""

    def __init__(self) -> None:
        self.dispatchers: set[object] = set()
        self.shown = False

    def on_start(self, started: event.Event) -> None:
        if not self.shown and started.data["dispatcher"] in self.dispatchers:
            self.shown = True
            print("schotten: compiling for this machine; later runs start at once.", file=sys.stderr, flush=True)

    def on_end(self, ended: event.Event) -> None:
        """The end needs no word."""


_notice = _CompileNotice()
event.register("numba:compile", _notice)
