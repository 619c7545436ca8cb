"""A run's folder: choosing it, and holding it against other runs."""

import contextlib
import os
import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from schotten_env.atomic import DRAFT, claim, numbered, writing
from schotten_env.errors import SchottenError, warn
from schotten_env.notices import notify
from training.runs.stopping import how_to_resume

CONFIG = "config.yaml"
METRICS = "metrics.jsonl"
CURVES = "curves.png"
LOCK = ".lock"

_RUN_FILES = (METRICS, "*.safetensors", CONFIG, CURVES)


class HeldFolder(contextlib.ExitStack):
    """Makes the folder, and keeps other runs out until it is closed. A kill lifts the lock too.

    With `new`, it is the first of NAME, NAME-2, ... that does not exist. A folder that is in use is waited for, up to
    `patience` seconds. Folders made here are removed again if nothing comes to be written in them.
    """

    def __init__(self, path: Path, new: bool = False, patience: float = 0.0) -> None:
        super().__init__()
        if not new and path.exists() and not path.is_dir():
            raise SchottenError(f"{path} is a file, and a run needs a folder. Choose another --out.")
        self._take(path, new, patience)

    def is_ours(self) -> bool:
        """False once the folder has been moved or deleted."""
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            return os.path.samestat(self._lock_file, (self.absolute / LOCK).stat())
        return False

    def renew(self) -> None:
        """Take a new folder, under the same name if no other run has it by now."""
        lost = self.path
        self._take(self.absolute, new=True, patience=0)
        warn(f"{lost} has been moved or deleted. The run goes on in a new folder, {self.path}.")

    def _take(self, path: Path, new: bool, patience: float) -> None:
        existed = [each for each in (path.absolute(), *path.absolute().parents) if each.exists()]
        with writing(path):
            self.path = claim(numbered(path, folder=True), folder=True) if new else path  # as the user gave it
            self.absolute = self.path.absolute()  # since the caller may change its current folder
            self.absolute.mkdir(parents=True, exist_ok=True)
            self.callback(_remove_if_empty, self.absolute, existed)
            self.callback(_lock(self.path, patience).release)
            self._lock_file = (self.absolute / LOCK).stat()
            self.callback(self._remove_lock_file)
            for name in _RUN_FILES:
                for draft in self.absolute.glob(DRAFT.format(name=name, digits="*")):
                    draft.unlink()

    def _remove_lock_file(self) -> None:
        with contextlib.suppress(OSError):  # Windows refuses, and there filelock removes it
            if self.is_ours():
                (self.absolute / LOCK).unlink()


def run_files(folder: Path) -> list[str]:
    """The names in the folder that a new run might replace."""
    return [path.name for name in _RUN_FILES for path in folder.glob(name)]


def refuse_used(folder: Path) -> None:
    if taken := run_files(folder):
        raise SchottenError(f"{folder} already holds a run ({taken[0]}). Choose another --out. {how_to_resume(folder)}")


def set_aside(path: Path) -> str:
    """Keep a copy of a file that is about to be replaced, and return the copy's name."""
    with writing(path):
        return Path(shutil.copyfile(path, claim(numbered(path.with_name(f"{path.name}.old"))))).name


def _lock(folder: Path, patience: float) -> FileLock:
    lock = FileLock(folder.absolute() / LOCK, thread_local=False)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        if patience:
            notify(f"{folder} is in use. Waiting up to {patience:.0f} s for that run to end.")
        with contextlib.suppress(Timeout):
            lock.acquire(timeout=patience)
    if not lock.is_locked:
        raise SchottenError(f"{folder} is in use by a run that is still going. Stop that one first.")
    return lock


def _remove_if_empty(folder: Path, existed: list[Path]) -> None:
    with contextlib.suppress(OSError):
        for each in (folder, *folder.parents):
            if each not in existed:
                each.rmdir()
