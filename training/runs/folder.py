"""A run's folder: choosing it, holding it against other runs, and knowing whether it is still ours."""

import contextlib
import dataclasses
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from schotten_env.atomic import claim, remove_drafts, writing
from schotten_env.errors import SchottenError
from schotten_env.notices import notify
from training.runs.stopping import how_to_resume

CONFIG = "config.yaml"
METRICS = "metrics.jsonl"
CURVES = "curves.png"
LOCK = ".lock"


@dataclasses.dataclass(frozen=True)
class HeldFolder:
    """A lock keeps other runs out. The token in the lock's file shows if the name has come to mean another folder.

    Where the file system has no locks, the file collects the token of each run that comes, until one of them writes.
    """

    path: Path  # as the user gave it
    absolute: Path  # since the caller may change its current folder
    token: bytes

    def is_ours(self) -> bool:
        return self.token in self._tokens()

    def came_first(self) -> bool:
        return self._tokens().startswith(self.token)

    def take(self) -> None:
        """Put out the runs that came before, since this one is about to write."""
        if self.is_ours() and not self.came_first():
            with writing(self.path):
                (self.absolute / LOCK).write_bytes(self.token)
            remove_drafts(self.absolute)

    def _tokens(self) -> bytes:
        try:
            return (self.absolute / LOCK).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return b""


@contextlib.contextmanager
def held(folder: Path, numbered: bool = False, patience: float = 0.0) -> Iterator[HeldFolder]:
    """Make the folder, and keep other runs out of it. The system lifts the lock if this process is killed.

    With `numbered`, it is the first of NAME, NAME-2, ... that does not exist. A folder that is in use is waited for,
    up to `patience` seconds. Folders made here are removed again if nothing comes to be written in them.
    """
    if not numbered and os.path.lexists(folder) and not os.path.isdir(folder):
        raise SchottenError(f"{folder} is a file, and a run needs a folder. Choose another --out.")
    made = [path.absolute() for path in folder.parents if not os.path.lexists(path)]
    with contextlib.ExitStack() as stack:
        stack.callback(_remove_if_empty, made)
        with writing(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            if numbered:
                folder = claim(folder, folder=True)
            if numbered or not folder.exists():
                made.insert(0, folder.absolute())
                folder.mkdir(exist_ok=True)
            ours = HeldFolder(folder, folder.absolute(), os.urandom(16).hex().encode())
            stack.callback(_remove_lock, ours)  # on Windows it can go only once it is closed
            lock = stack.enter_context(_locked(folder, patience))
            stack.callback(_remove_lock, ours)  # elsewhere it must go first, or a waiting run would lock a dying file
            lock.write(ours.token)
        if ours.came_first():
            remove_drafts(folder)
        yield ours


def run_files(folder: Path) -> list[str]:
    """The names in the folder that a new run might replace."""
    return [path.name for name in (METRICS, "*.safetensors", CONFIG, CURVES) for path in folder.glob(name)]


def refuse_used(folder: Path) -> None:
    if taken := run_files(folder):
        raise SchottenError(f"{folder} already holds a run ({taken[0]}). Choose another --out. {how_to_resume(folder)}")


def set_aside(path: Path) -> str:
    """Keep a copy of a file that is about to be replaced, and return the copy's name."""
    with writing(path):
        return Path(shutil.copyfile(path, claim(path.with_name(f"{path.name}.old")))).name


def _locked(folder: Path, patience: float) -> IO[bytes]:
    deadline, said = time.monotonic() + patience, False
    while not _try_lock(file := (folder / LOCK).open("ab", buffering=0)):
        file.close()
        if time.monotonic() >= deadline:
            raise SchottenError(f"{folder} is in use by a run that is still going. Stop that one first.")
        if not said:
            notify(f"{folder} is in use. Waiting up to {patience:.0f} s for that run to end.")
            said = True
        time.sleep(0.1)
    return file


def _try_lock(file: IO[bytes]) -> bool:
    """False if another process has the lock. On a file system without locks, only the token protects a run."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(1024)  # a locked byte cannot be read, so it lies beyond the token
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return not isinstance(error, BlockingIOError | PermissionError)
    file.truncate(0)  # the token of a run that was killed
    return True


def _remove_lock(folder: HeldFolder) -> None:
    with contextlib.suppress(OSError):
        if folder.came_first():
            (folder.absolute / LOCK).unlink()


def _remove_if_empty(folders: list[Path]) -> None:
    with contextlib.suppress(OSError):
        for folder in folders:
            folder.rmdir()
