"""The 64 cards and their numbers.

A clan card is `9 * colour + value - 1`. Sets of values use the same offset: bit 0 is value 1.
"""

from schotten_env.compiling import kernel
from schotten_env.engine.bits import set_of

COLOURS = 6
VALUES = 9
CLAN_CARDS = COLOURS * VALUES
JOKER, SPY, SHIELD, BLIND, MUD, RECRUITER, STRATEGIST, BANSHEE, TRAITOR, SECOND_JOKER = range(CLAN_CARDS, 64)
CARDS = 64
FACES = 63  # the two Jokers look the same

CLAN = set_of(range(CLAN_CARDS))
TACTICS = ~CLAN
JOKERS = set_of([JOKER, SECOND_JOKER])
MODES = set_of([BLIND, MUD])
RUSES = set_of([RECRUITER, STRATEGIST, BANSHEE, TRAITOR])

ALL_VALUES = set_of(range(VALUES))
ONES = set_of(range(0, CLAN_CARDS, VALUES))
SPY_VALUE = 7
SHIELD_TOP_VALUE = 3
SHIELD_VALUES = set_of(range(SHIELD_TOP_VALUE))

CLAN_DECK, TACTIC_DECK = 0, 1


@kernel
def face(card: int) -> int:
    """The number under which a card appears in moves and observations."""
    return JOKER if card == SECOND_JOKER else card


@kernel
def faces(cards: int) -> int:
    """A set of cards with either Joker as `JOKER`."""
    return cards & ~JOKERS | (1 << JOKER if cards & JOKERS else 0)


@kernel
def deck_of(card: int) -> int:
    return CLAN_DECK if card < CLAN_CARDS else TACTIC_DECK


@kernel
def cards_of(deck: int) -> int:
    return CLAN if deck == CLAN_DECK else TACTICS


@kernel
def values_in_colour(cards: int, colour: int) -> int:
    return (cards >> (VALUES * colour)) & ALL_VALUES


@kernel
def values_in(cards: int) -> int:
    """The values that the clan cards of a set show, in any colour."""
    halves = (cards & CLAN) | (cards & CLAN) >> 3 * VALUES
    return (halves | halves >> VALUES | halves >> 2 * VALUES) & ALL_VALUES


@kernel
def of_value(cards: int, value: int) -> int:
    return cards & (ONES << (value - 1))


@kernel
def of_colour(cards: int, colour: int) -> int:
    return cards & (ALL_VALUES << (VALUES * colour))
