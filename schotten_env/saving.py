"""Writing any file whole or not at all."""

import contextlib
import errno
import glob
import itertools
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from schotten_env.errors import SchottenError, warn
from schotten_env.files import PathLike

# Seconds between attempts. On Windows a virus scanner or a viewer can hold a file for a moment.
PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0, 2.0)


@contextlib.contextmanager
def saving(path: PathLike, overwrite: bool = True) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` once the block has ended well. Until then, what was there stays.

    Without `overwrite`, a file with contents is refused. If one appears meanwhile, ours gets a numbered name.
    """
    with writing(path):
        target = Path(os.path.expanduser(path))
        if target.exists() and not target.is_file():  # a pipe or a device is written to, never replaced
            with target.open("wb") as file:
                yield file
            return
        target, existed = target.resolve(), target.exists()
        if not overwrite and _has_contents(target):
            raise SchottenError(f"{path} already exists, and is never overwritten. Choose a new name.")
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=target.parent) as contents:  # it has no name, so a kill leaves nothing
            yield contents
            may_replace = overwrite or (existed and not _has_contents(target))
            place = target if may_replace else claim(target)
            _publish(contents, place)
    if place != target:
        warn(f"Something else has written {path} meanwhile, so this is saved as {place}.")


def claim(path: Path, folder: bool = False) -> Path:
    """Make an empty file or folder: the first of NAME, NAME-2, ... that nothing has, even in another process."""
    stem, suffix = (path.name, "") if folder else (path.stem, path.suffix)
    for number in itertools.count(2):
        with contextlib.suppress(FileExistsError):
            path.mkdir() if folder else path.touch(exist_ok=False)
            break
        path = path.with_name(f"{stem}-{number}{suffix}")
    return path


def remove_drafts(folder: Path, name: str = "") -> None:
    """Clear away what a kill has left of files whose names start so. A writer that is still alive tries again."""
    with contextlib.suppress(OSError):
        for draft in folder.glob(f".{glob.escape(name)}*.partial"):
            draft.unlink()


@contextlib.contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message."""
    try:
        yield
    except OSError as error:
        advice = "Make room, or choose" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Choose"
        raise SchottenError(f"Cannot write {path}: {error.strerror or error}. {advice} another place.") from None


def _has_contents(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _publish(contents: IO[bytes], target: Path) -> None:
    name = f"{target.name:.50}."  # short enough that the draft's name is allowed wherever the target's is
    for pause in (*PAUSES, None):
        draft = target.with_name(f".{name}{os.urandom(6).hex()}.partial")
        try:
            contents.seek(0)
            with draft.open("wb") as file:
                shutil.copyfileobj(contents, file)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
            break
        except (PermissionError, FileNotFoundError):
            if pause is None or not target.parent.exists():
                raise
            time.sleep(pause)
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()
    remove_drafts(target.parent, name)
