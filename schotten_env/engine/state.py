"""Everything about one game, as one NumPy record, and the plainest questions to ask of it."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has
from schotten_env.engine.cards import CARDS, CLAN, CLAN_CARDS
from schotten_env.rules import Rules

State: TypeAlias = Any  # one record of `STATE`; compiled code reads its fields as attributes
States: TypeAlias = NDArray[Any]

STONES = 9
BASE_HAND, TACTIC_HAND = 6, 7
ALL_STONES = (1 << STONES) - 1
NOBODY = -1  # also for no action, and no lifted card
RANDOM_PLAYER = 2

# The decision being asked.
PLAY, STRATEGIST_CHOICE, BANSHEE_CHOICE, TRAITOR_CHOICE, RECRUITER_DRAW, RECRUITER_RETURN, DRAW, OVER = range(8)
PHASE_NAMES = ("play", "strategist", "banshee", "traitor", "recruiter_draw", "recruiter_return", "draw", "over")

# How the game ended. A series ends on points.
UNFINISHED, ADJACENT, FIVE, STALEMATE, POINTS, FORFEIT = range(6)
ENDING_NAMES = ("unfinished", "adjacent", "five", "stalemate", "points", "forfeit")

STATE = np.dtype(
    [
        # Sets of stones.
        ("owned", np.int16, 2),
        ("complete", np.int16, 2),
        ("completed_first", np.int16, 2),
        ("blind", np.int16),
        ("mud", np.int16),
        ("points", np.int16, 2),
        ("claims", np.int16, 2),  # the stones that each player has gained since an environment last paid for them
        ("last_action", np.int16),
        ("lifted", np.int8),  # between the feature view's two steps of a ruse: the number of the chosen card
        ("deck_sizes", np.int8, 2),
        ("buried", np.int8, (2, 2)),  # [player, deck]: how many of its bottom cards that player put there
        ("tactics_played", np.int8, 2),
        ("joker_played", np.int8, 2),
        ("to_move", np.int8),
        ("phase", np.int8),
        ("pending", np.int8),  # the Recruiter's draws or returns still to come
        ("quiet_passes", np.int8),  # passes in a row, on turns that claimed nothing
        ("claimed_this_turn", np.int8),
        ("opener", np.int8),  # of this round
        ("rounds_played", np.int8),
        ("winner", np.int8),
        ("ending", np.int8),
        # The rule options.
        ("tactics", np.int8),
        ("expert", np.int8),
        ("rounds", np.int8),
        ("publisher_scoring", np.int8),
        ("first_player", np.int8),
        # Sets of cards.
        ("hands", np.int64, 2),
        ("discard", np.int64),
        ("on_table", np.int64),  # all sides, and the modes
        ("sides", np.int64, (2, STONES)),
        # The rest is large or seldom read. Coming last, it stays out of the cache lines that check a move.
        ("play_order", np.int8, CARDS),  # from 1, without gaps, for the cards on the table; else 0
        ("decks", np.int8, (2, CLAN_CARDS)),  # bottom card first
        ("seed", np.uint64),  # decides every deal of the game
    ],
    align=True,
)


def blank_states(games: int, rules: Rules) -> States:
    """States that know their rules and hold no cards yet."""
    states = np.zeros(games, STATE)
    states["tactics"] = rules.tactics
    states["expert"] = rules.expert
    states["rounds"] = rules.rounds
    states["publisher_scoring"] = rules.scoring == "publisher"
    states["first_player"] = RANDOM_PLAYER if rules.first_player == "random" else rules.first_player
    states["winner"] = states["last_action"] = states["lifted"] = NOBODY
    return states


@kernel
def mover(state: State) -> int:
    """The player to move, widened so that kernels which take a player are compiled for one type."""
    return state.to_move + 0


@kernel
def full_hand(state: State) -> int:
    return TACTIC_HAND if state.tactics else BASE_HAND


@kernel
def side_size(state: State, stone: int) -> int:
    """How many cards complete a side of this stone."""
    return 4 if has(state.mud, stone) else 3


@kernel
def unclaimed_stones(state: State) -> int:
    return ALL_STONES & ~(state.owned[0] | state.owned[1])


@kernel
def stones_with_room(state: State, player: int) -> int:
    return unclaimed_stones(state) & ~state.complete[player]


@kernel
def unplayed_clan_cards(state: State) -> int:
    """The clan cards that a proof must reckon with: all in the deck and in either hand."""
    return CLAN & ~(state.on_table | state.discard)


@kernel
def stones_held(state: State, player: int) -> int:
    return count(state.owned[player])
