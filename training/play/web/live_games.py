"""A saved game in play. Its file is the truth, and it takes one change at a time."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from schotten_env.records import RecordFile, record_line
from training.play.session.match import Match
from training.play.session.session import Session
from training.play.web import views
from training.play.web.game_store import GameStore, Saved
from training.play.web.refusals import Outdated
from training.play.web.views import Json

Played = TypeVar("Played", Session, Match)


class LiveGame(Generic[Played]):
    """A page sends the `version` of the view that it acts on. So a second tab or click finds the game changed."""

    def __init__(
        self, store: GameStore, path: Path, seat: Callable[[RecordFile], Played], describe: Callable[[Played], Json]
    ) -> None:
        self._store, self._path, self._lock = store, path, threading.Lock()
        self._seat: Callable[[RecordFile], Played] = seat
        self._describe: Callable[[Played], Json] = describe
        self._saved: Saved | None = None
        self._text: str | None = None  # of the file that `_game` follows
        self._view: Json = {}

    def view(self) -> Json:
        """It does not wait for an agent that is thinking."""
        if self._store.at(self._path) != self._saved and self._lock.acquire(blocking=not self._view):
            try:
                self._follow_file()
            finally:
                self._lock.release()
        return self._view

    @contextlib.contextmanager
    def held(self, version: str) -> Iterator[Played]:
        with self._lock:
            self._follow_file()
            if version != self._view["version"]:
                raise Outdated
            yield self._game

    def change(self, version: str, act: Callable[[Played], object]) -> Json:
        """The new view, with a frame for each move that `act` made."""
        with self.held(version) as game:
            known = len(game.history.steps)
            try:
                act(game)
            finally:  # an agent may fail in the middle of its turn
                before, after = self._text, record_line(game.history.record)
                self._text = self._saved = None  # so that the game is read again if the file has changed
                self._store.replace(self._path, before or "", after)
                self._text, self._view = after, self._describe(game)
            return self._view | {"frames": [views.frame(step) for step in game.history.steps[known:]]}

    def _follow_file(self) -> None:
        file = (saved := self._store.at(self._path)).open()
        if file.text != self._text:
            self._game: Played = self._seat(file)
            self._view = self._describe(self._game)
        self._text, self._saved = file.text, saved
