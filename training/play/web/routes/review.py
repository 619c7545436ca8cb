"""Saved games, and their analysis."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from schotten_env.errors import SchottenError, printable
from schotten_env.records import Record, RecordFile, record_line
from training.play.session.history import History
from training.play.session.seats import usual_seat
from training.play.web import views
from training.play.web.bodies import Uploaded
from training.play.web.game_store import first_game
from training.play.web.state import TheServer, guarded_seat
from training.play.web.views import Json

router = APIRouter(prefix="/files")

_PAGE = 50


@router.post("")
def upload(server: TheServer, file: Uploaded) -> Json:
    if not isinstance(saved := file.read(), RecordFile):
        raise SchottenError(f"{file.name} is a position, not a record of games. Load it under Set up.")
    first_game(saved)  # the others are checked when they are listed
    return {"key": server.store.add(file.stem, saved.text), "games": len(saved)}


@router.get("/{key}")
def games(server: TheServer, key: str, page: Annotated[int, Query(ge=1)] = 1) -> Json:
    file, numbers = server.store.find(key).open(), range((page - 1) * _PAGE + 1, page * _PAGE + 1)
    rows = [
        {"number": number}
        | (views.summary(each, server.registry) if isinstance(each, Record) else {"problem": printable(str(each))})
        for number, each in file.each(numbers).items()
    ]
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
    history = History(record, viewer, reveal and not is_guarded, server.registry.spelling(record.players))
    return {
        "frames": [views.frame(step) for step in history.steps],
        "is_guarded": is_guarded,
        "is_over": history.game.is_over,
        "games": len(file),
        "page": -(-number // _PAGE),
        "players": [*map(server.registry.spell, record.players)],
    }


@router.post("/{key}/{number}/analysis")
def analysis(server: TheServer, key: str, number: int, judge: str = "hard") -> Json:
    return server.review(server.store.find(key), number, judge).more()


@router.get("/{key}/{number}/turns/{move}")
def verdict(server: TheServer, key: str, number: int, move: Annotated[int, Path(ge=1)], judge: str = "hard") -> Json:
    """On one move and the rest of its turn."""
    record = server.store.find(key).open().record(number)
    game = record.up_to(move).game(move - 1)
    if guarded_seat(record) not in (None, game.to_move):
        raise SchottenError("Your opponent's moves are judged only when the game is over.")
    chosen, decisions = server.judge(judge, record.rules), []
    for at, made in enumerate(record.moves[move - 1 :], move):
        decisions.append(chosen.decision(game, made, at))
        game.play(made)
        if game.phase == "play":
            break
    return views.turn(decisions, record, chosen)


@router.get("/{key}/{number}/record")
def record(server: TheServer, key: str, number: int) -> Response:
    found = server.store.find(key).open().record(number)
    if not found.game().is_over:
        raise SchottenError("A record gives away every card, so it is sent only when its game is over.")
    return Response(record_line(found), media_type="application/jsonl")
