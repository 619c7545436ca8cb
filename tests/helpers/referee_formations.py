"""Formations and proofs by brute force, on card names. Shares no code with the engine."""

import functools
import itertools

COLOURS = "RGBYPN"
CLAN = [f"{colour}{value}" for value in range(9, 0, -1) for colour in COLOURS]
TROOPS = {"JOKER": (1, 2, 3, 4, 5, 6, 7, 8, 9), "SPY": (7,), "SHIELD": (1, 2, 3)}
MODES = ["BLIND", "MUD"]
RUSES = ["RECRUITER", "STRATEGIST", "BANSHEE", "TRAITOR"]
TACTICS = ["JOKER", *TROOPS, *MODES, *RUSES]
KINDS = ["sum", "run", "same_colour", "same_value", "colour_run"]

VALUES = {card: (int(card[1]),) for card in CLAN} | TROOPS


def is_clan(card):
    return len(card) == 2


def strength(cards, blind=False):
    """(place in KINDS, total) of a complete side. A troop takes any colour, so only clan cards can mix colours."""
    one_colour = len({card[0] for card in cards if is_clan(card)}) <= 1
    return _best_choice(tuple(sorted(VALUES[card] for card in cards)), one_colour, blind)


@functools.cache
def _best_choice(choices, one_colour, blind):
    return max(
        (KINDS.index("sum" if blind else _kind(sorted(values), one_colour)), sum(values))
        for values in itertools.product(*choices)
    )


def _kind(values, one_colour):
    run = values == list(range(values[0], values[0] + len(values)))
    if run and one_colour:
        return "colour_run"
    if values[0] == values[-1]:
        return "same_value"
    if one_colour:
        return "same_colour"
    return "run" if run else "sum"


def completions(side, size, unplayed, blind=False):
    """The strength of every way to fill a side from the unplayed clan cards."""
    return (strength([*side, *more], blind) for more in itertools.combinations(unplayed, size - len(side)))


def wins_stone(mine, theirs, modes, unplayed, mine_first):
    size = 4 if "MUD" in modes else 3
    blind = "BLIND" in modes
    if len(mine) < size:
        return False
    my_strength = strength(mine, blind)
    if len(theirs) == size:
        their_strength = strength(theirs, blind)
        return my_strength > their_strength or (my_strength == their_strength and mine_first)
    return not any(other > my_strength for other in completions(theirs, size, unplayed, blind))
