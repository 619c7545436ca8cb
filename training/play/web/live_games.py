"""A saved game in play. Its file is the truth, and it takes one change at a time."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Generic, TypeVar

from schotten_env.errors import SchottenError, printable
from schotten_env.records import RecordFile, write_records
from training.play.session.match import Match
from training.play.session.session import Session
from training.play.web import views
from training.play.web.game_store import Saved
from training.play.web.refusals import Outdated
from training.play.web.views import Json

Played = TypeVar("Played", Session, Match)


class LiveGame(Generic[Played]):
    """A page sends the `version` of the view that it acts on. So a second tab or click finds the game changed."""

    def __init__(self, path: Path, seat: Callable[[RecordFile], Played], describe: Callable[[Played], Json]) -> None:
        self._path, self._lock = path, threading.Lock()
        self._seat: Callable[[RecordFile], Played] = seat
        self._describe: Callable[[Played], Json] = describe
        self._saved: Saved | None = None
        self._view: Json = {}

    def view(self) -> Json:
        """It does not wait for an agent that is thinking."""
        if Saved.at(self._path) != self._saved:
            with self._lock:
                self._follow_file()
        return self._view

    @contextlib.contextmanager
    def held(self, version: str) -> Iterator[Played]:
        with self._lock:
            self._follow_file()
            if version != self._view["version"]:
                raise Outdated("The game has moved on, perhaps in another tab.")
            yield self._game

    def change(self, version: str, act: Callable[[Played], object]) -> Json:
        """The new view, with a frame for each move that `act` made."""
        with self.held(version) as game:
            known = len(game.history.steps)
            try:
                act(game)
            finally:  # an agent may fail in the middle of its turn
                self._view = self._describe(game) | {"unsaved": self._save()}
            return self._view | {"frames": [views.frame(step) for step in game.history.steps[known:]]}

    def _follow_file(self) -> None:
        if (saved := Saved.at(self._path)) != self._saved:
            self._game: Played = self._seat(saved.open())
            self._view, self._saved = self._describe(self._game), saved

    def _save(self) -> str | None:
        """A full disk is no reason to stop a game. Returns what to tell the person, if it failed."""
        try:
            write_records(self._path, [self._game.history.record])
        except SchottenError as error:
            return printable(f"{error} Saving will be tried again at each move.")
        self._saved = Saved.at(self._path)
        return None
