"""`heuristic-v1`: one move of look-ahead on the chances of each formation, on both sides of every stone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots.base import BatchAgent, Observation, batch_arrays, seeded_generator
from schotten_env.compiling import compiled, kernel
from schotten_env.engine.actions import DRAWING, NO_STONE, PASSING, PLACING, RETURNING, split
from schotten_env.engine.bits import count, has, pop_lowest
from schotten_env.engine.cards import (
    CARDS,
    CLAN,
    CLAN_CARDS,
    CLAN_DECK,
    JOKER,
    RECRUITER,
    TACTIC_DECK,
    TACTICS,
    VALUES,
)
from schotten_env.engine.imagining import ME, THEM, read_observation
from schotten_env.engine.state import PLAY, STONES, Bytes, Integers, State, side_size, stones_with_room
from schotten_env.odds.effects import Effect, appraise, survey_without_hand
from schotten_env.odds.forecasts import outs
from schotten_env.odds.outlook import Outlook, expect_cards, survey
from schotten_env.odds.workspace import Workspace, workspace


class Weights(NamedTuple):
    """In units of the chance of an average stone."""

    even: float = 0.3  # the share of a stone's worth that ignores how much it matters to the round
    fit: float = 0.3  # for what the card does for the stone, beyond what any card from the deck would
    better_use: float = -0.5  # for the most that it would do for another stone
    outs_in_hand: float = 0.02  # for each card in hand that would go on from there
    tactic: float = -0.25  # for spending a tactic card while the clan deck is full; it falls as that empties
    last_tactic: float = -0.05
    draw_from: float = 40.0  # the size of the clan deck at which it starts to draw tactic cards
    second_from: float = 10.0  # and a second one


WEIGHTS = Weights()
_AVERAGE_WEIGHT = 0.2
_RECRUITER_GAIN = 0.15


class HeuristicBot(BatchAgent):
    """Plays the move that most improves its chances. It is deterministic, and takes a seed only as all bots do."""

    def __init__(self, seed: int = 0) -> None:
        seeded_generator(seed)
        self.weights = WEIGHTS

    def act_batch(self, obs: Observation) -> Integers:
        return _choose(*batch_arrays(obs), self.weights, workspace())


@compiled
def _choose(observations: Bytes, masks: Bytes, weights: Weights, room: Workspace) -> Integers:
    state, outlook, forecasts, effect = room
    fits = np.zeros((CARDS, STONES))
    scores, chosen = np.zeros(masks.shape[1]), np.zeros(len(masks), np.int64)
    for game in range(len(masks)):
        read_observation(observations[game], state)
        expect_cards(outlook, state)
        survey(outlook, forecasts, state)
        survey_without_hand(outlook, forecasts, state)
        fits.fill(0.0)
        for action in range(masks.shape[1]):
            if masks[game, action]:
                appraise(effect, outlook, forecasts, state, action)
                scores[action] = _score(state, outlook, effect, action, fits, weights)
        best = -np.inf
        for action in range(masks.shape[1]):
            if masks[game, action]:
                score = scores[action] + weights.better_use * _best_other_fit(fits, action)
                if score > best:
                    best, chosen[game] = score, action
    return chosen


@kernel
def _score(state: State, outlook: Outlook, effect: Effect, action: int, fits: NDArray[Any], weights: Weights) -> float:
    """A move's own merit. It also notes in `fits` how well a clan card suits a stone."""
    kind, card, _ = split(action)
    if kind == DRAWING:
        return 1.0 * ((card == TACTIC_DECK) == _wants_tactic_card(state, weights))
    if kind == RETURNING:
        return -_worth_keeping(state, card)
    if kind == PASSING:
        return 0.0
    score = 0.0
    if card >= CLAN_CARDS and state.phase == PLAY:
        score += weights.last_tactic + weights.tactic * state.deck_sizes[CLAN_DECK] / 40
    stone = effect.stone
    if stone == NO_STONE:
        return score + _RECRUITER_GAIN * (card == RECRUITER)
    worth = weights.even + (1 - weights.even) * outlook.weight[stone] / _AVERAGE_WEIGHT
    score += worth * (effect.chance - outlook.chance[stone]) + effect.source_gain / _AVERAGE_WEIGHT
    if kind == PLACING and card < CLAN_CARDS:
        fits[card, stone] = worth * (effect.chance - outlook.bare_chance[stone])
        for_run, for_value = outs(effect.mine, effect.size)
        score += weights.fit * fits[card, stone]
        score += weights.outs_in_hand * count((for_run | for_value) & state.hands[ME])
    return score


@kernel
def _best_other_fit(fits: NDArray[Any], action: int) -> float:
    kind, card, stone = split(action)
    best = 0.0
    for other in range(STONES if kind == PLACING else 0):
        best = max(best, fits[card, other] * (other != stone))
    return best


@kernel
def _wants_tactic_card(state: State, weights: Weights) -> bool:
    """Only while it could play one. Early on, a place in the hand is worth more."""
    held, deck = count(state.hands[ME] & TACTICS), state.deck_sizes[CLAN_DECK]
    allowed = 1 + state.tactics_played[THEM] - state.tactics_played[ME]
    return (held == 0 and allowed > 0 and deck <= weights.draw_from) or (held < 2 and deck <= weights.second_from)


@kernel
def _worth_keeping(state: State, card: int) -> float:
    """For the Recruiter: a clan card by what it goes with, and a tactic card by whether it can still be played."""
    if card >= CLAN_CARDS:
        return 0.0 if card == JOKER and state.joker_played[ME] else 4.0 / count(state.hands[ME] & TACTICS)
    worth, stones = card % VALUES / 10, stones_with_room(state, ME)
    while stones:
        stone, stones = pop_lowest(stones)
        for_run, for_value = outs(state.sides[ME, stone], side_size(state, stone))
        worth += (1.5 * has(for_run, card) + has(for_value, card)) * count(state.sides[ME, stone]) ** 2
    for_run, for_value = outs(1 << card, STONES // 3)
    return worth + count((for_run | for_value) & state.hands[ME] & CLAN)
