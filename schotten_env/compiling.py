"""How Python functions become machine code, and where that code is cached."""

import ast
import functools
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from importlib.util import resolve_name
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_BLOCKS = ("body", "orelse", "handlers", "finalbody", "cases")  # `ast.walk` would visit every expression too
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
    """A fingerprint of a module and of all that it imports from our two packages, at any depth.

    Numba's own check looks at one file, so it would run stale code after an edit to a function in another.
    """
    sources: dict[str, bytes] = {}
    waiting = {module}
    while waiting:
        name = waiting.pop()
        if name not in sources and (path := _source_file(name, root)):
            sources[name] = path.read_bytes()
            waiting |= imported_names(sources[name], name if path.stem == "__init__" else name.rpartition(".")[0])
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()[:16]


@functools.cache
def imported_names(source: bytes, package: str) -> frozenset[str]:
    """The full name of all that a module of `package` imports, inside its functions too. Not all are modules."""
    names: list[str] = []
    head, word, tail = source.rpartition(b"import")  # parsing what follows the last one would only slow every start
    statements: list[ast.AST] = [ast.parse(head + word + tail.partition(b"\n\n\n")[0] if word else "")]
    for statement in statements:
        if isinstance(statement, ast.Import):  # `import a.b` makes all of `a` reachable
            names += [name for alias in statement.names for name in accumulate(alias.name.split("."), "{}.{}".format)]
        elif isinstance(statement, ast.ImportFrom):
            parent = resolve_name("." * statement.level + (statement.module or ""), package)
            names += [parent, *(f"{parent}.{alias.name}" for alias in statement.names)]
        statements += [inner for block in _BLOCKS for inner in getattr(statement, block, ())]
    return frozenset(names)


@functools.cache
def _source_file(module: str, root: Path) -> Path | None:
    stem = os.path.join(root, *module.split("."))
    found = filter(os.path.isfile, (f"{stem}.py", os.path.join(stem, "__init__.py")))
    return next(map(Path, found), None) if module.startswith(("schotten_env", "training")) else None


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
