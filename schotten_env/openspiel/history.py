"""A game as a tree, in which each card that is dealt or drawn is a chance event. See engine/chance.py."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from schotten_env.compiling import compiled
from schotten_env.core.deals import dealt_states, start_of
from schotten_env.core.notation import CARD_NAMES
from schotten_env.core.refusals import refusal
from schotten_env.core.states import copy_of, seeds_from
from schotten_env.engine.actions import DRAWING, NO_ACTION, NO_CARD, NO_STONE, RETURNING, TACTIC_ACTIONS, split
from schotten_env.engine.bits import has, lowest, members_of
from schotten_env.engine.cards import CLAN, CLAN_CARDS, JOKER, SECOND_JOKER, TACTICS, cards_of, deck_of, face
from schotten_env.engine.chance import stand_ins_in_view, swap_cards
from schotten_env.engine.legality import MAX_MOVES, card_with_face, list_moves
from schotten_env.engine.state import OVER, STATE, States, mover
from schotten_env.engine.turns import apply
from schotten_env.errors import IllegalMove
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers

CHANCE, TERMINAL = -1, -4  # as OpenSpiel numbers them

# Events are of the engine's kinds of action, and of these. Chance deals a card into a hand, or under a deck where a
# start has an unknown card buried. A card is taken if it was settled before: named in the start, or returned.
DEALT, DEALT_UNDER, TAKEN, NEW_ROUND = range(DRAWING + 1, DRAWING + 5)
EVENT_KINDS = NEW_ROUND + 1

_PARTS = [split(action) for action in range(TACTIC_ACTIONS)]


class Event(NamedTuple):
    kind: int
    player: int  # who moves, gets the card, or opens the round
    card: int = NO_CARD
    stone: int = NO_STONE
    action: int = NO_ACTION  # that it was, of a player or of chance


class History(NamedTuple):
    """A node of the tree. It never changes, so copies may share it."""

    rules: Rules
    states: States
    events: tuple[Event, ...]
    undealt: int
    player: int
    choices: list[int]  # the legal actions; or the cards that chance can deal, or the two who may open

    @classmethod
    def root(cls, rules: Rules) -> "History":
        states, start = dealt_states(seeds_from(0, 1), rules), start_of(rules)
        undealt = int(start["unknown"][0]) if len(start) else every_card(rules)
        history = cls(rules, states, (), undealt, CHANCE, [0, 1])
        if rules.first_player == "random" and not len(start):
            return history
        return history._step(NO_ACTION, (Event(NEW_ROUND, int(states["opener"][0])),))

    def after(self, action: int) -> "History":
        """The node that a player's action, or chance's, leads to. Chance names a card by its face."""
        is_second_joker = self.player == CHANCE and action == JOKER and self.choices[-1] == SECOND_JOKER
        if action not in self.choices and not is_second_joker:
            if self.player == CHANCE:
                raise IllegalMove(f"Chance has no outcome {action} here. Choose from chance_outcomes().")
            raise refusal(self.states, action)
        if not self.events:
            states = copy_of(self.states)
            states["opener"] = states["to_move"] = action
            return self._replace(states=states)._step(NO_ACTION, (Event(NEW_ROUND, action, action=action),))
        return self._step(action, self.events)

    def outcomes(self) -> list[tuple[int, float]]:
        chance = 1 / len(self.choices)
        if self.choices[-1] != SECOND_JOKER:
            return [(card, chance) for card in self.choices]
        faces = [*map(face, self.choices)]
        return [(card, chance * faces.count(card)) for card in sorted(set(faces))]

    def outcome_text(self, action: int) -> str:
        return f"deal {CARD_NAMES[action]}" if self.events else f"player {action} opens"

    def actions(self) -> list[int]:
        return [event.action for event in self.events if event.action != NO_ACTION]

    def seen_states(self, players: Iterable[int]) -> States:
        """The engine's state, without the stand-ins that these players hold or have buried."""
        states = copy_of(self.states)
        for player in players:
            states["hands"][0, player] &= ~self.undealt
            for deck, buried in enumerate(states["buried"][0, player].tolist()):
                if any(has(self.undealt, card) for card in states["decks"][0, deck, :buried].tolist()):
                    states["buried"][0, player, deck] = 0
        return states

    def __deepcopy__(self, memo: Any) -> "History":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return replayed, (self.rules.to_dict(), self.actions())

    def _step(self, action: int, events: tuple[Event, ...]) -> "History":
        states, choices, player = np.empty(1, STATE), np.empty(MAX_MOVES, np.int64), self.player
        found = _step(self.states, states, self.undealt, action, choices)
        kind, receiver, card, taken, opener, undealt, next_player, listed = found
        if player != CHANCE:
            kind, named, stone = _PARTS[action]
            events += (Event(kind, player, card if kind == RETURNING else named, stone, action),)
        elif action != NO_ACTION:
            events += (Event(kind, receiver, card, NO_STONE, action),)
        if taken:
            events += tuple(Event(TAKEN, player, each) for each in members_of(taken))
        if opener >= 0:
            events += (Event(NEW_ROUND, opener),)
        return History(self.rules, states, events, undealt, next_player, choices[:listed].tolist())


def every_card(rules: Rules) -> int:
    return CLAN | TACTICS if rules.tactics else CLAN


def line(history: History, actions: Iterable[int]) -> Iterator[History]:
    """This node, and those that the actions lead through."""
    yield history
    for action in actions:
        yield (history := history.after(action))


def replayed(rules: dict[str, Any], actions: list[int]) -> History:
    *_, last = line(History.root(Rules.of(rules)), actions)
    return last


@compiled
def _step(before: States, after: States, undealt: int, action: int, choices: Integers) -> tuple[int, ...]:
    """Fill `after` and `choices`. All in one call, since calls are most of what a step costs."""
    after[0] = before[0]
    state, kind, card, taken, opener = after[0], DEALT, NO_CARD, 0, -1
    receiver, stand_ins = stand_ins_in_view(state, undealt)
    if action != NO_ACTION and stand_ins:
        kind = DEALT if state.hands[receiver] & stand_ins else DEALT_UNDER
        card = card_with_face(state, action, undealt)
        swap_cards(state, lowest(stand_ins), card)
        undealt ^= 1 << card
    elif action != NO_ACTION:
        player, kept = mover(state), state.hands[mover(state)]
        if split(action)[0] == RETURNING:
            card = card_with_face(state, split(action)[1], kept)
            kept ^= 1 << card
        apply(state, action)
        if state.phase != OVER and state.rounds_played != before[0].rounds_played:
            undealt, opener = -1 if state.tactics else (1 << CLAN_CARDS) - 1, state.opener + 0
        else:
            taken = state.hands[player] & ~kept & ~undealt
    stand_ins = stand_ins_in_view(state, undealt)[1]
    if not stand_ins:
        player = TERMINAL if state.phase == OVER else mover(state)
        return kind, receiver, card, taken, opener, undealt, player, list_moves(state, choices)
    left, listed = undealt & cards_of(deck_of(lowest(stand_ins))), 0
    while left:
        choices[listed], left, listed = lowest(left), left & (left - 1), listed + 1
    return kind, receiver, card, taken, opener, undealt, CHANCE, listed
