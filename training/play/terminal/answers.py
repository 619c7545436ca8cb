"""Asking a person for a decision, and understanding the short ways to answer."""

import contextlib

from schotten_env.core.notation import move_text, parse_move
from schotten_env.errors import SchottenError, shown
from schotten_env.game import Game

_PROMPTS = {
    "play": "Your move> ",
    "strategist": "Your card, and its new stone (r7 5) or none to discard it (r7)> ",
    "banshee": "Their card to discard> ",
    "traitor": "Their card, and the stone to take it to (r7 5)> ",
    "recruiter_draw": "Recruit from which deck: (c)lan or (t)actic> ",
    "recruiter_return": "A card to put under its deck> ",
    "draw": "Draw from which deck: (c)lan or (t)actic> ",
}
# The verbs that a question already implies.
_VERBS = {
    "strategist": ("move", "discard"),
    "banshee": ("discard",),
    "traitor": ("move",),
    "recruiter_draw": ("draw",),
    "recruiter_return": ("return",),
    "draw": ("draw",),
}
_DECKS = {"c": "clan", "t": "tactic"}


def prompt_for(game: Game) -> str:
    return "You cannot place a card. Type pass> " if game.legal_moves() == ["pass"] else _PROMPTS[game.phase]


def understand(typed: str, game: Game) -> str:
    """The move that an answer to `prompt_for` means, legal or not."""
    if game.phase == "play":
        return move_text(parse_move(typed))
    for reading in [*(f"{verb} {_DECKS.get(typed.lower(), typed)}" for verb in _VERBS[game.phase]), typed]:
        with contextlib.suppress(SchottenError):
            return move_text(parse_move(reading))
    raise SchottenError(f"Cannot read the answer {shown(typed)}. Your choices: {list_moves(game)}.")


def list_moves(game: Game) -> str:
    """The legal moves in brief: `R7, G2 on 1 2 5; BANSHEE`, or `move R7, G2 to 1 5; discard R7, G2`."""
    places: dict[str, list[str]] = {}
    for move in game.legal_moves():
        what, _, stone = move.partition("@")
        places.setdefault(what, []).extend(stone)
    alike: dict[tuple[str, str], list[str]] = {}
    for what, stones in places.items():
        verb, _, card = what.rpartition(" ")
        where = f"{'to' if verb else 'on'} {' '.join(stones)}" if stones else ""
        alike.setdefault((verb, where), []).append(card)
    return "; ".join(f"{verb} {', '.join(cards)} {where}".strip() for (verb, where), cards in alike.items())
