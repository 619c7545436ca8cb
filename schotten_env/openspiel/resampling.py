"""Another history that one player cannot tell from this one, for ISMCTS.

The opponent's cards start as blanks. Each card that they play fills a random one of those in their hand, and the blanks
left are filled from the unseen cards. So neither what they hold nor when they drew a card comes from the true history.
"""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import TypeVar

from schotten_env.engine.actions import FIRST_RETURN, NO_ACTION, PLACING, PLAYING_RUSE, RETURNING
from schotten_env.engine.bits import members_of
from schotten_env.engine.cards import deck_of, face
from schotten_env.openspiel.history import DEALT, DEALT_UNDER, NEW_ROUND, TAKEN, Event, History, every_card

Sampler = Callable[[], float]  # uniform, from 0 up to 1
Item = TypeVar("Item")


@dataclasses.dataclass(eq=False)
class _Card:
    deck: int
    face: int | None = None


class _Contradiction(Exception):
    """The card that the opponent was supposed to have put under a deck is seen elsewhere."""


def resampled_actions(root: History, history: History, player: int, sampler: Sampler) -> list[int]:
    starts = [index for index, event in enumerate(history.events) if event.kind == NEW_ROUND]
    undealt, named = root.undealt, int(root.states["hands"][0, 1 - player]) & ~root.undealt
    actions: list[int] = []
    for start, stop in itertools.pairwise([*starts, len(history.events)]):
        while True:  # the true history is one way through, so this ends
            try:
                actions += _Round(player, undealt, named, sampler).redeal(history.events[start:stop])
                break
            except _Contradiction:
                continue
        undealt, named = every_card(root.rules), 0
    return actions


class _Round:
    def __init__(self, player: int, undealt: int, named: int, sampler: Sampler) -> None:
        self.player, self.sampler = player, sampler
        self.unseen = sorted(map(face, members_of(undealt)))
        self.hand = [_known(card) for card in members_of(named)]  # the opponent's
        self.under: dict[int, _Card] = {}  # by the true card, which here only names a place under a deck

    def redeal(self, events: Sequence[Event]) -> list[int]:
        for event in events:
            if event.player == self.player and event.kind in (DEALT, DEALT_UNDER):
                self.unseen.remove(event.action)
        hidden = [(event, self._follow(event)) for event in events]
        for _, card in hidden:
            if card and card.face is None:
                self._fill(card, self._pick([each for each in self.unseen if deck_of(each) == card.deck]))
        return [
            event.action if card is None or card.face is None else FIRST_RETURN * (event.kind == RETURNING) + card.face
            for event, card in hidden
            if event.action != NO_ACTION
        ]

    def _follow(self, event: Event) -> _Card | None:
        """Returns the card that the event's action names, if the player did not see it."""
        deck = deck_of(event.card)
        if event.kind == TAKEN:
            taken = self.under.pop(event.card, _known(event.card))
            if event.player == self.player:
                self._fill(taken, face(event.card))
            else:
                self.hand.append(taken)
        elif event.player == self.player:
            pass
        elif event.kind == DEALT:
            self.hand.append(card := _Card(deck))
            return card
        elif event.kind in (DEALT_UNDER, RETURNING):
            held = [card for card in self.hand if card.deck == deck]
            self.under[event.card] = self._from_hand(held) if event.kind == RETURNING else _Card(deck)
            return self.under[event.card]
        elif event.kind in (PLACING, PLAYING_RUSE):
            known = [card for card in self.hand if card.face == event.card]
            blanks = [card for card in self.hand if card.face is None and card.deck == deck]
            self._fill(self._from_hand(known or blanks), event.card)
        return None

    def _from_hand(self, cards: list[_Card]) -> _Card:
        self.hand.remove(card := self._pick(cards))
        return card

    def _fill(self, card: _Card, its_face: int) -> None:
        if card.face is None and its_face in self.unseen:
            self.unseen.remove(its_face)
            card.face = its_face
        if card.face != its_face:
            raise _Contradiction

    def _pick(self, items: list[Item]) -> Item:
        if not items:
            raise _Contradiction
        return items[int(self.sampler() * len(items)) % len(items)]


def _known(card: int) -> _Card:
    return _Card(deck_of(card), face(card))
