"""Writing any file whole or not at all."""

import contextlib
import errno
import itertools
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from schotten_env.errors import SchottenError, warn
from schotten_env.files import PathLike

DRAFT = ".{name:.50}.{digits}.partial"  # the temporary file, which a kill may leave behind
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0)  # seconds


@contextlib.contextmanager
def saving(path: PathLike, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once the block has ended well. Until then, what was there stays."""
    with writing(path):
        target = Path(os.path.expanduser(path))
        if target.exists() and not target.is_file():  # a pipe or a device is written to, never replaced
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        if not overwrite and target.exists():
            raise SchottenError(f"{path} already exists, and is never overwritten. Choose a new name.")
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(DRAFT.format(name=target.name, digits=os.urandom(6).hex()))
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, place := target if overwrite else claim(numbered(target)))
        finally:
            draft.unlink(missing_ok=True)
    if place != target:
        warn(f"Something else has written {path} meanwhile, so this is saved as {place}.")


def save_new(contents: bytes, paths: Iterable[Path]) -> Path:
    """Save under the first of these paths that is free, and return it."""
    with writing(first := next(rest := iter(paths))):
        first.parent.mkdir(parents=True, exist_ok=True)
        place = claim(itertools.chain([first], rest))
    try:
        with saving(place) as file:
            file.write(contents)
    except BaseException:
        place.unlink()
        raise
    return place


def numbered(path: Path, folder: bool = False) -> Iterator[Path]:
    """NAME, NAME-2, NAME-3, ... A file keeps its suffix."""
    stem, suffix = (path.name, "") if folder else (path.stem, path.suffix)
    yield path
    yield from (path.with_name(f"{stem}-{number}{suffix}") for number in itertools.count(2))


def claim(paths: Iterable[Path], folder: bool = False) -> Path:
    """Create an empty file or folder under the first free name, and return it. No other process gets the same one."""
    for place in paths:
        with contextlib.suppress(FileExistsError):
            place.mkdir(parents=True) if folder else place.touch(exist_ok=False)
            break
    return place


@contextlib.contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message."""
    try:
        yield
    except OSError as error:
        advice = "Make room, or choose" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Choose"
        raise SchottenError(f"Cannot write {path}: {error.strerror or error}. {advice} another place.") from None


def _replace(draft: Path, place: Path) -> None:
    """Retry for a while: Windows refuses while the old file is open, as when `schotten eval` reads a live run."""
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            return os.replace(draft, place)
        time.sleep(pause)
    return os.replace(draft, place)
