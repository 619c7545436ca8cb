"""The parts of an observation. An axis of two sides or players is (mine, theirs).

The base game's array is the start of the tactic game's, and `state()` is the mover's observation with more after it.
"""

import math
from collections import namedtuple
from typing import Any, NamedTuple

from schotten_env.engine.cards import CARDS, CLAN_CARDS, FACES
from schotten_env.engine.state import OVER, STONES
from schotten_env.rules import MAX_ROUNDS


class Part(NamedTuple):
    """A named stretch of the array. Its entries run from 0 to `high`."""

    name: str
    shape: tuple[int, ...]
    high: int
    meaning: str


TACTIC_CARDS = CARDS - CLAN_CARDS
TROOP_COLUMNS = 4  # Joker, Spy, Shield-Bearer, and the later of two Jokers on the table

BASE_PARTS = (
    Part("hand", (CLAN_CARDS,), 1, "The clan cards in my hand."),
    Part("table", (2, STONES, CLAN_CARDS), 1, "The clan cards on each side of each stone."),
    Part("play_order", (CLAN_CARDS,), CARDS, "1 for the card longest in its place, and so on; 0 off the table."),
    Part("owner", (2, STONES), 1, "The stones that each player has claimed."),
    Part("first_complete", (2, STONES), 1, "The side that has been complete the longer."),
    Part("clan_deck_size", (1,), CLAN_CARDS, "Cards in the clan deck."),
    Part("their_clan_cards", (1,), CLAN_CARDS, "Clan cards in the opponent's hand."),
    Part("discard", (CLAN_CARDS,), 1, "The clan cards on the discard pile."),
    Part("my_turn", (1,), 1, "Whether I am to move."),
    Part("game_over", (1,), 1, "Whether the game has ended."),
    Part("quiet_passes", (1,), 2, "Passes in a row on turns that claimed nothing."),
    Part("claimed_this_turn", (1,), 1, "Whether the mover has claimed a stone in this turn."),
    Part("i_opened", (1,), 1, "Whether I moved first in this round."),
    Part("expert", (1,), 1, "The `expert` option."),
    Part("publisher_scoring", (1,), 1, "Whether `scoring` is `publisher`."),
    Part("rounds", (1,), MAX_ROUNDS, "The `rounds` option."),
    Part("rounds_left", (1,), MAX_ROUNDS, "Rounds not yet finished, this one included."),
    Part("points", (2, 2), MAX_ROUNDS, "Each player's points from finished rounds, as tens and units."),
)
TACTIC_PARTS = (
    Part("tactic_hand", (FACES - CLAN_CARDS,), 2, "How many of each tactic card I hold."),
    Part("troops", (2, STONES, TROOP_COLUMNS), 1, "Joker, Spy, Shield-Bearer and later Joker on each side."),
    Part("modes", (2, STONES), 1, "The stone under Blind-Man's Bluff, and the one under Mud Fight."),
    Part("troop_order", (TROOP_COLUMNS,), CARDS, "`play_order` for the troops."),
    Part("mode_order", (2,), CARDS, "`play_order` for the two modes."),
    Part("tactic_discard", (FACES - CLAN_CARDS,), 2, "How many of each tactic card are on the discard pile."),
    Part("tactic_deck_size", (1,), TACTIC_CARDS, "Cards in the tactic deck."),
    Part("their_tactic_cards", (1,), TACTIC_CARDS, "Tactic cards in the opponent's hand."),
    Part("tactics_played", (2,), TACTIC_CARDS, "Tactic cards that each player has played in this round."),
    Part("joker_played", (2,), 1, "Whether each player has played a Joker in this round."),
    Part("buried", (2, FACES), 1, "Cards that I put under a deck: at the very bottom, and just above that."),
    Part("their_buried", (2,), 2, "How many cards the opponent has under the clan and the tactic deck."),
    Part("phase", (OVER,), 1, "The decision: play, Strategist, Banshee, Traitor, Recruiter draw, return, draw."),
    Part("pending", (1,), 3, "The Recruiter's draws or returns still to come."),
)
HIDDEN_PARTS = (
    Part("their_hand", (CARDS,), 1, "The opponent's cards. 63 is the second Joker."),
    Part("deck_depth", (CARDS,), CLAN_CARDS, "1 for the top card of its deck, and so on; 0 outside the decks."),
)


def offsets(parts: tuple[Part, ...]) -> dict[str, int]:
    """Where each part starts."""
    return {part.name: size_of(parts[:index]) for index, part in enumerate(parts)}


def size_of(parts: tuple[Part, ...]) -> int:
    return sum(math.prod(part.shape) for part in parts)


def observation_parts(tactics: bool) -> tuple[Part, ...]:
    return BASE_PARTS + TACTIC_PARTS if tactics else BASE_PARTS


BASE_SIZE = size_of(BASE_PARTS)
TACTIC_SIZE = size_of(BASE_PARTS + TACTIC_PARTS)
HIDDEN_SIZE = size_of(HIDDEN_PARTS)

# Compiled code reads a named tuple as constants: `out[AT.hand + card]`.
_STARTS = offsets(BASE_PARTS + TACTIC_PARTS)
Starts = namedtuple("Starts", _STARTS)  # type: ignore[misc]
AT: Any = Starts(**_STARTS)
