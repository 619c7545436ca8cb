"""The folder of saved games. A request names a file by its key in the listing, and never by a path."""

import contextlib
import functools
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from schotten_env.atomic import numbered, save_new, saving, writing
from schotten_env.errors import SchottenError, shown
from schotten_env.files import read_text
from schotten_env.records import MAX_FILE_BYTES, Record, RecordFile
from training.play.web.refusals import NotOffered, Outdated

MAX_FILES = 1000
_FIRST_LINES = 50
_LOCK_SECONDS = 2.0


class Saved(NamedTuple):
    """A game's file as it was at one moment."""

    path: Path
    modified: float
    identity: tuple[int, int]  # its size and inode, since the clock may be too coarse to tell two saves apart

    def open(self) -> RecordFile:
        return _open(self)


class GameStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.expanduser().absolute()
        with writing(folder):
            self._folder.mkdir(parents=True, exist_ok=True)

    def paths(self) -> dict[str, Path]:
        return {_key(path): path for path in self._folder.glob("*.jsonl") if path.is_file()}

    def find(self, key: str) -> Saved:
        if (path := self.paths().get(key)) is None:
            raise _not_saved(key)
        return self.at(path)

    def at(self, path: Path) -> Saved:
        try:
            status = path.stat()
        except OSError:
            raise _not_saved(_key(path)) from None
        return Saved(path, status.st_mtime, (status.st_size, status.st_ino))

    def add(self, stem: str, text: str) -> str:
        """Save a new file, with a number after `stem` if that is taken. Returns its key."""
        if len(self.paths()) >= MAX_FILES:
            raise SchottenError(f"The folder of saved games is full, with {MAX_FILES:,} files. Move some away.")
        return _key(save_new(text.encode(), numbered(self._folder / f"{stem}.jsonl")))

    def replace(self, path: Path, before: str, after: str) -> None:
        """Raises `Outdated` if the file no longer holds `before`, as when another server has come first."""
        with writing(path), FileLock(self._folder / ".lock", _LOCK_SECONDS):
            if not path.is_file() or read_text(path, MAX_FILE_BYTES) != before:
                raise Outdated
            with saving(path) as file:
                file.write(after.encode())


def first_game(file: RecordFile) -> Record:
    """A file opens if any of its first lines is a game, so that a broken line loses no other."""
    with contextlib.suppress(SchottenError):
        return file.record(1)
    games = (each for each in file.each(range(_FIRST_LINES)).values() if isinstance(each, Record))
    return next(games, None) or file.record(1)


@functools.lru_cache(4)
def _open(saved: Saved) -> RecordFile:
    return RecordFile(read_text(saved.path, MAX_FILE_BYTES), saved.path.name)


def _key(path: Path) -> str:
    """A name that is not UTF-8 cannot be sent as it is."""
    return path.stem.encode(errors="backslashreplace").decode()


def _not_saved(key: str) -> NotOffered:
    return NotOffered(f"There is no saved game {shown(key)}. Choose one from the list.")
