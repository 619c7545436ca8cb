"""How strong a side is, or could still become. A strength is one number: `kind * KIND_STEP + total`."""

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has, highest, lowest, pop_lowest
from schotten_env.engine.cards import (
    CLAN,
    COLOURS,
    JOKERS,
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


@kernel
def best_reachable(side: int, size: int, blind: bool, supply: int) -> int:
    """The greatest strength that `side` can have once cards from `supply` fill it to `size`.

    For a complete side that is simply its strength. It is `IMPOSSIBLE` if the supply is too small.
    """
    missing = size - count(side)
    if count(supply) < missing:
        return IMPOSSIBLE
    if not blind:
        run_points = colour_points = IMPOSSIBLE
        first, stop = possible_colours(side)
        for colour in range(first, stop):
            values = values_in_colour(supply, colour)
            if count(values) >= missing:
                run_points = max(run_points, _best_run(side, size, values))
                colour_points = max(colour_points, top_total(of_colour(supply, colour), missing))
        if run_points > 0:
            return COLOUR_RUN * KIND_STEP + run_points
        value = _best_same_value(side, missing, supply)
        if value > 0:
            return SAME_VALUE * KIND_STEP + size * value
        if colour_points >= 0:
            return SAME_COLOUR * KIND_STEP + total(side) + colour_points
        run_points = _best_run(side, size, values_in(supply))
        if run_points > 0:
            return RUN * KIND_STEP + run_points
    return SUM * KIND_STEP + total(side) + top_total(supply, missing)


@kernel
def total(side: int) -> int:
    """The sum of a side's values, with each troop at its highest."""
    points = VALUES * count(side & JOKERS) + SPY_VALUE * has(side, SPY) + SHIELD_TOP_VALUE * has(side, SHIELD)
    clan = side & CLAN
    while clan:
        card, clan = pop_lowest(clan)
        points += card % VALUES + 1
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
def _best_run(side: int, size: int, supply_values: int) -> int:
    if has_repeat(side):
        return IMPOSSIBLE
    held = fixed_values(side)
    for low in range(VALUES + 1 - size, 0, -1):
        run = ((1 << size) - 1) << (low - 1)
        gaps = run & ~held
        if held & ~run or (has(side, SHIELD) and not gaps & SHIELD_VALUES):
            continue
        unsupplied = gaps & ~supply_values
        shielded = has(side, SHIELD) and unsupplied & SHIELD_VALUES != 0
        if count(unsupplied) <= count(side & JOKERS) + shielded:
            return run_total(low, size)
    return IMPOSSIBLE


@kernel
def _best_same_value(side: int, missing: int, supply: int) -> int:
    held = fixed_values(side)
    if count(held) <= 1:
        for value in range(highest(held) + 1 if held else VALUES, 0, -1):
            if can_all_be(side, value) and count(of_value(supply, value)) >= missing:
                return value
    return IMPOSSIBLE
