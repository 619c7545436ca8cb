"""What the server offers."""

import collections
import contextlib
import functools

from fastapi import APIRouter, Request

from schotten_env.engine.state import BASE_HAND, TACTIC_HAND
from schotten_env.errors import SchottenError, printable
from schotten_env.rendering.scene import Stone
from schotten_env.rules import MAX_ROUNDS
from training.play.session.seats import persons_seat
from training.play.web import moves, views
from training.play.web.agent_registry import AgentRegistry
from training.play.web.game_store import MAX_FILES, Saved, first_game, is_unplayed_try
from training.play.web.guard import MAX_BODY_BYTES
from training.play.web.state import TheServer
from training.play.web.views import Json

router = APIRouter()

_NAMES_LISTED = 12


@router.post("/secret")
async def secret(request: Request) -> Json:
    """The guard lets a ticket through to this route alone."""
    return {"secret": request.app.state.secret.text}


@router.get("/status")
async def status(server: TheServer) -> Json:
    return {"preparing": server.preparation.progress, "started": server.started}


@router.get("/offer")
def offer(server: TheServer) -> Json:
    agents = [
        {
            "key": key,
            "title": entry.title,
            "about": entry.about,
            "tactics": list(entry.names),
            "is_level": entry.is_level,
            "can_judge": entry.can_judge,
            "rules": entry.rules and entry.rules.to_dict(),
        }
        for key, entry in server.registry.entries().items()
    ]
    return {
        "agents": agents,
        "cards": moves.CARD_FACTS,
        "hand_sizes": {"base": BASE_HAND, "tactics": TACTIC_HAND},
        "side_sizes": {mode: Stone((), (mode,), None).size for mode in ("", "BLIND", "MUD")},
        "max_rounds": MAX_ROUNDS,
        "max_upload": MAX_BODY_BYTES,
    }


@router.get("/files")
def files(server: TheServer) -> list[Json]:
    """The latest first."""
    listed = []
    for key, path in server.store.paths().items():
        with contextlib.suppress(SchottenError):  # it has just been deleted
            saved = server.store.at(path)
            if contents := _contents(saved, server.registry):
                listed.append({"key": key, "modified": saved.modified, **contents})
    return sorted(listed, key=lambda each: -each["modified"])


@functools.lru_cache(2 * MAX_FILES)
def _contents(saved: Saved, registry: AgentRegistry) -> Json | None:
    try:
        first = first_game(file := saved.open())
    except SchottenError as error:
        return {"problem": printable(str(error))}
    if is_unplayed_try(saved.path.stem, first):
        return None
    names = collections.Counter(name for pair in file.pairings() for name in dict.fromkeys(pair))
    return {
        "games": len(file),
        "first": views.summary(first, registry),
        "players": [registry.spell(name) for name, _ in names.most_common(_NAMES_LISTED)],
        "is_own": persons_seat(first) is not None,
    }
