"""Saved games, and their analysis."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from schotten_env.errors import SchottenError
from schotten_env.game_files import parse_saved
from schotten_env.records import RecordFile, record_line
from training.play.session.history import History
from training.play.session.seats import usual_seat
from training.play.web import views
from training.play.web.bodies import Uploaded
from training.play.web.state import TheServer, guarded_seat
from training.play.web.views import Json

router = APIRouter(prefix="/files")

_PAGE = 50


@router.post("")
def upload(server: TheServer, file: Uploaded) -> Json:
    saved = parse_saved(file.text, file.name)
    if not isinstance(saved, RecordFile):
        raise SchottenError(f"{file.name} is a position, not a record of games. Load it under Set up.")
    lines = [record_line(record) for record in saved]
    return {"key": server.store.add("upload", "".join(lines)), "games": len(lines)}


@router.get("/{key}")
def games(server: TheServer, key: str, page: Annotated[int, Query(ge=1)] = 1) -> Json:
    file, numbers = server.store.find(key).open(), range((page - 1) * _PAGE + 1, page * _PAGE + 1)
    listed = zip(numbers, file.records(numbers), strict=False)
    rows = [{"number": number, **views.summary(record, server.registry.spell)} for number, record in listed]
    return {"games": rows, "pages": -(-len(file) // _PAGE)}


@router.get("/{key}/{number}")
def replay(
    server: TheServer,
    key: str,
    number: int,
    seat: Annotated[int | None, Query(ge=0, le=1)] = None,
    reveal: bool = False,
) -> Json:
    file = server.store.find(key).open()
    record = file.record(number)
    is_guarded = guarded_seat(record) is not None
    viewer = usual_seat(file, number) if seat is None or is_guarded else seat
    history = History(record, viewer, reveal and not is_guarded, server.registry.spell)
    return {
        "frames": [views.frame(step) for step in history.steps],
        "is_guarded": is_guarded,
        "is_over": history.game.is_over,
        "games": len(file),
    }


@router.post("/{key}/{number}/analysis")
def analysis(server: TheServer, key: str, number: int, judge: str = "hard") -> Json:
    return server.review(server.store.find(key), number, judge).more()


@router.get("/{key}/{number}/record")
def record(server: TheServer, key: str, number: int) -> Response:
    found = server.store.find(key).open().record(number)
    if not found.game().is_over:
        raise SchottenError("A record gives away every card, so it is sent only when its game is over.")
    return Response(record_line(found), media_type="application/jsonl")
