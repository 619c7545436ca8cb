"""Dealing as chance events, for code that must list every deal and cannot take the one that a seed gives.

The cards in a set `undealt` only stand in for each other. Play never depends on which of them is where, so an action is
applied as usual, and then each stand-in that has come into a player's view is swapped for a card that chance picks.
"""

from schotten_env.compiling import kernel
from schotten_env.engine.bits import has
from schotten_env.engine.cards import cards_of, deck_of
from schotten_env.engine.state import NOBODY, OVER, State


@kernel
def stand_ins_in_view(state: State, undealt: int) -> tuple[int, int]:
    """Who gets a card next, and their stand-ins from one deck: those in their hand, or one that they have buried."""
    for player in range(2 * (state.phase != OVER)):
        for deck in range(2):
            cards = state.hands[player] & undealt & cards_of(deck)
            if cards:
                return player, cards
            for place in range(state.buried[player, deck]):
                if has(undealt, state.decks[deck, place] + 0):
                    return player, 1 << state.decks[deck, place]
    return NOBODY, 0


@kernel
def swap_cards(state: State, one: int, other: int) -> None:
    """Let two cards of one deck change places, in the hands and in that deck."""
    deck = deck_of(one)
    for player in range(2):
        if has(state.hands[player], one) != has(state.hands[player], other):
            state.hands[player] ^= 1 << one | 1 << other
    for place in range(state.deck_sizes[deck]):
        if state.decks[deck, place] == one or state.decks[deck, place] == other:
            state.decks[deck, place] ^= one ^ other
