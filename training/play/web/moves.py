"""Cards and moves taken apart and put into words, so that the page needs to know no rule and no notation."""

from typing import Any

from schotten_env.core.notation import CARD_NAMES, COLOUR_LETTERS, DECK_NAMES, card_name, parse_card, parse_move
from schotten_env.core.refusals import why_unplayable
from schotten_env.engine import actions
from schotten_env.engine.cards import CARDS, CLAN_CARDS
from schotten_env.game import Game
from schotten_env.rendering.scene import Scene
from schotten_env.text.tactic_cards import TACTIC_CARDS

_COLOURS = dict(zip(COLOUR_LETTERS, ("red", "green", "blue", "yellow", "purple", "brown"), strict=True))
_PACK = [card_name(card) for card in range(CARDS)]
CARD_FACTS = {
    **{name: {"title": f"{_COLOURS[name[0]]} {name[1]}", "kind": "clan", "copies": 1} for name in _PACK[:CLAN_CARDS]},
    **{name: {**card._asdict(), "copies": _PACK.count(name)} for name, card in TACTIC_CARDS.items()},
}
# For each kind of action: where its card is taken from, where it goes, and the words.
_KINDS = {
    actions.PLACING: ("hand", "stone", "Play {card} on stone {stone}"),
    actions.PLAYING_RUSE: ("hand", "discard", "Play the {card}"),
    actions.MOVING: ("table", "stone", "Move {card} to stone {stone}"),
    actions.DISCARDING: ("table", "discard", "Discard {card}"),
    actions.RETURNING: ("hand", "deck", "Put {card} under its deck"),
    actions.DRAWING: (None, "deck", "Draw a {deck} card"),
    actions.PASSING: (None, None, "Pass"),
}
_PROMPTS = {
    "play": "Choose a card, and then a stone.",
    "pass": "You cannot place a clan card, so you may pass.",
    "strategist": "Strategist: choose one of your cards on the table, then a stone or the discards.",
    "banshee": "Banshee: choose one of their cards, and discard it.",
    "traitor": "Traitor: choose one of their clan cards, then a stone to take it to.",
    "recruiter_draw": "Recruiter: draw from either deck ({pending} to go).",
    "recruiter_return": "Recruiter: choose a card to put under its deck ({pending} to go).",
    "draw": "Draw a card from either deck.",
}


def move(text: str) -> dict[str, Any]:
    """`stone` counts from 0."""
    kind, number, stone = actions.split(parse_move(text))
    origin, target, words = _KINDS[kind]
    card = CARD_NAMES[number] if origin else None
    deck = DECK_NAMES[number >= CLAN_CARDS if origin else number] if target == "deck" else None
    return {
        "text": text,
        "card": card,
        "origin": origin,
        "target": target,
        "stone": stone if target == "stone" else None,
        "deck": deck,
        "words": words.format(card=CARD_FACTS[card]["title"] if card else "", stone=stone + 1, deck=deck),
    }


def question(game: Game, scene: Scene) -> dict[str, Any]:
    """What the mover is asked, the answers, and why any card in their hand cannot be played."""
    choices, mover, state = [move(text) for text in game.legal_moves()], game.to_move, game.get_state()[0]
    prompt = _PROMPTS["pass" if "pass" in game.legal_moves() else game.phase]
    playable = {choice["card"] for choice in choices}
    blocked = set(scene.hands[mover]) - playable if game.phase == "play" else ()
    return {
        "prompt": prompt.format(pending=state["pending"]),
        "choices": choices,
        "side": mover if game.phase == "strategist" else 1 - mover,  # whose cards a ruse takes from the table
        "reasons": {card: f"Not now: {why_unplayable(state, parse_card(card))}." for card in blocked},
    }
