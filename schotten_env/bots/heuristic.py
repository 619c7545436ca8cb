"""`heuristic-v1`: one move of look-ahead on the probability of each formation, on both sides of every stone."""

import numpy as np

from schotten_env.bots.base import CheckedAgent, seeded_generator
from schotten_env.bots.draws import Keys
from schotten_env.compiling import compiled_kernel, kernel
from schotten_env.engine.actions import DRAWING, FIRST_RUSE, NO_STONE, PASSING, PLACING, RETURNING, placing, split
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import (
    CARDS,
    CLAN,
    CLAN_CARDS,
    CLAN_DECK,
    JOKER,
    MODES,
    RECRUITER,
    RUSES,
    TACTIC_DECK,
    TACTICS,
    VALUES,
    face,
)
from schotten_env.engine.determinize import ME, THEM, read_observation, unseen_cards
from schotten_env.engine.state import PLAY, STONES, State, side_size, stones_with_room, unclaimed_stones
from schotten_env.odds.effects import appraise, survey_without_hand
from schotten_env.odds.forecasts import outs
from schotten_env.odds.outlook import expect_cards, survey
from schotten_env.odds.workspace import Scratch, Workspace, own_scratch
from schotten_env.threads import GAMES_FOR_A_THREAD, in_parts
from schotten_env.type_aliases import Bytes, Doubles, Integers

# A move's merit is in units of the chance of an average stone.
_AVERAGE_WEIGHT = 0.2  # how far the chance of the round moves with such a stone
_EVEN = 0.3  # the share of a stone's value that ignores how much it matters to the round
_FIT = 0.3  # for what the card does for the stone, beyond what any card from the deck would
_BETTER_USE = -0.5  # for the most that it would do for another stone
_OUTS_IN_HAND = 0.02  # for each card in hand that would go on from there
_TACTIC = -0.55  # for spending a tactic card
_EARLY_TACTIC = -0.2  # the further cost while the clan deck is full; it falls as that empties
_RECRUITER_GAIN = 0.25
_LEAST_PROMISE = 0.13  # what an average tactic card must add to the chance of the round, to be worth drawing
_EARLY_PROMISE = 0.06  # and how much more while the clan deck is full


class HeuristicBot(CheckedAgent):
    """Plays the move that most improves its chances. It is deterministic, and takes a seed only as all bots do."""

    def __init__(self, seed: int = 0) -> None:
        seeded_generator(seed)

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        chosen = np.zeros(len(masks), np.int64)

        def choose(rows: slice) -> None:
            fits, scores = np.empty((CARDS, STONES)), np.empty(masks.shape[1])
            _choose(observations[rows], masks[rows], chosen[rows], own_scratch(), fits, scores)

        in_parts(choose, len(masks), GAMES_FOR_A_THREAD)
        return chosen


@compiled_kernel
def _choose(
    observations: Bytes, masks: Bytes, chosen: Integers, scratch: Scratch, fits: Doubles, scores: Doubles
) -> None:
    state, outlook, forecasts, _ = workspace = scratch[0][0], scratch[1][0], scratch[2], scratch[3][0]
    for game in range(len(masks)):
        read_observation(observations[game], state)
        expect_cards(outlook, state)
        survey(outlook, forecasts, state)
        survey_without_hand(outlook, forecasts, state)
        fits.fill(0.0)
        for action in range(masks.shape[1]):
            if masks[game, action]:
                scores[action] = _score(workspace, action, fits)
        best = -np.inf
        for action in range(masks.shape[1]):
            if masks[game, action]:
                score = scores[action] + _BETTER_USE * _best_other_fit(fits, action)
                if score > best:
                    best, chosen[game] = score, action


@kernel
def _score(workspace: Workspace, action: int, fits: Doubles) -> float:
    """A move's own merit. It also notes in `fits` how well a clan card suits a stone."""
    state, outlook, forecasts, effect = workspace
    kind, card, _ = split(action)
    if kind == DRAWING:
        return 1.0 * _wants_tactic_card(workspace) if card == TACTIC_DECK else 0.5
    if kind == RETURNING:
        return -_value_of_keeping(state, card)
    if kind == PASSING:
        return 0.0
    appraise(effect, outlook, forecasts, state, action)
    score = 0.0
    if card >= CLAN_CARDS and state.phase == PLAY:
        score += _TACTIC + _EARLY_TACTIC * _deck_left(state)
    stone = effect.stone
    if stone == NO_STONE:
        return score + _RECRUITER_GAIN * (card == RECRUITER)
    stone_value = _EVEN + (1 - _EVEN) * outlook.weight[stone] / _AVERAGE_WEIGHT
    score += stone_value * (effect.chance - outlook.chance[stone]) + effect.source_gain / _AVERAGE_WEIGHT
    if kind == PLACING and card < CLAN_CARDS:
        fits[card, stone] = stone_value * (effect.chance - outlook.bare_chance[stone])
        for_run, for_value = outs(effect.mine, effect.size)
        score += _FIT * fits[card, stone]
        score += _OUTS_IN_HAND * count((for_run | for_value) & state.hands[ME])
    return score


@kernel
def _best_other_fit(fits: Doubles, action: int) -> float:
    kind, card, stone = split(action)
    best = 0.0
    for other in range(STONES if kind == PLACING else 0):
        best = max(best, fits[card, other] * (other != stone))
    return best


@kernel
def _wants_tactic_card(workspace: Workspace) -> bool:
    """Only while it could play one more, and an average one would do enough."""
    state = workspace[0]
    if count(state.hands[ME] & TACTICS) > state.tactics_played[THEM] - state.tactics_played[ME]:
        return False
    cards = unseen_cards(state) & TACTICS
    promise, unseen = 0.0, count(cards)
    while cards:
        card, cards = pop_lowest(cards)
        promise += _best_gain(workspace, face(card)) / unseen
    return promise > _LEAST_PROMISE + _EARLY_PROMISE * _deck_left(state)


@kernel
def _best_gain(workspace: Workspace, card: int) -> float:
    """The most that a tactic card would add to my chance of the round, if I could play it now."""
    state, outlook, forecasts, effect = workspace
    if has(RUSES, card):
        appraise(effect, outlook, forecasts, state, FIRST_RUSE + card - RECRUITER)
        return max(effect.gain, 0.0)
    best, stones = 0.0, unclaimed_stones(state) if has(MODES, card) else stones_with_room(state, ME)
    while stones and not (card == JOKER and state.joker_played[ME]):
        stone, stones = pop_lowest(stones)
        appraise(effect, outlook, forecasts, state, placing(card, stone))
        best = max(best, effect.gain)
    return best


@kernel
def _deck_left(state: State) -> float:
    return state.deck_sizes[CLAN_DECK] / 40


@kernel
def _value_of_keeping(state: State, card: int) -> float:
    """For the Recruiter: a clan card by what it goes with, and a tactic card by whether it can still be played."""
    if card >= CLAN_CARDS:
        return 0.0 if card == JOKER and state.joker_played[ME] else 4.0 / count(state.hands[ME] & TACTICS)
    value, stones = card % VALUES / 10, stones_with_room(state, ME)
    while stones:
        stone, stones = pop_lowest(stones)
        for_run, for_value = outs(state.sides[ME, stone], side_size(state, stone))
        value += (1.5 * has(for_run, card) + has(for_value, card)) * count(state.sides[ME, stone]) ** 2
    for_run, for_value = outs(1 << card, STONES // 3)
    return value + count((for_run | for_value) & state.hands[ME] & CLAN)
