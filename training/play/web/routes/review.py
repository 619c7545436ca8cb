"""Saved games, and their analysis."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from schotten_env.errors import SchottenError
from schotten_env.records import RecordFile, record_line
from schotten_env.saved import parse_saved
from training.play.session.history import History
from training.play.session.seats import usual_seat
from training.play.web import views
from training.play.web.bodies import Uploaded
from training.play.web.club import TheClub, guarded_seat
from training.play.web.views import Json

router = APIRouter(prefix="/files")

_PAGE = 50


@router.post("")
def upload(club: TheClub, file: Uploaded) -> Json:
    saved = parse_saved(file.text, file.name)
    if not isinstance(saved, RecordFile):
        raise SchottenError(f"{file.name} is a position, not a record of games. Load it under Set up.")
    lines = [record_line(record) for record in saved]
    return {"key": club.library.add("upload", "".join(lines)), "games": len(lines)}


@router.get("/{key}")
def games(club: TheClub, key: str, page: Annotated[int, Query(ge=1)] = 1) -> Json:
    file, numbers = club.library.find(key).open(), range((page - 1) * _PAGE + 1, page * _PAGE + 1)
    listed = zip(numbers, file.records(numbers), strict=False)
    rows = [{"number": number, **views.summary(record, club.roster.spell)} for number, record in listed]
    return {"games": rows, "pages": -(-len(file) // _PAGE)}


@router.get("/{key}/{number}")
def replay(
    club: TheClub, key: str, number: int, seat: Annotated[int | None, Query(ge=0, le=1)] = None, reveal: bool = False
) -> Json:
    file = club.library.find(key).open()
    record = file.record(number)
    is_guarded = guarded_seat(record) is not None
    viewer = usual_seat(file, number) if seat is None or is_guarded else seat
    history = History(record, viewer, reveal and not is_guarded, club.roster.spell)
    return {
        "frames": [views.frame(step) for step in history.steps],
        "is_guarded": is_guarded,
        "is_over": history.game.is_over,
        "games": len(file),
    }


@router.post("/{key}/{number}/analysis")
def analysis(club: TheClub, key: str, number: int, judge: str = "hard") -> Json:
    return club.review(club.library.find(key), number, judge).more()


@router.get("/{key}/{number}/record")
def record(club: TheClub, key: str, number: int) -> Response:
    found = club.library.find(key).open().record(number)
    if not found.game().is_over:
        raise SchottenError("A record gives away every card, so it is sent only when its game is over.")
    return Response(record_line(found), media_type="application/jsonl")
