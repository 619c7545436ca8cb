"""What a player knows of a history, as text and as numbers."""

import itertools
from typing import Any

import numpy as np

from schotten_env.core.deals import start_of
from schotten_env.core.notation import CARD_NAMES, DECK_NAMES, MOVE_TEXTS
from schotten_env.core.observations import observe_first
from schotten_env.engine.actions import DRAWING, NO_CARD, NO_STONE, RETURNING
from schotten_env.engine.bits import members_of
from schotten_env.engine.cards import COLOURS, VALUES, deck_of, face
from schotten_env.engine.layout import observation_parts
from schotten_env.engine.state import STONES
from schotten_env.game import Game
from schotten_env.openspiel.history import DEALT, DEALT_UNDER, EVENT_KINDS, NEW_ROUND, TAKEN, Event, History, every_card
from schotten_env.rendering.text import render_text
from schotten_env.rules import Rules

# An event's row: its kind, whether it is the player's own, the card's colour (tactic cards are a seventh) and value,
# the stone, and the deck of a draw or of a card returned face down.
_OWN, _COLOUR, _VALUE, _STONE, _DECK, _WIDTH = itertools.accumulate([EVENT_KINDS, 1, COLOURS + 1, VALUES, STONES, 2])
_RUSE_DECISIONS = 8  # that follow the four ruses: five for the Recruiter
_REDRAWN = 4  # cards that come into one's view a second time, from under a deck


def seen_events(history: History, player: int) -> list[Event]:
    """All that the player has seen and done. Cards that enter a hand together are in rising order, as a set."""
    seen: list[Event] = []
    for event in history.events:
        if event.kind in (DEALT, DEALT_UNDER, TAKEN):
            if event.player == player:
                at, got = len(seen), Event(DEALT if event.kind == TAKEN else event.kind, player, face(event.card))
                while got.kind == DEALT and seen[at - 1].kind == DEALT and seen[at - 1].card > got.card:
                    at -= 1
                seen.insert(at, got)
        elif event.kind == RETURNING and event.player == player:
            seen.append(event._replace(card=face(event.card)))
        elif event.kind == RETURNING:  # face down: it shows its deck in place of the card, and has no action
            seen.append(Event(RETURNING, event.player, deck_of(event.card)))
        else:
            seen.append(event)
    return seen


def most_decisions(rules: Rules) -> int:
    """A bound on a game's length. Of two turns in a row, one plays a card or claims a stone, or the round ends."""
    start, cards, stones = start_of(rules), len(members_of(every_card(rules))), STONES
    later_rounds = (rules.rounds - 1) * _most_in_round(cards, stones, rules.tactics)
    if len(start):
        state = start["state"][0]
        cards = sum(len(members_of(hand)) for hand in state["hands"]) + int(state["deck_sizes"].sum())
        stones -= sum(len(members_of(owned)) for owned in state["owned"])
    return _most_in_round(cards, stones, rules.tactics) + later_rounds


class Observer:
    """OpenSpiel's interface to one kind of knowledge: the observation, or with `perfect_recall` the events too."""

    def __init__(self, rules: Rules, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        parts = observation_parts(rules.tactics)
        self._scale = np.concatenate([np.full(np.prod(part.shape), 1 / part.high, np.float32) for part in parts])
        shapes = {"player": (2,), "observation": self._scale.shape}
        if perfect_recall:  # a player gets at most half as many cards as there are turns
            shapes["events"] = (most_decisions(rules) * 3 // 2 + (1 + _REDRAWN) * rules.rounds, _WIDTH)
        ends = np.cumsum([np.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        self.dict = {
            name: piece.reshape(shapes[name])
            for name, piece in zip(shapes, np.split(self.tensor, ends[:-1]), strict=True)
        }

    def set_from(self, state: Any, player: int) -> None:
        history = state.node
        self.tensor.fill(0)
        self.dict["player"][player] = 1
        observation = observe_first(history.seen_states([player]), player, history.rules.tactics)["observation"]
        np.multiply(observation, self._scale, out=self.dict["observation"])
        for row, event in enumerate(seen_events(history, player) if self._perfect_recall else ()):
            self.dict["events"][row, _columns(event, player)] = 1

    def string_from(self, state: Any, player: int) -> str:
        """The board, or the events: `player 0: 0 opens, get R7, get G2, 0 R7@3, get B9, 1 Y4@3`."""
        history = state.node
        if self._perfect_recall:
            return f"player {player}: {', '.join(map(_text, seen_events(history, player)))}"
        return render_text(Game.from_state(history.seen_states([player]), history.rules), player)


def _most_in_round(cards: int, stones: int, tactics: bool) -> int:
    turns = 2 * (cards + stones) + 2
    return 2 * turns + _RUSE_DECISIONS if tactics else turns


def _is_face_down(event: Event) -> bool:
    return event.kind == RETURNING and event.action < 0


def _text(event: Event) -> str:
    if event.kind == NEW_ROUND:
        return f"{event.player} opens"
    if event.kind in (DEALT, DEALT_UNDER):
        return f"{'get' if event.kind == DEALT else 'buried'} {CARD_NAMES[event.card]}"
    return f"{event.player} {f'return {DECK_NAMES[event.card]}' if _is_face_down(event) else MOVE_TEXTS[event.action]}"


def _columns(event: Event, player: int) -> list[int]:
    columns = [event.kind, *[_OWN] * (event.player == player), *[_STONE + event.stone] * (event.stone != NO_STONE)]
    if event.kind == DRAWING or _is_face_down(event):
        return [*columns, _DECK + event.card]
    return [*columns, *[_COLOUR + event.card // VALUES, _VALUE + event.card % VALUES] * (event.card != NO_CARD)]
