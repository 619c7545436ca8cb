"""Games as the page gets them. static/js/types.d.ts has the same shapes.

A person's game is described from its `History`, which holds only what their seat may see.
"""

import hashlib
import math
from collections.abc import Sequence
from typing import Any

from schotten_env.records import Record
from schotten_env.rendering.scene import Scene, scene_of
from training.agents.loading import network_of
from training.analysis.insight import look_inside
from training.analysis.judge import Judge
from training.analysis.reasons import reasons
from training.analysis.results import MARKS, Advice, Decision, mark_for
from training.networks.policy import Policy
from training.play.session.history import History, Step
from training.play.session.match import Match
from training.play.session.session import Session
from training.play.web import moves
from training.play.web.agent_registry import AgentRegistry

Json = dict[str, Any]

_LEAST_LOSS = 0.01
_TARGETED_RUSES = ("STRATEGIST", "BANSHEE", "TRAITOR")


def scene(seen: Scene) -> Json:
    stones = [{**vars(stone), "size": stone.size} for stone in seen.stones]
    return {**vars(seen), "rules": seen.rules.to_dict(), "stones": stones}


def entry(step: Step) -> Json:
    """A line of the move list. Step 0 has no move, and a card that went back face down cannot be taken apart."""
    is_whole = step.move and not step.move.endswith(" card")
    return {
        "number": step.number,
        "round": step.scene.round,
        "player": step.player,
        "text": step.move,
        "move": moves.move(step.move) if is_whole else None,
        "drawn": step.drawn,
        "claimed": [claim.stone for claim in step.claims],
        "outcomes": step.outcomes(),
        "ends_round": step.new_round,
    }


def frame(step: Step) -> Json:
    return entry(step) | {"scene": scene(step.scene)}


def game(session: Session) -> Json:
    is_asked = not (session.game.is_over or session.awaits_opponent)
    return _progress(session.history) | {
        "question": moves.question(session.game, session.history.scene()) if is_asked else None,
        "can_undo": bool(session.turn_starts()),
        "can_redo": bool(session.undone),
        "round_end": frame(last) if (last := session.history.steps[-1]).new_round else None,
    }


def match(watched: Match) -> Json:
    position, policy, insight = watched.history.game, network_of(watched.mover), None
    if isinstance(policy, Policy) and not position.is_over:
        found = look_inside(policy, position)
        shares = [{**moves.move(text), "share": share} for text, share in found.policy.items()]
        insight = {"chance": found.chance, "policy": shares, "guess": found.guess}
    return _progress(watched.history) | {"insight": insight}


def advice(found: Advice, adviser: str) -> Json:
    return {**found, "adviser": adviser, "moves": [{**each, **moves.move(each["move"])} for each in found["moves"]]}


def decision(found: Decision, record: Record, judge: Judge) -> Json:
    """With the better move and its reasons, if it is enough better to be shown."""
    shown = {**found, "move": moves.move(found["move"]), "badge": _badge(found["loss"], found["error"])}
    shown |= {"better": None, "choice": None, "reasons": []}
    if found["loss"] < _LEAST_LOSS:
        return shown
    before, better = record.game(made := found["number"] - 1), [found["best"]]
    if found["best"] in _TARGETED_RUSES:
        (after := before.copy()).play(found["best"])
        better.append(judge.advise(after)["moves"][0]["move"])
    why = reasons(before, better, record.moves[made : made + 1 + (found["move"] in _TARGETED_RUSES)])
    return shown | dict(zip(("better", "choice"), map(moves.move, better), strict=False)) | {"reasons": why}


def turn(found: Sequence[Decision], record: Record, judge: Judge) -> Json:
    """Several decisions as one, whose losses add up. The better move is for the first that has one, number `at`."""
    loss = min(sum(each["loss"] for each in found), found[0]["chance"])
    error = math.hypot(*(each["error"] for each in found))
    at = next((index for index, each in enumerate(found) if each["loss"] >= _LEAST_LOSS), 0)
    return decision(found[at], record, judge) | {
        "moves": [moves.move(each["move"]) for each in found],
        "at": at,
        "chance": found[0]["chance"],
        "exact": found[0]["exact"],
        "loss": loss,
        "error": error,
        "badge": _badge(loss, error),
        "is_best": loss < _LEAST_LOSS,
    }


def summary(record: Record, registry: AgentRegistry) -> Json:
    """A line in a list of games."""
    end = scene_of(record.game(), 0, names=record.players, spell=registry.spelling(record.players))
    result, names = end.status if end.to_move is None else None, [*map(registry.spell, record.players)]
    return {"names": names, "rules": record.rules.to_dict(), "moves": len(record.moves), "result": result}


def _badge(loss: float, error: float) -> str | None:
    """The mark, or that the loss would have one if it were clear of the noise."""
    return mark_for(loss, error) or ("uncertain" if loss >= min(MARKS.values()) else None)


def _progress(history: History) -> Json:
    played = str([history.steps[0].scene, *(step.move for step in history.steps)])  # all of it seen by the viewer
    return {
        "version": hashlib.sha256(played.encode()).hexdigest()[:16],
        "scene": scene(history.scene()),
        "log": [entry(step) for step in history.steps[1:]],
        "winner": history.game.winner,
    }
