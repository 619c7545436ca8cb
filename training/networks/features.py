"""What the pair network is told, worked out from an observation: numbers for the game, each stone and each legal move.

None names a colour or a direction along the line, so what is learnt of one holds for all.
"""

from typing import Any

import numpy as np

from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import DRAWING, NO_STONE, PLACING, RETURNING, split
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import CLAN, CLAN_CARDS, CLAN_DECK, FACES, TACTIC_DECK, TACTICS, VALUES, faces
from schotten_env.engine.determinize import ME, THEM, read_observation, unseen_cards
from schotten_env.engine.formations import COLOUR_RUN, KIND_STEP, RUN, best_reachable, total
from schotten_env.engine.state import (
    OVER,
    PLAY,
    STONES,
    State,
    side_size,
    stones_held,
    unclaimed_stones,
    unplayed_clan_cards,
)
from schotten_env.engine.table import reachable, victory
from schotten_env.odds.effects import Effect, appraise, survey_without_hand
from schotten_env.odds.forecasts import Forecast, chance_below, outs
from schotten_env.odds.outlook import Outlook, expect_cards, survey
from schotten_env.odds.workspace import Workspace
from schotten_env.type_aliases import Bytes, Floats, Integers

# Widths for (the base game, the tactic game). The tactic game's numbers come after the base game's.
GAME_WIDTHS = (16, 50)
STONE_WIDTHS = (60, 64)
MOVE_WIDTHS = (36, 56)
OPTION_COLUMNS = [12, 14, 15]  # of the game's numbers: always zero without `expert` and `rounds`
CARD_GROUPS = (6, 10)  # moves with the same card share a group

NOTES = np.dtype(
    [
        ("outs", np.int64, (2, STONES)),  # of each side, for a colour run or one value
        ("wanted", np.int64, STONES),  # the outs of my other sides
        ("needed", np.int64, STONES),  # those among them that would complete a side
        ("their_wanted", np.int64),
        ("their_needed", np.int64),
        ("their_best", np.int64, STONES),  # the greatest strength that the table allows them
        ("proved_by", np.int64, CLAN_CARDS),  # the stones that I can claim once this card has left my hand
    ]
)


@compiled
def describe(
    observations: Bytes,
    counts: Integers,
    actions: Integers,
    games: Floats,
    stones: Floats,
    moves: Floats,
    links: Integers,
    workspace: Workspace,
    notes: Any,
) -> None:
    """Fill arrays of zeros. `actions` lists the legal moves, `counts` of them for each observation in turn.

    `links` gets the stone and the card group of each move.
    """
    state, outlook, forecasts, effect = workspace
    stop = 0
    for game in range(len(observations)):
        read_observation(observations[game], state)
        expect_cards(outlook, state)
        survey(outlook, forecasts, state)
        survey_without_hand(outlook, forecasts, state)
        _take_notes(notes, state)
        _describe_game(games[game], state, outlook)
        for stone in range(STONES):
            _describe_stone(stones[game, stone], state, outlook, forecasts, notes, stone)
        start, stop = stop, stop + counts[game]
        for move in range(start, stop):
            appraise(effect, outlook, forecasts, state, actions[move])
            _describe_card(moves[move], state, notes, effect, actions[move])
            if effect.stone != NO_STONE:
                _describe_effect(moves[move], state, outlook, forecasts, notes, effect, actions[move])
            links[move, 0], links[move, 1] = effect.stone, _card_group(state, effect, actions[move])


@kernel
def _take_notes(notes: Any, state: State) -> None:
    notes.their_wanted = notes.their_needed = 0
    for stone in range(STONES):
        notes.wanted[stone] = notes.needed[stone] = 0
    for card in range(CLAN_CARDS):
        notes.proved_by[card] = 0
    stones = unclaimed_stones(state)
    while stones:
        stone, stones = pop_lowest(stones)
        size, mine, theirs = side_size(state, stone), state.sides[ME, stone], state.sides[THEM, stone]
        for player in range(2):
            for_run, for_value = outs(state.sides[player, stone], size)
            notes.outs[player, stone] = for_run | for_value
        for other in range(STONES):
            notes.wanted[other] |= notes.outs[ME, stone] * (other != stone)
            notes.needed[other] |= notes.outs[ME, stone] * (other != stone and count(mine) == size - 1)
        notes.their_wanted |= notes.outs[THEM, stone]
        notes.their_needed |= notes.outs[THEM, stone] * (count(theirs) == size - 1)
        notes.their_best[stone] = reachable(state, THEM, stone)
        blockers = state.hands[ME] & CLAN if count(mine) == size and 0 < count(theirs) < size else 0
        strength = reachable(state, ME, stone) if blockers else 0
        while blockers:
            card, blockers = pop_lowest(blockers)
            supply = unplayed_clan_cards(state) ^ 1 << card
            notes.proved_by[card] |= (
                strength >= best_reachable(theirs, size, has(state.blind, stone), supply)
            ) << stone


@kernel
def _describe_game(out: Floats, state: State, outlook: Outlook) -> None:
    deck = state.deck_sizes[CLAN_DECK]
    out[0], out[1], out[2] = deck / 21 - 1, max(1 - deck / 8, 0.0), deck == 0
    out[3] = 4 * outlook.round_chance - 2
    for player in range(2):
        free_slots, stones = 0, unclaimed_stones(state)
        while stones:
            stone, stones = pop_lowest(stones)
            free_slots += side_size(state, stone) - count(state.sides[player, stone])
        out[4 + player], out[6 + player] = free_slots / 13 - 1, max(1 - free_slots / 6, 0.0)
        out[8 + player] = stones_held(state, player) / 2
    out[10], out[11] = count(state.hands[ME] & CLAN) / 3 - 2, state.opener == ME
    out[12], out[13] = state.expert, state.quiet_passes
    if state.rounds > 1:
        out[14] = max(min((state.points[ME] - state.points[THEM]) / 5, 2.0), -2.0)
        out[15] = (state.rounds - state.rounds_played) ** -0.5
    if state.tactics:
        unseen = unseen_cards(state)
        for card in range(CLAN_CARDS, FACES):
            out[16 + card - CLAN_CARDS] = has(faces(state.hands[ME]), card)
            out[25 + card - CLAN_CARDS] = has(faces(unseen), card)
        lead = state.tactics_played[ME] - state.tactics_played[THEM]
        in_deck = state.deck_sizes[TACTIC_DECK]
        out[34], out[35], out[36], out[37] = lead > 0, lead < 0, state.joker_played[ME], state.joker_played[THEM]
        out[38], out[39] = in_deck / 5 - 1, count(state.hands[ME] & TACTICS) / 2
        theirs = count(unseen & TACTICS) - in_deck + state.buried[ME, TACTIC_DECK]
        out[40], out[41], out[42] = theirs / 2, theirs > 0, state.pending / 2
        if state.phase != OVER:
            out[43 + state.phase] = 1


@kernel
def _describe_stone(out: Floats, state: State, outlook: Outlook, forecasts: Any, notes: Any, stone: int) -> None:
    from_end = min(stone, STONES - 1 - stone)
    out[0], out[1], out[2] = from_end == 0, from_end == 1, from_end / 2 - 1
    out[3], out[4] = has(state.owned[ME], stone), has(state.owned[THEM], stone)
    out[5] = 2 * outlook.chance[stone] - 1
    if not has(unclaimed_stones(state), stone):
        return
    size, blind = side_size(state, stone), has(state.blind, stone)
    hand, unseen = outlook.my_supply.sure, outlook.my_supply.maybe
    for player in range(2):
        side, at = state.sides[player, stone], 6 + 21 * player
        out[at + min(size - count(side), 3)] = 1
        describe_forecast(out, at + 4, forecasts[player, stone], size)
        _describe_outs(out, at + 9, side, size, hand, unseen)
        best = best_reachable(side, size, blind, unseen | hand if player == ME else unseen)
        _describe_kind(out, at + 13, best)
        out[at + 17] = chance_below(forecasts[1 - player, stone], best)
        out[at + 18] = total(side) / 5 - count(side)
        newest, oldest, cards = 0, count(state.on_table), side
        while cards:
            card, cards = pop_lowest(cards)
            newest, oldest = max(newest, state.play_order[card]), min(oldest, state.play_order[card])
        if side:
            out[at + 19] = 2 / (1 + (count(state.on_table) - newest) / 3)
            out[at + 20] = (newest - oldest) / 12
    sure = best_reachable(state.sides[ME, stone], size, blind, hand)
    _describe_kind(out, 48, sure)
    out[52] = chance_below(forecasts[THEM, stone], sure)
    out[53], out[54] = 4 * outlook.weight[stone], 3 * (outlook.chance[stone] - outlook.bare_chance[stone])
    out[55], out[56] = has(state.completed_first[ME], stone), has(state.completed_first[THEM], stone)
    out[57] = count(notes.outs[ME, stone] & notes.wanted[stone] & (hand | unseen)) / 3
    out[58] = count(notes.outs[ME, stone] & notes.their_wanted & unseen) / 3
    out[59] = sure >= notes.their_best[stone]
    if state.tactics:
        out[60], out[61] = blind, size == 4
        out[62], out[63] = count(state.sides[ME, stone] & TACTICS), count(state.sides[THEM, stone] & TACTICS)


@kernel
def _describe_card(out: Floats, state: State, notes: Any, effect: Effect, action: int) -> None:
    kind, card, _ = split(action)
    if kind != DRAWING and 0 <= card < CLAN_CARDS:
        value, stone = card % VALUES + 1, effect.stone
        wanted = notes.wanted[stone] if stone != NO_STONE else notes.wanted[0] | notes.wanted[1]
        needed = notes.needed[stone] if stone != NO_STONE else notes.needed[0] | notes.needed[1]
        out[0], out[1], out[2] = (value - 5) / 3, has(wanted, card), has(needed, card)
        out[3], out[4] = has(notes.their_wanted, card), has(notes.their_needed, card)
        for_run, for_value = outs(1 << card, side_size(state, max(stone, 0)))
        out[5], out[6] = count(for_run & state.hands[ME]), count(for_value & state.hands[ME])
    if state.tactics:
        if kind != PLACING:
            out[35 + kind] = 1
        if kind == DRAWING:
            out[42] = 2 * card - 1
        elif card >= CLAN_CARDS:
            out[43], out[44 + card - CLAN_CARDS] = kind != RETURNING, 1
        out[53], out[54] = 8 * effect.source_gain, effect.source != NO_STONE and effect.source == effect.stone


@kernel
def _describe_effect(
    out: Floats, state: State, outlook: Outlook, forecasts: Any, notes: Any, effect: Effect, action: int
) -> None:
    stone, side, size, blind = effect.stone, effect.mine, effect.size, effect.blind != 0
    hand, unseen = outlook.my_supply.sure & ~side, outlook.my_supply.maybe
    missing = size - count(side)
    out[7 + min(missing, 2)] = 1
    describe_forecast(out, 10, outlook.trial, size)
    live = _describe_outs(out, 15, side, size, hand, unseen)
    sure = best_reachable(side, size, blind, hand)
    _describe_kind(out, 19, sure)
    out[23] = chance_below(forecasts[THEM, stone], sure)
    out[24], out[25] = 2 * effect.chance - 1, 3 * (effect.chance - outlook.chance[stone])
    out[26], out[27] = 3 * (effect.chance - outlook.bare_chance[stone]), 8 * effect.gain
    out[28], out[29] = count(live & notes.wanted[stone] & hand), count(live & notes.needed[stone] & hand)
    out[30], out[31] = count(live & notes.wanted[stone] & unseen) / 3, count(live & notes.needed[stone] & unseen) / 2
    out[32] = count(live & notes.their_wanted & unseen) / 3
    kind, card, _ = split(action)
    claims = notes.proved_by[card] if kind == PLACING and card < CLAN_CARDS else 0
    out[33] = count(claims)
    if not missing and effect.chance > 0.5:
        theirs = best_reachable(effect.theirs, size, blind, unplayed_clan_cards(state) & ~side)
        out[34] = sure > theirs or (sure == theirs and count(effect.theirs) < size)
        claims |= (out[34] > 0) << stone
    out[35] = victory(state.owned[ME] | claims) != 0
    if state.tactics:
        out[55] = count(effect.theirs) < size and has(state.complete[THEM], stone)


@kernel
def describe_forecast(out: Floats, at: int, forecast: Forecast, size: int) -> None:
    """Five numbers: the chance of at least each kind above a sum, and the mean value of the cards."""
    points = forecast.mean
    for kind in range(RUN, COLOUR_RUN + 1):
        out[at + kind - RUN] = 1 - forecast.below[kind]
        points -= KIND_STEP * (1 - forecast.below[kind])
    out[at + 4] = (points / size - 5) / 3


@kernel
def _describe_kind(out: Floats, at: int, strength: int) -> None:
    """Four numbers: whether a strength is at least each kind above a sum."""
    for kind in range(RUN, COLOUR_RUN + 1):
        out[at + kind - RUN] = strength >= kind * KIND_STEP


@kernel
def _describe_outs(out: Floats, at: int, side: int, size: int, hand: int, unseen: int) -> int:
    """Four numbers: a side's outs of both sorts, in my hand and unseen. Returns the set of them."""
    for_run, for_value = outs(side, size)
    out[at], out[at + 1] = min(count(for_run & hand), 3), min(count(for_run & unseen), 6) / 2
    out[at + 2], out[at + 3] = count(for_value & hand), count(for_value & unseen) / 3
    return for_run | for_value


@kernel
def _card_group(state: State, effect: Effect, action: int) -> int:
    """A card's place in my hand; for a card that a ruse lifts, its stone; for a draw, the deck."""
    kind, card, _ = split(action)
    if kind == DRAWING or card < 0:
        return max(card, 0)
    if not has(faces(state.hands[ME]), card) or (effect.source != NO_STONE and state.phase != PLAY):
        return max(effect.source, 0)
    return min(count(faces(state.hands[ME]) & ~(-1 << card)), CARD_GROUPS[state.tactics] - 1)
