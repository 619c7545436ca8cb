"""The folder of saved games. A request names a file by its key in the listing, and never by a path."""

import contextlib
import functools
import itertools
import re
from pathlib import Path
from typing import NamedTuple

from schotten_env.atomic import numbered, save_new, saving, writing
from schotten_env.errors import SchottenError, shown
from schotten_env.records import Record, RecordFile, read_lines
from training.play.web.refusals import NotOffered, Outdated

MAX_FILES = 1000
_FIRST_LINES = 50
_LONGEST_TRIED_KEY = 50
_TRY = re.compile(r".* try at move \d+(-\d+)?")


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
        """Save a new file, with a number after `stem` if that holds something else. Returns its key."""
        for path in itertools.takewhile(Path.is_file, numbered(self._folder / f"{stem}.jsonl")):
            if path.stat().st_size == len(text.encode()) and read_lines(path) == text:
                return _key(path)
        if len(self.paths()) >= MAX_FILES:
            raise SchottenError(f"The folder of saved games is full, with {MAX_FILES:,} files. Move some away.")
        return _key(save_new(text.encode(), numbered(self._folder / f"{stem}.jsonl")))

    def replace(self, path: Path, before: str, after: str) -> None:
        """Raises `Outdated` if the file no longer holds `before`, as when another server has come first."""
        if not path.is_file() or read_lines(path) != before:
            raise Outdated
        with saving(path) as file:
            file.write(after.encode())


def try_stem(key: str, game: int, move: int) -> str:
    """The name for a second try at a move of a saved game."""
    return f"{key[:_LONGEST_TRIED_KEY]}{f' game {game}' * (game > 1)} try at move {move}"


def is_unplayed_try(key: str, record: Record) -> bool:
    return not record.moves and bool(_TRY.fullmatch(key))


def first_game(file: RecordFile) -> Record:
    """A file opens if any of its first lines is a game, so that a broken line loses no other."""
    with contextlib.suppress(SchottenError):
        return file.record(1)
    games = (each for each in file.each(range(_FIRST_LINES)).values() if isinstance(each, Record))
    return next(games, None) or file.record(1)


@functools.lru_cache(4)
def _open(saved: Saved) -> RecordFile:
    return RecordFile(read_lines(saved.path), saved.path.name)


def _key(path: Path) -> str:
    """A name that is not UTF-8 cannot be sent as it is."""
    return path.stem.encode(errors="backslashreplace").decode()


def _not_saved(key: str) -> NotOffered:
    return NotOffered(f"There is no saved game {shown(key)}. Choose one from the list.")
