"""All that one server holds: its agents, its saved games, and those of them that are open."""

import functools
import threading
import time
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from schotten_env.errors import SchottenError
from schotten_env.records import Record, RecordFile
from schotten_env.rules import Rules
from training.analysis.judge import Judge
from training.play.session.match import Match
from training.play.session.seats import persons_seat
from training.play.session.session import Session
from training.play.web import views
from training.play.web.agent_registry import AgentRegistry
from training.play.web.game_store import GameStore, Saved
from training.play.web.live_games import LiveGame
from training.play.web.preparation import Preparation
from training.play.web.reviews import Reviewing

MAX_OPEN = 32  # of each: games, matches and reviews. One that is dropped opens again from its file.


class ServerState:
    def __init__(self, registry: AgentRegistry, store: GameStore) -> None:
        self.registry, self.store, self.preparation = registry, store, Preparation()
        self.started = time.time()  # so that a page can tell a restart
        self._opening = threading.Lock()  # or two requests at once could each open the same game
        self._games = functools.lru_cache(MAX_OPEN)(self._open_game)
        self._matches = functools.lru_cache(MAX_OPEN)(self._open_match)
        self.review = functools.lru_cache(MAX_OPEN)(self._open_review)

    def game(self, key: str) -> LiveGame[Session]:
        with self._opening:
            return self._games(self.store.find(key).path)

    def match(self, key: str) -> LiveGame[Match]:
        with self._opening:
            return self._matches(self.store.find(key).path)

    def judge(self, key: str, rules: Rules) -> Judge:
        return Judge.of(self.registry.source(key, rules).make(0), rules)

    def _open_game(self, path: Path) -> LiveGame[Session]:
        return LiveGame(self.store, path, self._session_of, views.game)

    def _open_match(self, path: Path) -> LiveGame[Match]:
        return LiveGame(self.store, path, self._match_of, views.match)

    def _open_review(self, saved: Saved, number: int, judge: str) -> Reviewing:
        record = saved.open().record(number)
        seat = guarded_seat(record)
        return Reviewing(record, self.judge(judge, record.rules), (0, 1) if seat is None else (seat,))

    def _session_of(self, file: RecordFile) -> Session:
        record = _only_record(file)
        if (seat := persons_seat(record)) is None:
            raise SchottenError("You have no seat in this game. Review it, and play on from there.")
        opponent = self.registry.source_named(record.players[1 - seat], record.rules).make(record.seed)
        return Session(record, seat, opponent, self.registry.spelling(record.players))

    def _match_of(self, file: RecordFile) -> Match:
        record = _only_record(file)
        if persons_seat(record) is not None:
            raise SchottenError("This game is yours to play, and cannot be watched.")
        sources = [self.registry.source_named(name, record.rules) for name in record.players]
        agents = [source.make(record.seed ^ player) for player, source in enumerate(sources)]
        return Match(record, agents, self.registry.spelling(record.players))


def guarded_seat(record: Record) -> int | None:
    """The person's, while their game is unfinished. Nothing that this seat cannot see may then be sent."""
    return None if record.game().is_over else persons_seat(record)


def _only_record(file: RecordFile) -> Record:
    if len(file) > 1:
        raise SchottenError(f"{file.source} holds several games. Review one, and play on from there.")
    return file.record(1)


async def _server_of(request: Request) -> ServerState:
    return request.app.state.server


TheServer = Annotated[ServerState, Depends(_server_of)]
