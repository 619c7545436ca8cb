"""Positions that a person lays out."""

from typing import Any

from fastapi import APIRouter

from schotten_env.core.position import position_text
from schotten_env.errors import SchottenError, printable
from schotten_env.game_files import Position, parse_saved
from schotten_env.rendering.scene import scene_of
from training.play.web import views
from training.play.web.bodies import Body, Player, Uploaded
from training.play.web.state import TheServer
from training.play.web.views import Json

router = APIRouter(prefix="/positions")


class Table(Body):
    position: dict[str, Any]  # its own reader checks it
    seat: Player = 0
    judge: str = "hard"

    def read(self) -> Position:
        return Position.read(self.position, "This table")


@router.post("/load")
def load(file: Uploaded) -> Json:
    saved = parse_saved(file.text, file.name)
    if not isinstance(saved, Position):
        raise SchottenError(f"{file.name} is a record of games, not a position. Open it under Review.")
    seat = saved.game.to_move if saved.authors_seat is None else saved.authors_seat
    return {"position": saved.tidied(), "seat": seat}


@router.post("/check")
def check(table: Table) -> Json:
    """A table that is half laid out is no error, so its `problem` is an ordinary answer."""
    try:
        position = table.read()
    except SchottenError as error:
        return {"problem": printable(str(error))}
    game = position.game
    scene = scene_of(game, game.to_move)
    slips, has_hand = position.slips(table.seat), position.known_hands[game.to_move] and scene.hands[game.to_move]
    return {
        "scene": views.scene(scene),
        "file": position_text(position.tidied()),
        "warnings": [slip.text for slip in slips] + ["Advice needs the hand of the player to move."] * (not has_hand),
        "can_advise": bool(has_hand) and not any(slip.stops for slip in slips),
    }


@router.post("/advice")
def advice(server: TheServer, question: Table) -> Json:
    game = question.read().movers_game()
    judge = server.judge(question.judge, game.rules)
    return views.advice(judge.advise(game), server.registry.spell(judge.name))
