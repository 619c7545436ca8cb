"""Writing any file whole or not at all."""

import contextlib
import errno
import glob
import io
import itertools
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from schotten_env.errors import SchottenError, warn
from schotten_env.files import PathLike

# Seconds between attempts. On Windows a virus scanner or a viewer can hold a file for a moment.
PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0, 2.0)

_DRAFT_DIGITS = 12


@contextlib.contextmanager
def saving(
    path: PathLike, overwrite: bool = True, on_saved: Callable[[PathLike], object] = lambda place: None
) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once the block has ended well. Until then, what was there stays.

    Without `overwrite`, a name that is taken is refused. If it is taken meanwhile, ours gets a numbered one.
    `on_saved` is told which name the file has got.
    """
    with writing(path):
        target = Path(os.path.expanduser(path))
        if target.exists() and not target.is_file():  # a pipe or a device is written to, never replaced
            with target.open("wb") as file:
                yield file
            on_saved(path)
            return
        target = target.resolve()
        if not overwrite and target.exists():
            raise _taken(path)
        _make_folder_for(target)
        with tempfile.TemporaryFile(dir=target.parent) as contents:  # it has no name, so a kill leaves nothing
            yield contents
            place = _publish(contents, target, None if overwrite else numbered(target))
    on_saved(path if place == target else place)
    if place != target:
        warn(f"Something else has written {path} meanwhile, so this is saved as {place}.")


def save_new(contents: bytes, paths: Iterable[Path]) -> Path:
    """Save under the first of these names in one folder that nothing has, even in another process. Returns it."""
    first = next(rest := iter(paths))
    with writing(first):
        _make_folder_for(first)
        return _publish(io.BytesIO(contents), first, itertools.chain([first], rest))


def numbered(path: Path, folder: bool = False) -> Iterator[Path]:
    """NAME, NAME-2, NAME-3, ... A file keeps its suffix."""
    stem, suffix = (path.name, "") if folder else (path.stem, path.suffix)
    yield path
    yield from (path.with_name(f"{stem}-{number}{suffix}") for number in itertools.count(2))


def claim(path: Path, folder: bool = False) -> Path:
    """Make an empty file or folder: the first of NAME, NAME-2, ... that nothing has, even in another process."""
    for place in numbered(path, folder):
        with contextlib.suppress(FileExistsError):
            place.mkdir() if folder else place.touch(exist_ok=False)
            break
    return place


def remove_drafts(folder: Path, name: str = "") -> None:
    """Clear away what a kill has left of files whose names start so. A writer that is still alive tries again."""
    with contextlib.suppress(OSError):
        for draft in folder.glob(f".{glob.escape(name)}*{'[0-9a-f]' * _DRAFT_DIGITS}.partial"):
            draft.unlink()


@contextlib.contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message."""
    try:
        yield
    except OSError as error:
        advice = "Make room, or choose" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Choose"
        raise SchottenError(f"Cannot write {path}: {error.strerror or error}. {advice} another place.") from None


def _taken(path: PathLike) -> SchottenError:
    return SchottenError(f"{path} already exists, and is never overwritten. Choose a new name.")


def _make_folder_for(path: Path) -> None:
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)


def _publish(contents: IO[bytes], target: Path, new_names: Iterator[Path] | None) -> Path:
    """Put the contents in place of `target`, or else under the first of `new_names` that is free."""
    name = f"{target.name:.50}."  # short enough that the draft's name is allowed wherever the target's is
    place, pauses = next(new_names) if new_names else target, iter(PAUSES)
    while True:
        draft = target.with_name(f".{name}{os.urandom(_DRAFT_DIGITS // 2).hex()}.partial")
        file = None
        try:
            contents.seek(0)
            with draft.open("wb") as file:
                shutil.copyfileobj(contents, file)
                file.flush()
                os.fsync(file.fileno())
            while new_names and not _took_name(draft, place):
                if (following := next(new_names, None)) is None:
                    raise _taken(place)
                place = following
            if not new_names:
                os.replace(draft, place)
            remove_drafts(target.parent, name)
            return place
        except (PermissionError, FileNotFoundError):
            if file is None or draft.exists():  # else a writer that has finished has cleared the draft away
                if (pause := next(pauses, None)) is None or not target.parent.exists():
                    raise
                time.sleep(pause)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()


def _took_name(draft: Path, place: Path) -> bool:
    """Give the draft this name, unless something has it. Unlike a rename, a hard link replaces nothing."""
    try:
        try:
            os.link(draft, place)
        except (FileExistsError, FileNotFoundError):
            raise
        except OSError:  # FAT and some network drives have no links. An empty file holds the name for a moment.
            place.touch(exist_ok=False)
            try:
                os.replace(draft, place)
            except OSError:
                place.unlink()
                raise
    except FileExistsError:
        return False
    return True
