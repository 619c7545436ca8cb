"""How strong a side is, or could still become. A strength is one number: `kind * KIND_STEP + total`."""

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has, highest, lowest, pop_lowest, set_of
from schotten_env.engine.cards import (
    ALL_VALUES,
    CLAN,
    CLAN_CARDS,
    COLOURS,
    JOKERS,
    ONES,
    SHIELD,
    SHIELD_TOP_VALUE,
    SHIELD_VALUES,
    SPY,
    SPY_VALUE,
    VALUES,
    of_colour,
    of_value,
    values_in,
    values_in_colour,
)

SUM, RUN, SAME_COLOUR, SAME_VALUE, COLOUR_RUN = range(5)
KINDS = 5
KIND_STEP = 40  # above the highest total, four nines
IMPOSSIBLE = -1

_WILD = JOKERS | 1 << SHIELD  # the troops that have a choice of value
# The clan cards whose value has each binary digit set.
_VALUE_DIGITS = tuple(set_of(c for c in range(CLAN_CARDS) if (c % VALUES + 1) >> digit & 1) for digit in range(4))


@kernel
def best_reachable(side: int, size: int, blind: bool, supply: int) -> int:
    """The greatest strength that `side` can have once cards from `supply` fill it to `size`.

    For a complete side that is simply its strength. It is `IMPOSSIBLE` if the supply is too small.
    """
    missing = size - count(side)
    if not missing and not side & ~CLAN:
        return _kind_of_clan_cards(side, size) * (not blind) * KIND_STEP + total(side)
    if count(supply) < missing:
        return IMPOSSIBLE
    if not blind:
        first, stop = possible_colours(side)
        starts = _runs_supplied(side, size, supply, first, stop)
        if starts:
            return COLOUR_RUN * KIND_STEP + run_total(highest(starts) + 1, size)
        value = _best_same_value(side, missing, supply)
        if value > 0:
            return SAME_VALUE * KIND_STEP + size * value
        points = IMPOSSIBLE
        for colour in range(first, stop):
            if count(of_colour(supply, colour)) >= missing:
                points = max(points, top_total(of_colour(supply, colour), missing))
        if points >= 0:
            return SAME_COLOUR * KIND_STEP + total(side) + points
        starts = _runs_with_values(side, size, values_in(supply))
        if starts:
            return RUN * KIND_STEP + run_total(highest(starts) + 1, size)
    return SUM * KIND_STEP + total(side) + top_total(supply, missing)


@kernel
def total(side: int) -> int:
    """The sum of a side's values, with each troop at its highest."""
    points = VALUES * count(side & JOKERS) + SPY_VALUE * has(side, SPY) + SHIELD_TOP_VALUE * has(side, SHIELD)
    for digit in range(len(_VALUE_DIGITS)):
        points += count(side & _VALUE_DIGITS[digit]) << digit
    return points


@kernel
def top_total(supply: int, cards: int) -> int:
    """The sum of the highest `cards` clan cards of a supply that has enough."""
    points = 0
    while cards:
        value = highest(values_in(supply)) + 1
        taken = min(cards, count(of_value(supply, value)))
        points += taken * value
        cards -= taken
        supply ^= of_value(supply, value)
    return points


@kernel
def possible_colours(side: int) -> tuple[int, int]:
    """The range of colours that a side could be wholly of: all, one or none."""
    clan = side & CLAN
    if not clan:
        return 0, COLOURS
    colour = lowest(clan) // VALUES
    return colour, colour + (of_colour(clan, colour) == clan)


@kernel
def fixed_values(side: int) -> int:
    """The values of the cards that have no choice of value: clan cards and the Spy."""
    return values_in(side) | (1 << (SPY_VALUE - 1) if has(side, SPY) else 0)


@kernel
def has_repeat(side: int) -> bool:
    """Whether two cards are bound to the same value, which rules out a run."""
    return count(fixed_values(side)) < count(side & CLAN) + has(side, SPY)


@kernel
def run_total(low: int, size: int) -> int:
    return size * low + size * (size - 1) // 2


@kernel
def can_all_be(side: int, value: int) -> bool:
    return not fixed_values(side) & ~(1 << (value - 1)) and (value <= SHIELD_TOP_VALUE or not has(side, SHIELD))


@kernel
def run_starts(side: int, size: int) -> int:
    """The runs that a side fits into, as the set of their lowest values."""
    held = fixed_values(side)
    if has_repeat(side):
        return 0
    starts = ALL_VALUES >> (size - 1)
    if has(side, SHIELD):
        starts &= SHIELD_VALUES
    if held:
        starts &= (2 << lowest(held)) - 1 & -1 << max(highest(held) + 1 - size, 0)
    return starts


@kernel
def _kind_of_clan_cards(side: int, size: int) -> int:
    """Of a complete side without troops. That is the commonest question, so it is answered without a branch."""
    values = values_in(side)
    is_run, one_colour = _run_lows(values, size) != 0, of_colour(side, lowest(side) // VALUES) == side
    plain_kinds = max(RUN * is_run, SAME_COLOUR * one_colour, SAME_VALUE * (count(values) == 1))
    return COLOUR_RUN if is_run & one_colour else plain_kinds


@kernel
def _runs_supplied(side: int, size: int, supply: int, first_colour: int, stop_colour: int) -> int:
    """Those of `run_starts` that the supply can finish in one of a range of colours."""
    if not side & _WILD:  # all colours at once
        colours = (1 << VALUES * stop_colour) - (1 << VALUES * first_colour)
        return run_starts(side, size) & values_in(_run_lows((supply | ONES * fixed_values(side)) & colours, size))
    starts = 0
    for colour in range(first_colour, stop_colour):
        values = values_in_colour(supply, colour)
        starts |= _runs_with_values(side, size, values) * (count(values) >= size - count(side))
    return starts


@kernel
def _runs_with_values(side: int, size: int, values: int) -> int:
    """Those of `run_starts` that cards of these values can finish, with the troops on the side."""
    held, starts = fixed_values(side), run_starts(side, size)
    there = held | values
    if not side & _WILD:
        return starts & _run_lows(there, size)
    finished = 0
    while starts:
        low, starts = pop_lowest(starts)
        run = ((1 << size) - 1) << low
        shielded = has(side, SHIELD) and run & ~there & SHIELD_VALUES != 0
        if run & ~held & SHIELD_VALUES or not has(side, SHIELD):
            finished |= (count(run & ~there) <= count(side & JOKERS) + shielded) << low
    return finished


@kernel
def _run_lows(members: int, size: int) -> int:
    return members & members >> 1 & members >> 2 & members >> (size - 1)


@kernel
def _best_same_value(side: int, missing: int, supply: int) -> int:
    values = fixed_values(side) or ALL_VALUES
    while values and count(fixed_values(side)) <= 1:
        value = highest(values) + 1
        values ^= 1 << (value - 1)
        if can_all_be(side, value) and count(of_value(supply, value)) >= missing:
            return value
    return IMPOSSIBLE
