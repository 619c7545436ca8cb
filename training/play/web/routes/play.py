"""A person's game."""

import contextlib
import secrets
from collections.abc import Sequence
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import Field

from schotten_env.errors import SchottenError
from schotten_env.game_files import Position
from schotten_env.records import Record, record_line
from schotten_env.rules import Rules
from training.play.session.seats import seated
from training.play.session.session import Session
from training.play.web import views
from training.play.web.bodies import AtVersion, Body, Player, new_seed
from training.play.web.game_store import try_stem
from training.play.web.state import ServerState, TheServer, guarded_seat
from training.play.web.views import Json

router = APIRouter(prefix="/games")

_NOBODY = ("", "")


class Moment(Body):
    """Of a saved game."""

    file: str
    game: int
    move: int
    is_try: bool = False  # a second try at the next move, in which the moves before it cannot be undone


class NewGame(Body):
    """It starts from a deal under `rules`, unless it has a `moment` or a `position`. Player 0 opens a deal."""

    opponent: str | None = None  # for a `moment`: the one that the seat had then
    seat: Player | Literal["random"] = 0
    rules: Json = Field(default={})
    moment: Moment | None = None
    position: dict[str, Any] | None = None


class Move(AtVersion):
    move: str


class Undo(AtVersion):
    everything: bool = False


@router.post("")
def start(server: TheServer, wanted: NewGame) -> Json:
    seat = secrets.randbelow(2) if wanted.seat == "random" else wanted.seat
    record, players = _so_far(server, wanted)
    if record.game().is_over:
        raise SchottenError("The game is over there. Go back a move or more.")
    record = seated(record, seat, _opponent(server, wanted.opponent, (players[1 - seat], players[seat]), record.rules))
    at = wanted.moment
    stem = try_stem(at.file, at.game, at.move + 1) if at and at.is_try else "game"
    return {"key": server.store.add(stem, record_line(record))}


@router.get("/{key}")
def look(server: TheServer, key: str) -> Json:
    return server.game(key).view()


@router.post("/{key}/move")
def move(server: TheServer, key: str, made: Move) -> Json:
    return server.game(key).change(made.version, lambda session: session.play(made.move))


@router.post("/{key}/reply")
def reply(server: TheServer, key: str, at: AtVersion) -> Json:
    """The opponent's turn. It is asked for apart, so that the person's move shows while the opponent thinks."""
    return server.game(key).change(at.version, _play_opponent)


@router.post("/{key}/undo")
def undo(server: TheServer, key: str, at: Undo) -> Json:
    return server.game(key).change(at.version, lambda session: session.undo(at.everything))


@router.post("/{key}/redo")
def redo(server: TheServer, key: str, at: AtVersion) -> Json:
    return server.game(key).change(at.version, Session.redo)


@router.post("/{key}/hint")
def hint(server: TheServer, key: str, at: AtVersion) -> Json:
    with server.game(key).held(at.version) as session:
        session.require_turn()
        game = session.game.copy()
    judge = session.adviser.judge
    return views.advice(judge.advise(game), server.registry.spell(judge.name))


def _play_opponent(session: Session) -> None:
    """Their opening of the next round waits until the person has seen the end of this one."""
    for step in session.play_opponent():
        if step.new_round:
            break


def _opponent(server: ServerState, key: str | None, formers: Sequence[str], rules: Rules) -> str:
    """The one that is asked for, or else the first of the former players that can be had, or else the champion."""
    for name in () if key else formers:
        with contextlib.suppress(SchottenError):
            return server.registry.source_named(name, rules).name
    return server.registry.source(key or "hard", rules).name


def _so_far(server: ServerState, wanted: NewGame) -> tuple[Record, tuple[str, str]]:
    """With those who played it."""
    if wanted.position is not None:
        position = Position.read(wanted.position, "This table")
        position.check()
        return Record.starting_at(position.dealt_by(new_seed()), _NOBODY), _NOBODY
    if wanted.moment is None:
        return Record(Rules.written(wanted.rules), new_seed(), _NOBODY, []), _NOBODY
    record = server.store.find(wanted.moment.file).open().record(wanted.moment.game)
    so_far, seat = record.up_to(wanted.moment.move), guarded_seat(record)
    if seat is not None:
        # Once this game is over its cards can be seen, so they must not be those of one that is still being played.
        so_far = Record.starting_at(so_far.game().determinize(seat, new_seed()), _NOBODY)
    return Record.starting_at(so_far.game(), _NOBODY) if wanted.moment.is_try else so_far, record.players
