"""Positions that a person lays out."""

from typing import Any

from fastapi import APIRouter

from schotten_env.core.formations import formation
from schotten_env.core.position import position_text
from schotten_env.core.position_checks import Slip
from schotten_env.engine.bits import members_of
from schotten_env.errors import SchottenError, printable
from schotten_env.game_files import Position
from schotten_env.rendering.scene import Stone, scene_of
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
        return Position.read(self.position, "This table", self.seat)


@router.post("/load")
def load(file: Uploaded) -> Json:
    if not isinstance(saved := file.read(), Position):
        raise SchottenError(f"{file.name} is a record of games, not a position. Open it under Review.")
    return {"position": saved.tidied(), "seat": saved.viewer}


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
    if game.is_over:
        slips = [Slip("This game is over. To go on from an earlier table, take back its last claim.", stops=True)]
    return {
        "scene": views.scene(scene),
        "file": position_text(position.seen_by(table.seat)),
        "slips": [{**slip._asdict(), "stones": members_of(slip.stones)} for slip in slips],
        "has_hand": bool(has_hand) or game.is_over,
        "ties": [index for index, stone in enumerate(scene.stones) if _is_tied(stone)],
    }


@router.post("/advice")
def advice(server: TheServer, question: Table) -> Json:
    game = question.read().movers_game()
    judge = server.judge(question.judge, game.rules)
    return views.advice(judge.advise(game), server.registry.spell(judge.name))


def _is_tied(stone: Stone) -> bool:
    if stone.owner is not None or any(len(side) < stone.size for side in stone.sides):
        return False
    return len({formation(side, "BLIND" in stone.modes) for side in stone.sides}) == 1
