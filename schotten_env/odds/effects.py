"""What a move does to the outlook of player `ME`."""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.compiling import kernel
from schotten_env.engine.actions import (
    DISCARDING,
    FIRST_DISCARD,
    FIRST_MOVE,
    MOVING,
    NO_STONE,
    PASS,
    PLACING,
    PLAYING_RUSE,
    split,
)
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import BANSHEE, BLIND, CARDS, CLAN, MODES, MUD, RECRUITER, TRAITOR, faces
from schotten_env.engine.determinize import ME, THEM
from schotten_env.engine.legality import card_with_face, ruse_in_play, ruse_targets, ruse_victim
from schotten_env.engine.state import STONES, State, side_size, stones_with_room, unclaimed_stones
from schotten_env.engine.table import stone_holding
from schotten_env.odds.forecasts import Forecast, accumulate, chance_to_beat, outs, predict
from schotten_env.odds.outlook import Outlook, tie_share

Effect: TypeAlias = Any  # one record of `EFFECT`

EFFECT = np.dtype(
    [
        ("stone", np.int64),  # where the move leaves its card, or takes one away; or `NO_STONE`
        ("source", np.int64),  # where a ruse lifts a card from; or `NO_STONE`
        # That stone after the move.
        ("mine", np.int64),
        ("theirs", np.int64),
        ("size", np.int64),
        ("blind", np.int64),
        ("opens", np.int64),  # my side is then a lone card under no mode, as it would be on any other such stone
        ("chance", np.float64),
        ("source_gain", np.float64),  # in my chance of the round, at a source that is another stone
        ("gain", np.float64),  # in my chance of the round, in all
    ],
    align=True,
)


@kernel
def appraise(effect: Effect, outlook: Outlook, forecasts: Any, state: State, action: int) -> None:
    """Fill `effect`, and make the forecast that `changed_forecast` gives.

    To play a ruse has the effect of its most promising choice.
    """
    kind, card, stone = split(action)
    if action < PASS:  # a clan card from the hand, as most moves are
        effect.stone, effect.source, effect.source_gain, effect.gain = stone, NO_STONE, 0.0, 0.0
        effect.mine, effect.theirs = state.sides[ME, stone] | 1 << card, state.sides[THEM, stone]
        effect.size, effect.blind = side_size(state, stone), has(state.blind, stone)
        _weigh(effect, outlook, forecasts, state, False)
        return
    ruse, choices = ruse_in_play(state), 0
    if kind == PLAYING_RUSE and card != RECRUITER:
        ruse, choices = card, faces(ruse_targets(state, card))
    best_gain = -np.inf
    while choices:
        card, choices = pop_lowest(choices)
        stones = _promising_stones(state, ruse, card)
        while stones:
            stone, stones = pop_lowest(stones)
            choice = FIRST_DISCARD + card if stone == STONES else FIRST_MOVE + STONES * card + stone
            _appraise_plainly(effect, outlook, forecasts, state, choice, ruse)
            if effect.gain > best_gain:
                action, best_gain = choice, effect.gain
    _appraise_plainly(effect, outlook, forecasts, state, action, ruse)


@kernel
def changed_forecast(effect: Effect, outlook: Outlook) -> Forecast:
    """Of my side, after the move that was last appraised."""
    return outlook.opening if effect.opens else outlook.trial


@kernel
def survey_without_hand(outlook: Outlook, forecasts: Any, state: State) -> None:
    """Set `bare_chance`. A card is of use to a stone by as much as it lifts the stone above that."""
    stones = unclaimed_stones(state)
    while stones:
        stone, stones = pop_lowest(stones)
        mine, size = state.sides[ME, stone], side_size(state, stone)
        outlook.bare_chance[stone] = outlook.chance[stone]
        if 0 < count(mine) < size:
            predict(outlook.trial, mine, size, has(state.blind, stone), outlook.my_supply, mine & 0)
            tie = tie_share(state, stone, mine, state.sides[THEM, stone], size)
            outlook.bare_chance[stone] = chance_to_beat(outlook.trial, forecasts[THEM, stone], tie)


@kernel
def _promising_stones(state: State, ruse: int, card: int) -> int:
    """Where a lifted card is worth trying: the sides that it fits, else any one. `STONES` stands for the discards."""
    if ruse == BANSHEE:
        return 1 << STONES
    fitting, open_stones = 0, stones_with_room(state, ME)
    fallback = open_stones & -open_stones if ruse == TRAITOR else 1 << STONES
    while open_stones:
        stone, open_stones = pop_lowest(open_stones)
        side = state.sides[ME, stone]
        for_run, for_value = outs(side, side_size(state, stone))
        if side and not has(side, card) and (has(for_run | for_value, card) or not has(CLAN, card)):
            fitting |= 1 << stone
    return fitting | fallback


@kernel
def _appraise_plainly(effect: Effect, outlook: Outlook, forecasts: Any, state: State, action: int, ruse: int) -> None:
    kind, card, stone = split(action)
    effect.stone = effect.source = NO_STONE
    effect.source_gain = effect.gain = 0.0
    lifted = added = 0
    if kind in (MOVING, DISCARDING):
        card = card_with_face(state, card, ruse_targets(state, ruse))
        lifted = 1 << card
        effect.source = stone_holding(state, ruse_victim(state, ruse), card)
    elif kind != PLACING:
        return
    if kind != DISCARDING and not has(MODES, card):
        added = 1 << (CARDS - 1 if has(state.sides[ME, stone], card) else card)  # a puzzle's second Joker
    for changed in (effect.source, stone):
        if changed != NO_STONE and changed != effect.stone:
            effect.stone, effect.source_gain = changed, effect.gain
            effect.mine = state.sides[ME, changed] & ~lifted | (added if changed == stone else 0)
            effect.theirs = state.sides[THEM, changed] & ~lifted
            effect.size = 4 if card == MUD else side_size(state, changed)
            effect.blind = card == BLIND or has(state.blind, changed)
            _weigh(effect, outlook, forecasts, state, has(MODES, card))


@kernel
def _weigh(effect: Effect, outlook: Outlook, forecasts: Any, state: State, new_mode: bool) -> None:
    stone, size, blind = effect.stone, effect.size, effect.blind != 0
    effect.opens = count(effect.mine) == 1 and size == 3 and not blind
    mine, theirs = changed_forecast(effect, outlook), forecasts[THEM, stone]
    if not effect.opens or effect.mine != outlook.opening_side:
        predict(mine, effect.mine, size, blind, outlook.my_supply, outlook.my_supply.sure)
        if effect.opens:
            outlook.opening_side, outlook.opening_chance = effect.mine, -1.0
    if new_mode or effect.theirs != state.sides[THEM, stone]:
        theirs = outlook.their_trial
        predict(theirs, effect.theirs, size, blind, outlook.their_supply, outlook.their_supply.sure)
        accumulate(theirs)
    alone = effect.opens and not effect.theirs
    if alone and outlook.opening_chance >= 0:
        effect.chance = outlook.opening_chance
    else:
        effect.chance = chance_to_beat(mine, theirs, tie_share(state, stone, effect.mine, effect.theirs, size))
        outlook.opening_chance = effect.chance if alone else outlook.opening_chance
    effect.gain += outlook.weight[stone] * (effect.chance - outlook.chance[stone])
