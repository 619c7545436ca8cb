"""Cards and moves as text. docs/rules.md explains the notation."""

import operator
import re
from typing import Any

from schotten_env.engine.actions import (
    DISCARDING,
    DRAWING,
    MOVING,
    PASSING,
    PLACING,
    PLAYING_RUSE,
    TACTIC_ACTIONS,
    split,
)
from schotten_env.engine.cards import FACES, JOKER, RECRUITER, SHIELD, VALUES, face
from schotten_env.engine.state import STONES
from schotten_env.errors import IllegalMove, SchottenError, shown

COLOUR_LETTERS = "RGBYPN"
DECK_NAMES = ("clan", "tactic")
CARD_NAMES = (
    *(f"{letter}{value}" for letter in COLOUR_LETTERS for value in range(1, VALUES + 1)),
    *("JOKER", "SPY", "SHIELD", "BLIND", "MUD", "RECRUITER", "STRATEGIST", "BANSHEE", "TRAITOR"),
)

_CARDS = {name: card for card, name in enumerate(CARD_NAMES)}
_CARD_ADVICE = (
    f"A clan card is a colour ({', '.join(COLOUR_LETTERS)}) and a value from 1 to {VALUES}, such as R7; "
    f"the tactic cards are {', '.join(CARD_NAMES[JOKER:FACES])}."
)
_LONGEST_MOVE = 200
_MOVE = re.compile(
    r"(?:(?P<verb>PLAY|MOVE|DISCARD|RETURN) )?(?P<card>[A-Z][0-9]|[A-Z]{3,})(?: ?(?:@|,|ON|TO)? ?(?P<stone>[0-9]+))?"
)


def card_name(card: int) -> str:
    """`R7`, `JOKER` and so on. Both Jokers have the same name."""
    return CARD_NAMES[face(card)]


def parse_card(text: str) -> int:
    """The number of a card, named in either case."""
    card = _CARDS.get(text.strip().upper()) if isinstance(text, str) else None
    if card is None:
        raise SchottenError(f"{shown(text)} is not a card. {_CARD_ADVICE}")
    return card


def _spell(action: int) -> str:
    kind, card, stone = split(action)
    if kind == PASSING:
        return "pass"
    if kind == DRAWING:
        return f"draw {DECK_NAMES[card]}"
    if kind in (PLACING, MOVING):
        return f"{'move ' if kind == MOVING else ''}{CARD_NAMES[card]}@{stone + 1}"
    if kind == PLAYING_RUSE:
        return CARD_NAMES[card]
    return f"{'discard' if kind == DISCARDING else 'return'} {CARD_NAMES[card]}"


MOVE_TEXTS = tuple(_spell(action) for action in range(TACTIC_ACTIONS))
_AS_SPELT = {text: action for action, text in enumerate(MOVE_TEXTS)}
_ACTIONS = {text.upper().replace(" ", ""): action for text, action in _AS_SPELT.items()}


def move_text(action: int) -> str:
    """The move that the card view's number `action` stands for, such as `R7@3`. It is the same in every position."""
    number = action_number(action)
    if not 0 <= number < TACTIC_ACTIONS:
        raise IllegalMove(f"There is no action {shown(number)}. Actions run from 0 to {TACTIC_ACTIONS - 1}.")
    return MOVE_TEXTS[number]


def parse_move(text: str) -> int:
    """The action number of the move `text`. Case and spacing are free, and the `@` is optional: `r7 3` is `R7@3`."""
    if not isinstance(text, str):
        raise IllegalMove(f"A move is text such as 'R7@3', not {shown(text)}.")
    if text in _AS_SPELT:
        return _AS_SPELT[text]
    tidy = " ".join(text.upper().split()) if len(text) <= _LONGEST_MOVE else ""
    if (unspaced := tidy.replace(" ", "")) in _ACTIONS:
        return _ACTIONS[unspaced]
    verb, name, stone = found.groups() if (found := _MOVE.fullmatch(tidy)) else (None, None, None)
    if name in _CARDS:
        spelt = ("" if verb in (None, "PLAY") else verb) + name + (f"@{stone}" if stone else "")
        if spelt in _ACTIONS:
            return _ACTIONS[spelt]
    raise IllegalMove(f"Cannot read the move {shown(text)}. {_why_unreadable(tidy, verb, name, stone)}")


def action_number(action: Any) -> int:
    """Any kind of integer as a Python `int`. It need not be in range."""
    try:
        if not isinstance(action, bool):
            return operator.index(action)
    except TypeError:
        pass
    raise IllegalMove(f"An action is one whole number, not {shown(action)}.")


def _why_unreadable(tidy: str, verb: str | None, name: str | None, stone: str | None) -> str:
    if tidy.startswith("DRAW"):
        return "Write 'draw clan' or 'draw tactic'."
    if name is None or (name not in _CARDS and name.isalpha() and not (verb or stone)):
        return "Write a card and a stone, such as R7@3, or 'pass'."
    if name not in _CARDS:
        return _CARD_ADVICE
    card = _CARDS[name]
    if verb in ("MOVE", "DISCARD") and card > SHIELD:
        return "Only clan cards and troops can be moved or discarded."
    if verb in ("DISCARD", "RETURN"):
        return f"It takes no stone: write '{verb.lower()} {name}'."
    if card >= RECRUITER:
        return f"A ruse takes no stone: write {name}, and its choices follow."
    example = f"{'move ' if verb == 'MOVE' else ''}{name}@3"
    return f"It needs a stone from 1 to {STONES}, as in '{example}'."
