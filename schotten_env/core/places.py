"""Where each card of a position lies, and dealing those that the position leaves unknown."""

import random
from collections.abc import Container
from typing import Any

from schotten_env.core.notation import DECK_NAMES, card_name, parse_card
from schotten_env.engine.cards import CARDS, CLAN_CARDS, CLAN_DECK, JOKER, SECOND_JOKER, TACTIC_DECK
from schotten_env.errors import SchottenError, shown

DECK_CARDS = (range(CLAN_CARDS), range(CLAN_CARDS, CARDS))

_UNKNOWN = {"?": CLAN_DECK, "?T": TACTIC_DECK}


def is_unknown(name: Any) -> bool:
    return isinstance(name, str) and name.strip().upper() in _UNKNOWN


def read_cards(names: Any, where: str) -> list[int]:
    return [_read_card(name, where) for name in _listed(names, where)]


class Places:
    """Makes sure that each card is in exactly one place. `deal_unknown` completes the lists that `take` returned."""

    def __init__(self, tactics: bool) -> None:
        self._in_game = range(CARDS if tactics else CLAN_CARDS)
        self._found: dict[int, str] = {}
        self._gaps: tuple[list[tuple[list[int], int]], ...] = ([], [])  # by deck: a pile, and a place in it
        self._rests: dict[int, list[int]] = {}

    def take(
        self, names: Any, place: str, allowed: Container[int] = range(CARDS), may_be_unknown: bool = False
    ) -> list[int]:
        """The cards that a place lists."""
        cards: list[int] = []
        for name in _listed(names, place):
            if may_be_unknown and is_unknown(name):
                deck = _UNKNOWN[name.strip().upper()]
                self._gaps[deck].append((cards, len(cards)))
                cards.append(DECK_CARDS[deck][0])
                self._check(cards[-1], name.strip().upper(), place, allowed)
            else:
                cards.append(self._take_one(_read_card(name, place), place, allowed))
        return cards

    def take_rest(self, deck: int) -> list[int]:
        """The cards of this deck that turn out to be nowhere else."""
        return self._rests.setdefault(deck, [])

    def deal_unknown(self, seed: int) -> None:
        dice = random.Random(seed)  # only its `random()` is the same in every version of Python, hence the sort
        missing: list[int] = []
        for deck, gaps in enumerate(self._gaps):
            left = [card for card in DECK_CARDS[deck] if card in self._in_game and card not in self._found]
            if len(gaps) > len(left):
                kind = DECK_NAMES[deck]
                raise SchottenError(
                    f"{len(gaps)} {kind} cards are unknown, but only {len(left)} are left. Remove some."
                )
            left.sort(key=lambda _: dice.random())
            for pile, place in gaps:
                pile[place] = left.pop()
            self._rests.get(deck, missing).extend(left)
        if missing:
            listed = ", ".join(map(card_name, sorted(missing)[:10]))
            listed += f" and {len(missing) - 10} more" if len(missing) > 10 else ""
            raise SchottenError(
                f"missing {listed}. Put every card in a hand, a deck, the discards or on a stone, or omit the deck."
            )

    def _take_one(self, card: int, place: str, allowed: Container[int]) -> int:
        if card == JOKER and JOKER in self._found:
            card = SECOND_JOKER
        self._check(card, card_name(card), place, allowed)
        if card in self._found:
            raise SchottenError(f"{card_name(card)} is in {self._found[card]} and again in {place}. Remove one.")
        self._found[card] = place
        return card

    def _check(self, card: int, name: str, place: str, allowed: Container[int]) -> None:
        if card not in self._in_game:
            raise SchottenError(f"{place} has the tactic card {name}. Remove it, or set 'tactics' in 'rules'.")
        if card not in allowed:
            raise SchottenError(f"{name} cannot be in {place}. Put it where such a card belongs.")


def _listed(names: Any, where: str) -> list[Any] | tuple[Any, ...]:
    if not isinstance(names, list | tuple):
        raise SchottenError(f"{where} must be a list of cards, not {shown(names)}.")
    return names


def _read_card(name: Any, where: str) -> int:
    if is_unknown(name):
        raise SchottenError(f"{where} lies face up. Only a hand or a deck may hold an unknown card.")
    try:
        return parse_card(name)
    except SchottenError as error:
        raise SchottenError(f"in {where}, {error}") from None
