"""Machine code on disk, a file for each compiled function and signature.

Numba's own cache trusts its files, looks at one source file only, and never forgets. Here a file is used only if its
checksum fits both its contents and today's sources. Any other is compiled again and replaced.
"""

import ast
import contextlib
import functools
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import resolve_name
from itertools import accumulate
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, compiler, serialize

from schotten_env.errors import SchottenError
from schotten_env.saving import saving

UNUSED_DAYS = 30  # after which a file is removed

_ROOT = Path(__file__).parent.parent
_BLOCKS = ("body", "orelse", "handlers", "finalbody", "cases")  # `ast.walk` would visit every expression too
_CHECKSUM_BYTES = 32


class CodeCache(caching.NullCache):
    """What a Numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._sources = source_digest(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (path := self._path(signature, context.codegen())) is None:
            return None
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        code = stored[_CHECKSUM_BYTES:]
        if stored[:_CHECKSUM_BYTES] != self._checksum(path, code):
            return None
        with contextlib.suppress(OSError):
            os.utime(path)
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.codegen)
        if path is not None and not result.library.has_dynamic_globals:  # those are addresses in this process
            _remove_unused(path.parent)
            code = serialize.dumps(result._reduce())
            with contextlib.suppress(SchottenError), saving(path) as file:
                file.write(self._checksum(path, code) + code)

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        """The name leaves out the sources, so that an edit replaces a file and does not add one."""
        settings = [getattr(numba.config, name) for name in ("BOUNDSCHECK", "OPT")]
        key = str([_ROOT, self._name, signature, codegen.magic_tuple(), numba.__version__, sys.version, settings])
        folder = cache_folder()
        return folder and folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.code"

    def _checksum(self, path: Path, code: bytes) -> bytes:
        return hashlib.sha256(f"{path.name} {self._sources}".encode() + code).digest()


@functools.cache
def cache_folder() -> Path | None:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    home = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    for parent in [Path(chosen)] if chosen else [Path(__file__).parent / "__pycache__", Path(home)]:
        with contextlib.suppress(OSError):
            (parent / "schotten").mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=parent / "schotten").close()
            return parent / "schotten"
    return None


@functools.cache
def _remove_unused(folder: Path) -> None:
    """Only what we made, which is named by 16 hexadecimal digits: files, and the folders of version 0.1.0."""
    for path in folder.glob("[0-9a-f]" * 16 + "*"):
        with contextlib.suppress(OSError):
            if time.time() - path.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def source_digest(module: str, root: Path = _ROOT) -> str:
    """A fingerprint of a module and of all that it imports from our two packages, at any depth."""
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
