"""The outlook of a position for player `ME`: the chance at each stone, and how much each stone matters."""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.engine.bits import count, has
from schotten_env.engine.cards import CLAN, CLAN_DECK
from schotten_env.engine.determinize import ME, THEM, unseen_cards
from schotten_env.engine.state import STONES, State, side_size, unclaimed_stones
from schotten_env.engine.table import VICTORIES
from schotten_env.odds.forecasts import FORECAST, SUPPLY, accumulate, chance_to_beat, predict, stock

Outlook: TypeAlias = Any  # one record of `OUTLOOK`

PATIENCE = 0.6  # the share of a player's coming draws that arrive in time to be of use
_OUTCOMES = 1 << STONES

OUTLOOK = np.dtype(
    [
        ("my_supply", SUPPLY),
        ("their_supply", SUPPLY),
        ("trial", FORECAST),  # of a side as it would be after some move
        ("their_trial", FORECAST),
        ("opening", FORECAST),  # of a lone card, kept because it is the same on every empty side
        ("opening_side", np.int64),
        ("opening_chance", np.float64),  # of that card against an empty side, or -1 until it is needed
        ("chance", np.float64, STONES),  # that I take the stone
        ("bare_chance", np.float64, STONES),  # the same without the cards in my hand
        ("weight", np.float64, STONES),  # how far my chance of the round moves with the stone
        ("round_chance", np.float64),
        ("partial", np.float64, 2 * _OUTCOMES),
        ("reach", np.float64, 2 * _OUTCOMES),
        ("slope", np.float64, _OUTCOMES),
    ],
    align=True,
)


# My result when I end with a set of stones and the opponent with the rest. If both would win, it is a race.
_RESULTS = (1 + np.sign(VICTORIES) - np.sign(VICTORIES[::-1])) / 2


@kernel
def expect_cards(outlook: Outlook, state: State) -> None:
    """Set both supplies from what `ME` can see."""
    unseen = unseen_cards(state) & CLAN
    in_deck = state.deck_sizes[CLAN_DECK] - state.buried[ME, CLAN_DECK]
    draws, cards = PATIENCE * in_deck / 2, max(count(unseen), 1)
    stock(outlook.my_supply, state.hands[ME] & CLAN, unseen, draws / cards)
    stock(outlook.their_supply, state.hands[THEM] & CLAN, unseen, (count(unseen) - in_deck + draws) / cards)


@kernel
def survey(outlook: Outlook, forecasts: Any, state: State) -> None:
    """From the supplies, forecast every unclaimed side into `forecasts[player, stone]`, and weigh the stones."""
    mine, theirs = outlook.my_supply, outlook.their_supply
    outlook.opening_side = 0
    for stone in range(STONES):
        if has(unclaimed_stones(state), stone):
            size, blind = side_size(state, stone), has(state.blind, stone)
            for player in range(2):
                supply = mine if player == ME else theirs
                twin = _first_twin(state, player, stone)
                if twin < stone:
                    forecasts[player, stone] = forecasts[player, twin]
                else:
                    predict(forecasts[player, stone], state.sides[player, stone], size, blind, supply, supply.sure)
                    accumulate(forecasts[player, stone])
            tie = tie_share(state, stone, state.sides[ME, stone], state.sides[THEM, stone], size)
            outlook.chance[stone] = chance_to_beat(forecasts[ME, stone], forecasts[THEM, stone], tie)
        else:
            forecasts[ME, stone].length = forecasts[THEM, stone].length = 0
            outlook.chance[stone] = has(state.owned[ME], stone)
    _weigh_stones(outlook)


@kernel
def tie_share(state: State, stone: int, mine: int, theirs: int, size: int) -> float:
    """My chance of being the first to complete, were the sides of a stone as given."""
    if count(theirs) == size:
        return 1.0 * (count(mine) == size and has(state.completed_first[ME], stone))
    return 1.0 if count(mine) == size else 0.5


@kernel
def _first_twin(state: State, player: int, stone: int) -> int:
    """The first stone whose side has the same forecast. Only empty sides without a mode have twins."""
    plain = unclaimed_stones(state) & ~(state.blind | state.mud)
    if has(plain, stone) and not state.sides[player, stone]:
        for twin in range(stone):
            if has(plain, twin) and not state.sides[player, twin]:
                return twin
    return stone


@kernel
def _weigh_stones(outlook: Outlook) -> None:
    """My chance of the round if the stones fell independently, and its slope in each stone's chance.

    `partial[size:2 * size]` holds my chance for each way that the first stones can fall, and `reach` that way's own.
    """
    for outcome in range(_OUTCOMES):
        outlook.partial[_OUTCOMES + outcome] = _RESULTS[outcome]
    for stone in range(STONES - 1, -1, -1):
        ways, chance = np.uint64(1 << stone), outlook.chance[stone]
        for way in range(ways, ways + ways):
            lost, won = outlook.partial[way + ways], outlook.partial[way + ways + ways]
            outlook.partial[way] = lost + chance * (won - lost)
    outlook.round_chance = outlook.partial[1]
    outlook.reach[1] = 1.0
    for stone in range(STONES):
        ways, chance = np.uint64(1 << stone), outlook.chance[stone]
        for way in range(ways, ways + ways):
            reach = outlook.reach[way]
            outlook.slope[way] = reach * (outlook.partial[way + ways + ways] - outlook.partial[way + ways])
            outlook.reach[way + ways], outlook.reach[way + ways + ways] = reach * (1 - chance), reach * chance
    # A sum in a fixed order waits for each addition, so the last stone's long one runs beside all the others.
    last, half = 0.0 + outlook.slope[_OUTCOMES // 2], np.uint64(_OUTCOMES // 2)
    for stone in range(STONES - 1):
        ways, weight = np.uint64(1 << stone), 0.0
        for way in range(ways, ways + ways):
            weight, last = weight + outlook.slope[way], last + outlook.slope[half + way]
        outlook.weight[stone] = weight
    outlook.weight[STONES - 1] = last
