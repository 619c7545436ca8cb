"""A forecast lists the strengths that a side may end with, strongest first, each with its chance.

It treats the ways to finish a side as independent, and each card as arriving independently. That is rough, and fast.
"""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has, highest
from schotten_env.engine.cards import (
    ALL_VALUES,
    CLAN,
    JOKERS,
    ONES,
    SHIELD,
    VALUES,
    of_colour,
    of_value,
    values_in,
    values_in_colour,
)
from schotten_env.engine.formations import (
    COLOUR_RUN,
    IMPOSSIBLE,
    KIND_STEP,
    KINDS,
    RUN,
    SAME_COLOUR,
    SAME_VALUE,
    SUM,
    best_reachable,
    can_all_be,
    fixed_values,
    possible_colours,
    run_starts,
    run_total,
    total,
)

Supply: TypeAlias = Any  # one record of `SUPPLY`
Forecast: TypeAlias = Any  # one record of `FORECAST`

_MOST_COUNTED = 24
_NEGLIGIBLE = 0.01
_MOST_ENTRIES = 48  # with room to spare
_WORDS = 4  # of 64 bits: one for each strength, from `IMPOSSIBLE` up

SUPPLY = np.dtype(
    [
        ("sure", np.int64),  # clan cards that the player has
        ("maybe", np.int64),  # clan cards that may come, each with the same chance
        ("at_least", np.float64, (_MOST_COUNTED + 1, 5)),  # [n, k]: the chance that k or more of n such cards come
    ],
    align=True,
)
FORECAST = np.dtype(
    [
        ("length", np.int64),
        ("mean", np.float64),  # strength
        ("below", np.float32, KINDS),  # the chance of ending under each kind
        ("strengths", np.int16, _MOST_ENTRIES),
        ("chances", np.float32, _MOST_ENTRIES),
        # Set by `accumulate`: the chance of the entries before each, and what that leaves of 1.
        ("above", np.float64, _MOST_ENTRIES),
        ("left", np.float64, _MOST_ENTRIES),
        # And the set of its strengths in several words, with how many entries lie in the words above each.
        ("listed", np.int64, _WORDS),
        ("stronger", np.int64, _WORDS),
    ],
    align=True,
)


@kernel
def stock(supply: Supply, sure: int, maybe: int, chance: float) -> None:
    supply.sure, supply.maybe = sure, maybe
    for cards in range(_MOST_COUNTED + 1):
        supply.at_least[cards, 0] = 1.0
        for wanted in range(1, 5):
            hit = supply.at_least[cards - 1, wanted - 1] if cards else 0.0
            miss = supply.at_least[cards - 1, wanted] if cards else 0.0
            supply.at_least[cards, wanted] = chance * hit + (1 - chance) * miss


@kernel
def predict(forecast: Forecast, side: int, size: int, blind: bool, supply: Supply, sure: int) -> None:
    """Forecast a side that is filled from the `sure` cards and the supply's `maybe` cards."""
    missing = size - count(side)
    strength = 0 if missing else best_reachable(side, size, blind, sure)
    forecast.length, forecast.mean = 0, 0.0
    for kind in range(KINDS):
        forecast.below[kind] = strength < kind * KIND_STEP
    if not missing:
        _add(forecast, strength, 1.0)
        return
    sure &= ~side
    left = 1.0  # the chance that nothing listed so far is made
    if not blind:
        first, stop = possible_colours(side)
        lows = run_starts(side, size)
        rest = lows if first < stop else 0
        while rest and left > _NEGLIGIBLE:
            low = highest(rest)
            rest ^= 1 << low
            length = forecast.length
            for colour in range(first, stop):
                gaps = of_colour(ONES * _gaps(side, size, low), colour)
                chance = left * _chance(supply, sure, gaps, missing)
                if forecast.length > length:  # the same run in another colour
                    forecast.mean += chance * _run(COLOUR_RUN, low, size)
                    forecast.chances[length] += chance
                else:
                    _add(forecast, _run(COLOUR_RUN, low, size), chance)
                left -= chance
        forecast.below[COLOUR_RUN] = left
        held = fixed_values(side)
        values = held if count(held) == 1 else 0 if held else ALL_VALUES
        while values and left > _NEGLIGIBLE:
            value = highest(values) + 1
            values ^= 1 << (value - 1)
            chance = can_all_be(side, value) * _chance(supply, sure, of_value(CLAN, value), missing)
            left -= _add(forecast, SAME_VALUE * KIND_STEP + size * value, left * chance)
        forecast.below[SAME_VALUE] = left
        if first < stop:
            colour = first if stop == first + 1 else _longest_colour(sure)
            left = _add_totals(forecast, SAME_COLOUR, side, missing, supply, sure, of_colour(CLAN, colour), left)
        forecast.below[SAME_COLOUR] = left
        while lows and left > _NEGLIGIBLE:
            low = highest(lows)
            lows ^= 1 << low
            chance = _chance_of_values(supply, _gaps(side, size, low) & ~values_in(sure), _wild(side))
            left -= _add(forecast, _run(RUN, low, size), left * chance)
        forecast.below[RUN] = left
    left = _add_totals(forecast, SUM, side, missing, supply, sure, CLAN, left)
    _add(forecast, total(side), left)


@kernel
def accumulate(forecast: Forecast) -> None:
    """Make a forecast ready to be compared against."""
    above, left, stronger = 0.0, 1.0, 0
    for word in range(_WORDS):
        forecast.listed[word] = 0
    for entry in range(forecast.length):
        forecast.above[entry], forecast.left[entry] = above, left
        above, left = above + forecast.chances[entry], left - forecast.chances[entry]
        word, bit = _place(forecast.strengths[entry] + 0)
        forecast.listed[word] |= 1 << bit
    forecast.above[forecast.length], forecast.left[forecast.length] = above, left
    forecast.chances[forecast.length] = 0
    for word in range(_WORDS - 1, -1, -1):
        forecast.stronger[word], stronger = stronger, stronger + count(forecast.listed[word])


@kernel
def chance_to_beat(mine: Forecast, theirs: Forecast, tie: float) -> float:
    """The chance that one forecast ends above another, which is accumulated. `tie` is what an equal strength counts."""
    won = 0.0
    for entry in range(mine.length):
        at_least, equal = _rank(theirs, mine.strengths[entry] + 0)
        index = np.uint64(at_least - equal)
        won += mine.chances[entry] * (1 - theirs.above[index] - (1 - tie) * theirs.chances[index] * equal)
    return won


@kernel
def chance_below(forecast: Forecast, strength: int) -> float:
    """The chance that an accumulated forecast ends under a given strength."""
    return forecast.left[np.uint64(_rank(forecast, strength)[0])]


@kernel
def _rank(forecast: Forecast, strength: int) -> tuple[int, int]:
    """How many entries of an accumulated forecast are at least so strong, and how many just so: 0 or 1."""
    word, bit = _place(strength)
    from_there = forecast.listed[word] & -1 << bit
    return forecast.stronger[word] + count(from_there), from_there >> bit & 1


@kernel
def _place(strength: int) -> tuple[int, int]:
    return (strength - IMPOSSIBLE) >> 6 & _WORDS - 1, (strength - IMPOSSIBLE) & 63


@kernel
def outs(side: int, size: int) -> tuple[int, int]:
    """The clan cards that bring a started side nearer to a colour run, and those that do so for a set of one value."""
    if not 0 < count(side) < size:
        return 0, 0
    lows = run_starts(side, size)
    gaps = (lows | lows << 1 | lows << 2 | lows << (size - 1)) & ~fixed_values(side)
    first, stop = possible_colours(side)
    for_run = ONES * gaps if stop > first + 1 else of_colour(ONES * gaps, first) * (stop - first)
    held = fixed_values(side)
    return for_run, ONES * held & ~side if count(held) == 1 else 0


@kernel
def _gaps(side: int, size: int, low: int) -> int:
    return ((1 << size) - 1) << low & ~fixed_values(side)


@kernel
def _run(kind: int, low: int, size: int) -> int:
    return kind * KIND_STEP + run_total(low + 1, size)


@kernel
def _wild(side: int) -> int:
    return count(side & JOKERS) + has(side, SHIELD)


@kernel
def _chance(supply: Supply, sure: int, useful: int, wanted: int) -> float:
    """The chance of getting `wanted` of the `useful` cards."""
    return supply.at_least[min(count(useful & supply.maybe), _MOST_COUNTED), max(wanted - count(useful & sure), 0)]


@kernel
def _chance_of_values(supply: Supply, values: int, wild: int) -> float:
    """The chance of getting a card of each value, but for as many as wild troops stand in for."""
    chance = 1.0
    for _ in range(count(values) - wild):
        value = highest(values)
        values ^= 1 << value
        chance *= supply.at_least[count(of_value(supply.maybe, value + 1)), 1]
    return chance


@kernel
def _longest_colour(cards: int) -> int:
    longest = 0
    for colour in range(1, 6):
        if count(values_in_colour(cards, colour)) > count(values_in_colour(cards, longest)):
            longest = colour
    return longest


@kernel
def _add_totals(
    forecast: Forecast, kind: int, side: int, missing: int, supply: Supply, sure: int, useful: int, left: float
) -> float:
    """List a kind that any of the `useful` cards serve, by the lowest value it needs. Returns the new `left`."""
    reached, base = 0.0, kind * KIND_STEP + total(side)
    for value in range(VALUES, 0, -1 if missing == 1 else -2):
        if left * (1 - reached) < _NEGLIGIBLE:
            break
        chance = _chance(supply, sure, useful & ONES * (ALL_VALUES & -1 << (value - 1)), missing)
        _add(forecast, base + missing * value + (missing - 1) * (VALUES - value) // 2, left * (chance - reached))
        reached = chance
    return left * (1 - reached)


@kernel
def _add(forecast: Forecast, strength: int, chance: float) -> float:
    """List a strength below all so far. One without a chance is written too, but not counted: that needs no branch."""
    entry = np.uint64(forecast.length)
    forecast.mean += chance * strength
    forecast.strengths[entry], forecast.chances[entry] = strength, chance
    forecast.length += chance > 0
    return chance
