"""The compiled code that fills the tables of `columns` from observations."""

from typing import Any

import numpy as np

from schotten_env.compiling import compiled_kernel, kernel
from schotten_env.engine.actions import DRAWING, NO_STONE, PASS, PASSING, PLACING, RETURNING, split
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.calls import clear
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
from schotten_env.features.columns import FORECAST, GAME, KIND, MOVE, OUTS, SIDE, STONE
from schotten_env.odds.effects import Effect, appraise, changed_forecast, survey_without_hand
from schotten_env.odds.forecasts import Forecast, chance_below, outs
from schotten_env.odds.outlook import Outlook, expect_cards, survey
from schotten_env.odds.workspace import Scratch, Workspace, own_scratch
from schotten_env.threads import GAMES_FOR_A_THREAD, in_parts
from schotten_env.type_aliases import Bytes, Floats, Integers

CARD_GROUPS = (6, 10)  # in the base game and the tactic game; moves with the same card share a group

NOTES = np.dtype(
    [
        ("outs", np.int64, (2, STONES)),  # of each side, for a colour run or one value
        ("wanted", np.int64, STONES),  # the outs of my other sides
        ("needed", np.int64, STONES),  # those among them that would complete a side
        ("their_wanted", np.int64),
        ("their_needed", np.int64),
        ("their_best", np.int64, STONES),  # the greatest strength that the table allows them
        ("proved_by", np.int64, CLAN_CARDS),  # the stones that I can claim once this card has left my hand
    ],
    align=True,
)


def fill(observations: Bytes, counts: Integers, actions: Integers, *arrays: Any) -> None:
    """Fill the arrays of a `Features`. `actions` lists the legal moves, `counts` for each game in turn."""
    games, stones, moves, links = arrays

    def fill_part(rows: slice) -> None:
        own = slice(counts[: rows.start].sum() if rows.start else 0, None)
        arrays = games[rows], stones[rows], moves[own], links[own]
        _describe(observations[rows], counts[rows], actions[own], *arrays, own_scratch(), np.empty(1, NOTES))

    in_parts(fill_part, len(counts), GAMES_FOR_A_THREAD)


@compiled_kernel
def _describe(
    observations: Bytes,
    counts: Integers,
    actions: Integers,
    games: Floats,
    stones: Floats,
    moves: Floats,
    links: Integers,
    scratch: Scratch,
    notebook: Any,
) -> None:
    workspace, stop = (scratch[0][0], scratch[1][0], scratch[2], scratch[3][0]), 0
    for game in range(len(observations)):
        describe_position(games[game], stones[game], observations[game], workspace, notebook[0])
        start, stop = stop, stop + counts[game]
        describe_moves(moves[start:stop], links[start:stop], actions[start:stop], workspace, notebook[0])


@kernel
def describe_position(game: Floats, stones: Floats, observation: Bytes, workspace: Workspace, notes: Any) -> None:
    """It leaves the workspace and the notes as `describe_moves` needs them."""
    state, outlook, forecasts, _ = workspace
    read_observation(observation, state)
    expect_cards(outlook, state)
    survey(outlook, forecasts, state)
    survey_without_hand(outlook, forecasts, state)
    _take_notes(notes, state)
    clear(game)
    _describe_game(game, state, outlook)
    for stone in range(STONES):
        clear(stones[stone])
        _describe_stone(stones[stone], state, outlook, forecasts, notes, stone)


@kernel
def describe_moves(moves: Floats, links: Integers, actions: Integers, workspace: Workspace, notes: Any) -> None:
    """Moves that open an empty side with the same card are twins: they differ only in the chances."""
    state, outlook, forecasts, effect = workspace
    twin = twins_side = twins_from_hand = 0
    for move in range(len(actions)):
        action, out = actions[move], moves[move]
        appraise(effect, outlook, forecasts, state, action)
        links[move, 0], links[move, 1] = effect.stone, _card_group(state, effect, action)
        opens = action < PASS and effect.opens
        if opens and effect.mine == twins_side:
            for column in range(len(out)):
                out[column] = moves[twin, column]
            _describe_chances(out, outlook, forecasts, effect, twins_from_hand)
            continue
        clear(out)
        _describe_card(out, state, notes, effect, action)
        if effect.stone != NO_STONE:
            from_hand = _describe_effect(out, state, outlook, notes, effect, action)
            _describe_chances(out, outlook, forecasts, effect, from_hand)
            if opens:
                twin, twins_side, twins_from_hand = move, effect.mine, from_hand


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
    out[GAME.clan_deck] = deck / 21 - 1
    out[GAME.clan_deck_low] = max(1 - deck / 8, 0.0)
    out[GAME.clan_deck_empty] = deck == 0
    out[GAME.round_chance] = 4 * outlook.round_chance - 2
    for player in range(2):  # each column of theirs follows mine
        free_slots, stones = 0, unclaimed_stones(state)
        while stones:
            stone, stones = pop_lowest(stones)
            free_slots += side_size(state, stone) - count(state.sides[player, stone])
        out[GAME.my_free_slots + player] = free_slots / 13 - 1
        out[GAME.my_free_slots_low + player] = max(1 - free_slots / 6, 0.0)
        out[GAME.my_stones + player] = stones_held(state, player) / 2
    out[GAME.my_clan_cards] = count(state.hands[ME] & CLAN) / 3 - 2
    out[GAME.i_opened] = state.opener == ME
    out[GAME.expert] = state.expert
    out[GAME.quiet_passes] = state.quiet_passes
    if state.rounds > 1:
        out[GAME.points_lead] = max(min((state.points[ME] - state.points[THEM]) / 5, 2.0), -2.0)
        out[GAME.last_round_nearness] = 1 / max(state.rounds - state.rounds_played, 1) ** 0.5  # a GPU has no pow()
    if state.tactics:
        unseen = unseen_cards(state)
        for card in range(CLAN_CARDS, FACES):
            out[GAME.held + card - CLAN_CARDS] = has(faces(state.hands[ME]), card)
            out[GAME.unseen + card - CLAN_CARDS] = has(faces(unseen), card)
        lead = state.tactics_played[ME] - state.tactics_played[THEM]
        in_deck = state.deck_sizes[TACTIC_DECK]
        theirs = count(unseen & TACTICS) - in_deck + state.buried[ME, TACTIC_DECK]
        out[GAME.ahead_on_tactics], out[GAME.behind_on_tactics] = lead > 0, lead < 0
        out[GAME.my_joker_played], out[GAME.their_joker_played] = state.joker_played[ME], state.joker_played[THEM]
        out[GAME.tactic_deck] = in_deck / 5 - 1
        out[GAME.my_tactic_cards] = count(state.hands[ME] & TACTICS) / 2
        out[GAME.their_tactic_cards], out[GAME.they_hold_tactics] = theirs / 2, theirs > 0
        out[GAME.pending] = state.pending / 2
        if state.phase != OVER:
            out[GAME.phase + state.phase] = 1


@kernel
def _describe_stone(out: Floats, state: State, outlook: Outlook, forecasts: Any, notes: Any, stone: int) -> None:
    from_end = min(stone, STONES - 1 - stone)
    out[STONE.at_end], out[STONE.next_to_end] = from_end == 0, from_end == 1
    out[STONE.centrality] = from_end / 2 - 1
    out[STONE.mine], out[STONE.theirs] = has(state.owned[ME], stone), has(state.owned[THEM], stone)
    out[STONE.chance] = 2 * outlook.chance[stone] - 1
    if not has(unclaimed_stones(state), stone):
        return
    size, blind = side_size(state, stone), has(state.blind, stone)
    hand, unseen = outlook.my_supply.sure, outlook.my_supply.maybe
    for player in range(2):
        side, at = state.sides[player, stone], STONE.my_side if player == ME else STONE.their_side
        out[at + SIDE.complete + min(size - count(side), 3)] = 1
        describe_forecast(out, at + SIDE.forecast, forecasts[player, stone], size)
        _describe_outs(out, at + SIDE.outs, side, size, hand, unseen)
        best = best_reachable(side, size, blind, unseen | hand if player == ME else unseen)
        _describe_kind(out, at + SIDE.best, best)
        out[at + SIDE.best_wins] = chance_below(forecasts[1 - player, stone], best)
        out[at + SIDE.total] = total(side) / 5 - count(side)
        newest, oldest, cards = 0, count(state.on_table), side
        while cards:
            card, cards = pop_lowest(cards)
            newest, oldest = max(newest, state.play_order[card]), min(oldest, state.play_order[card])
        if side:
            out[at + SIDE.recency] = 2 / (1 + (count(state.on_table) - newest) / 3)
            out[at + SIDE.span] = (newest - oldest) / 12
    from_hand, my_outs = best_reachable(state.sides[ME, stone], size, blind, hand), notes.outs[ME, stone]
    _describe_kind(out, STONE.from_hand, from_hand)
    out[STONE.from_hand_wins] = chance_below(forecasts[THEM, stone], from_hand)
    out[STONE.weight] = 4 * outlook.weight[stone]
    out[STONE.hand_gain] = 3 * (outlook.chance[stone] - outlook.bare_chance[stone])
    out[STONE.i_completed_first] = has(state.completed_first[ME], stone)
    out[STONE.they_completed_first] = has(state.completed_first[THEM], stone)
    out[STONE.outs_shared_with_my_other_sides] = count(my_outs & notes.wanted[stone] & (hand | unseen)) / 3
    out[STONE.outs_shared_with_their_sides] = count(my_outs & notes.their_wanted & unseen) / 3
    out[STONE.from_hand_unbeatable] = from_hand >= notes.their_best[stone]
    if state.tactics:
        out[STONE.blind], out[STONE.mud] = blind, size == 4
        out[STONE.my_troops] = count(state.sides[ME, stone] & TACTICS)
        out[STONE.their_troops] = count(state.sides[THEM, stone] & TACTICS)


@kernel
def _describe_card(out: Floats, state: State, notes: Any, effect: Effect, action: int) -> None:
    kind, card, _ = split(action)
    if kind != DRAWING and 0 <= card < CLAN_CARDS:
        value, stone = card % VALUES + 1, effect.stone
        wanted = notes.wanted[stone] if stone != NO_STONE else notes.wanted[0] | notes.wanted[1]
        needed = notes.needed[stone] if stone != NO_STONE else notes.needed[0] | notes.needed[1]
        for_run, for_value = outs(1 << card, side_size(state, max(stone, 0)))
        out[MOVE.value] = (value - 5) / 3
        out[MOVE.wanted_elsewhere], out[MOVE.needed_elsewhere] = has(wanted, card), has(needed, card)
        out[MOVE.they_want], out[MOVE.they_need] = has(notes.their_wanted, card), has(notes.their_needed, card)
        out[MOVE.run_partners] = count(for_run & state.hands[ME])
        out[MOVE.value_partners] = count(for_value & state.hands[ME])
    if state.tactics:
        if kind != PLACING:
            out[MOVE.passes + kind - PASSING] = 1
        if kind == DRAWING:
            out[MOVE.deck] = 2 * card - 1
        elif card >= CLAN_CARDS:
            out[MOVE.uses_tactic_card] = kind != RETURNING
            out[MOVE.card + card - CLAN_CARDS] = 1
        out[MOVE.source_gain] = 8 * effect.source_gain
        out[MOVE.lifts_here] = effect.source != NO_STONE and effect.source == effect.stone


@kernel
def _describe_effect(out: Floats, state: State, outlook: Outlook, notes: Any, effect: Effect, action: int) -> int:
    """Also returns the best strength that my hand then makes of the side."""
    stone, side, size, blind = effect.stone, effect.mine, effect.size, effect.blind != 0
    hand, unseen = outlook.my_supply.sure & ~side, outlook.my_supply.maybe
    missing, from_hand = size - count(side), best_reachable(side, size, blind, hand)
    out[MOVE.completes + min(missing, 2)] = 1
    describe_forecast(out, MOVE.forecast, changed_forecast(effect, outlook), size)
    my_outs = _describe_outs(out, MOVE.outs, side, size, hand, unseen)
    _describe_kind(out, MOVE.from_hand, from_hand)
    out[MOVE.held_outs_wanted_elsewhere] = count(my_outs & notes.wanted[stone] & hand)
    out[MOVE.held_outs_needed_elsewhere] = count(my_outs & notes.needed[stone] & hand)
    out[MOVE.unseen_outs_wanted_elsewhere] = count(my_outs & notes.wanted[stone] & unseen) / 3
    out[MOVE.unseen_outs_needed_elsewhere] = count(my_outs & notes.needed[stone] & unseen) / 2
    out[MOVE.unseen_outs_they_want] = count(my_outs & notes.their_wanted & unseen) / 3
    kind, card, _ = split(action)
    claims = notes.proved_by[card] if kind == PLACING and card < CLAN_CARDS else 0
    out[MOVE.proves_stones] = count(claims)
    if not missing and effect.chance > 0.5:
        theirs = best_reachable(effect.theirs, size, blind, unplayed_clan_cards(state) & ~side)
        out[MOVE.claims] = from_hand > theirs or (from_hand == theirs and count(effect.theirs) < size)
        claims |= (out[MOVE.claims] > 0) << stone
    out[MOVE.wins_round] = victory(state.owned[ME] | claims) != 0
    if state.tactics:
        out[MOVE.reopens_their_side] = count(effect.theirs) < size and has(state.complete[THEM], stone)
    return from_hand


@kernel
def _describe_chances(out: Floats, outlook: Outlook, forecasts: Any, effect: Effect, from_hand: int) -> None:
    stone = effect.stone
    out[MOVE.from_hand_wins] = chance_below(forecasts[THEM, stone], from_hand)
    out[MOVE.chance] = 2 * effect.chance - 1
    out[MOVE.chance_gain] = 3 * (effect.chance - outlook.chance[stone])
    out[MOVE.fit] = 3 * (effect.chance - outlook.bare_chance[stone])
    out[MOVE.round_gain] = 8 * effect.gain


@kernel
def describe_forecast(out: Floats, at: int, forecast: Forecast, size: int) -> None:
    points = forecast.mean
    for kind in range(RUN, COLOUR_RUN + 1):
        out[at + FORECAST.run + kind - RUN] = 1 - forecast.below[kind]
        points -= KIND_STEP * (1 - forecast.below[kind])
    out[at + FORECAST.mean_value] = (points / size - 5) / 3


@kernel
def _describe_kind(out: Floats, at: int, strength: int) -> None:
    for kind in range(RUN, COLOUR_RUN + 1):
        out[at + KIND.run + kind - RUN] = strength >= kind * KIND_STEP


@kernel
def _describe_outs(out: Floats, at: int, side: int, size: int, hand: int, unseen: int) -> int:
    """Also returns the set of the side's outs."""
    for_run, for_value = outs(side, size)
    out[at + OUTS.run_held] = min(count(for_run & hand), 3)
    out[at + OUTS.run_unseen] = min(count(for_run & unseen), 6) / 2
    out[at + OUTS.value_held] = count(for_value & hand)
    out[at + OUTS.value_unseen] = count(for_value & unseen) / 3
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
