"""New games: from the deal, or from a start."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from schotten_env.core.notation import parse_card
from schotten_env.core.places import is_unknown
from schotten_env.core.position_checks import warn_of_stopping_slips
from schotten_env.core.position_reader import read_position
from schotten_env.core.states import all_rows
from schotten_env.engine.bits import members_of, set_of
from schotten_env.engine.calls import start_games
from schotten_env.engine.cards import SECOND_JOKER
from schotten_env.engine.dealing import START
from schotten_env.engine.state import OVER, States, blank_states
from schotten_env.errors import SchottenError
from schotten_env.rules import Rules
from schotten_env.starts import start_position
from schotten_env.type_aliases import Seeds

_NO_START = np.zeros(0, START)


def dealt_states(seeds: Seeds, rules: Rules) -> States:
    """A new game for each seed."""
    states = blank_states(len(seeds), rules)
    start_games(states, all_rows(len(seeds)), seeds, False, start_of(rules))
    return states


@functools.lru_cache(maxsize=256)
def start_of(rules: Rules) -> States:
    """The start as the engine takes it: an array of one `START`, or of none. A bad position is refused here."""
    if rules.start is None:
        return _NO_START
    position = start_position(rules.start) | {"rules": rules.without_start().to_dict()}
    states, _ = read_position(position, "Start")
    if states[0]["phase"] == OVER:
        raise SchottenError("The start's game is over. Start from a position with a move left to make.")
    warn_of_stopping_slips(states, position, "Start")
    return as_start(states, position)


def as_start(states: States, position: Mapping[str, Any]) -> States:
    """A `START` from the state that a position was read into. Any hidden card that it does not name is unknown."""
    in_decks = (deck[:size].tolist() for deck, size in zip(states[0]["decks"], states[0]["deck_sizes"], strict=True))
    unknown = set().union(*in_decks, *map(members_of, states[0]["hands"]))
    for pile in (*position["hands"], position.get("clan_deck", []), position.get("tactic_deck", [])):
        for card in (parse_card(name) for name in pile if not is_unknown(name)):
            unknown.remove(card if card in unknown else SECOND_JOKER)
    start = np.zeros(1, START)
    start["state"], start["unknown"] = states, set_of(unknown)
    return start
