"""Determinization by the belief head: whole games that agree with an observation, for search to play on in."""

import numpy as np

from schotten_env.compiling import compiled
from schotten_env.core.observations import Observation
from schotten_env.engine.bits import count
from schotten_env.engine.cards import CLAN, CLAN_DECK
from schotten_env.engine.determinize import ME, THEM, determinize, end_with_this_round, read_observation, unseen_cards
from schotten_env.engine.layout import BASE_SIZE
from schotten_env.engine.rng import fold_in, shuffle
from schotten_env.engine.state import STATE, States
from schotten_env.games import Games
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Floats, Integers
from training.networks.policy import Policy
from training.networks.tape import guess_hand
from training.search.inference import log_odds_from_moves, shows_last_moves


def sample_worlds(
    policy: Policy, obs: Observation, rng: np.random.Generator, worlds: int, whole_series: bool, infer: bool = False
) -> Games:
    """Games in which the observer is player `ME`. Unless `whole_series` is asked for, they end with this round.

    The opponent's hand follows the network's guess at it and, with `infer`, their last moves too.
    """
    observation = obs["observation"]
    [log_odds] = guess_hand(policy, observation[None], obs["action_mask"][None])
    if infer and shows_last_moves(observation):
        guesses = _drawn(observation, log_odds, rng, worlds, False)
        log_odds = log_odds + log_odds_from_moves(policy, observation, guesses, rng)
    return _drawn(observation, log_odds, rng, worlds, whole_series)


def _drawn(observation: Bytes, log_odds: Floats, rng: np.random.Generator, worlds: int, whole_series: bool) -> Games:
    seeds = rng.integers(2**63, size=worlds)
    # Sorting with Gumbel noise samples a hand without replacement.
    likeliest_first = np.argsort(-(log_odds + rng.gumbel(size=(worlds, len(log_odds)))), axis=1)
    return deal_worlds(observation, likeliest_first, seeds, whole_series)


def deal_worlds(observation: Bytes, likeliest_first: Integers, seeds: Integers, whole_series: bool) -> Games:
    """A world for each order of the clan cards. The opponent holds the first it can, and the seed deals the rest."""
    states = np.zeros(len(seeds), STATE)
    states["seed"] = seeds
    _deal(observation, likeliest_first, states, whole_series)
    return Games.of(states, Rules(tactics=len(observation) > BASE_SIZE))


@compiled
def _deal(observation: Bytes, likeliest_first: Integers, states: States, whole_series: bool) -> None:
    for world in range(len(states)):
        state = states[world]
        read_observation(observation, state)
        determinize(state, state.seed)
        if not whole_series:
            end_with_this_round(state)
        unseen, to_hold = unseen_cards(state), count(state.hands[THEM] & CLAN)
        start = stop = state.buried[ME, CLAN_DECK] + 0
        state.hands[THEM] &= ~CLAN
        for card in likeliest_first[world]:
            if unseen >> card & 1 and count(state.hands[THEM] & CLAN) < to_hold:
                state.hands[THEM] |= 1 << card
            elif unseen >> card & 1:
                state.decks[CLAN_DECK, stop] = card
                stop += 1
        shuffle(state.decks[CLAN_DECK], start, stop, fold_in(state.seed, -1 - len(likeliest_first[world])))
