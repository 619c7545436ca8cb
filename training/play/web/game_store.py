"""The folder of saved games. A request names a file by its key in the listing, and never by a path."""

import functools
from pathlib import Path
from typing import NamedTuple

from schotten_env.atomic import numbered, save_new, writing
from schotten_env.errors import SchottenError, shown
from schotten_env.files import read_text
from schotten_env.records import MAX_FILE_BYTES, RecordFile
from training.play.web.refusals import NotOffered

MAX_FILES = 1000


class Saved(NamedTuple):
    """A file as it was at one moment."""

    path: Path
    modified: float
    identity: tuple[int, int]  # its size and inode, since the clock may be too coarse to tell two saves apart

    @classmethod
    def at(cls, path: Path) -> "Saved":
        try:
            status = path.stat()
        except OSError:
            raise _not_saved(path.stem) from None
        return cls(path, status.st_mtime, (status.st_size, status.st_ino))

    def open(self) -> RecordFile:
        return _open(self)


class GameStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.expanduser().absolute()
        with writing(folder):
            self._folder.mkdir(parents=True, exist_ok=True)

    def paths(self) -> dict[str, Path]:
        return {path.stem: path for path in self._folder.glob("*.jsonl") if path.stem.isprintable() and path.is_file()}

    def find(self, key: str) -> Saved:
        if (path := self.paths().get(key)) is None:
            raise _not_saved(key)
        return Saved.at(path)

    def add(self, stem: str, text: str) -> str:
        """Save a new file, with a number after `stem` if that is taken. Returns its key."""
        if len(self.paths()) >= MAX_FILES:
            raise SchottenError(f"The folder of saved games is full, with {MAX_FILES:,} files. Move some away.")
        return save_new(text.encode(), numbered(self._folder / f"{stem}.jsonl")).stem


@functools.lru_cache(4)
def _open(saved: Saved) -> RecordFile:
    return RecordFile(read_text(saved.path, MAX_FILE_BYTES), saved.path.name)


def _not_saved(key: str) -> NotOffered:
    return NotOffered(f"There is no saved game {shown(key)}. Choose one from the list.")
