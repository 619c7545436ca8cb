"""The folder of saved games. A request names a file by its key in the listing, and never by a path."""

import contextlib
import functools
import threading
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from schotten_env.atomic import numbered, save_new, saving, writing
from schotten_env.errors import SchottenError, printable, shown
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
    unsaved: str | None  # what it should hold, and will once it can be written

    def open(self) -> RecordFile:
        return _open(self)


class _Change(NamedTuple):
    before: str  # what the file holds
    after: str
    failure: str = ""


class GameStore:
    """A change that cannot be written, as on a full disk, is kept here until it can. It counts as made meanwhile."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.expanduser().absolute()
        with writing(folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._unsaved: dict[Path, _Change] = {}
        self.set_aside: str | None = None  # the key of the latest such change that needed a file of its own
        self._lock = threading.RLock()

    def paths(self) -> dict[str, Path]:
        return {_key(path): path for path in (*self._unsaved, *filter(Path.is_file, self._folder.glob("*.jsonl")))}

    def find(self, key: str) -> Saved:
        if (path := self.paths().get(key)) is None:
            raise _not_saved(key)
        return self.at(path)

    def at(self, path: Path) -> Saved:
        if change := self._unsaved.get(path):
            return Saved(path, 0, (0, 0), change.after)
        try:
            status = path.stat()
        except OSError:
            raise _not_saved(_key(path)) from None
        return Saved(path, status.st_mtime, (status.st_size, status.st_ino), None)

    def add(self, stem: str, text: str) -> str:
        """Save a new file, with a number after `stem` if that is taken. Returns its key."""
        if len(self.paths()) >= MAX_FILES:
            raise SchottenError(f"The folder of saved games is full, with {MAX_FILES:,} files. Move some away.")
        return _key(save_new(text.encode(), numbered(self._folder / f"{stem}.jsonl")))

    def replace(self, path: Path, before: str, after: str) -> None:
        """Raises `Outdated` if the file no longer holds `before`, as when another server has come first."""
        with self._lock:
            if waiting := self._unsaved.get(path):
                self._unsaved[path] = waiting._replace(after=after)
                self.catch_up()
                return
            try:
                self._write(path, _Change(before, after))
            except Outdated:
                raise
            except SchottenError as error:
                self._unsaved[path] = _Change(before, after, printable(str(error)).rpartition(". ")[0] + ".")

    def catch_up(self) -> None:
        """Try the changes that wait. One whose file has changed meanwhile gets a file of its own."""
        with self._lock:
            for path, change in list(self._unsaved.items()):
                with contextlib.suppress(SchottenError):
                    try:
                        self._write(path, change)
                    except Outdated:
                        self.set_aside = _key(save_new(change.after.encode(), numbered(path)))
                    del self._unsaved[path]

    def unsaved(self) -> dict[str, str]:
        """What each file should hold and does not yet, by the cause."""
        return {change.failure: change.after for change in list(self._unsaved.values())}

    def _write(self, path: Path, change: _Change) -> None:
        with writing(path), FileLock(self._folder / ".lock", _LOCK_SECONDS):
            if not path.is_file() or read_text(path, MAX_FILE_BYTES) != change.before:
                raise Outdated
            with saving(path) as file:
                file.write(change.after.encode())


def first_game(file: RecordFile) -> Record:
    """A file opens if any of its first lines is a game, so that a broken line loses no other."""
    with contextlib.suppress(SchottenError):
        return file.record(1)
    games = (each for each in file.each(range(_FIRST_LINES)).values() if isinstance(each, Record))
    return next(games, None) or file.record(1)


@functools.lru_cache(4)
def _open(saved: Saved) -> RecordFile:
    return RecordFile(saved.unsaved or read_text(saved.path, MAX_FILE_BYTES), saved.path.name)


def _key(path: Path) -> str:
    """A name that is not UTF-8 cannot be sent as it is."""
    return path.stem.encode(errors="backslashreplace").decode()


def _not_saved(key: str) -> NotOffered:
    return NotOffered(f"There is no saved game {shown(key)}. Choose one from the list.")
