"""What the opponent's moves give away of their hand: which other hands would have played them too."""

import numpy as np

from schotten_env.engine.actions import placing
from schotten_env.engine.cards import CLAN_CARDS, CLAN_DECK
from schotten_env.engine.determinize import THEM
from schotten_env.engine.layout import AT, BASE_SIZE
from schotten_env.engine.state import STONES
from schotten_env.games import Games
from schotten_env.type_aliases import Bytes, Doubles, Flags
from training.networks.agent import decide
from training.networks.policy import Policy

_FIT_STEPS = 8
_LARGEST_DECK = 28  # before that, the opponent's hand matters too little
_TURNS = 3  # that are taken back. Earlier ones say little of today's hand


def shows_last_moves(observation: Bytes) -> bool:
    """Whether to ask. Tactic cards and discards leave a table whose order is not simply that of the moves."""
    is_plain = len(observation) == BASE_SIZE and not observation[AT.discard : AT.discard + CLAN_CARDS].any()
    return bool(is_plain and 0 < observation[AT.clan_deck_size] <= _LARGEST_DECK)


def log_odds_from_moves(policy: Policy, observation: Bytes, worlds: Games, generator: np.random.Generator) -> Doubles:
    """[clan cards]: how much likelier the opponent's last moves make each, if they play as the policy does.

    The observation has the order of play, so the moves can be taken back in each of the `worlds`, which are used up.
    """
    states, log_odds = worlds.states, np.zeros(CLAN_CARDS)
    hands = held = (states["hands"][:, THEM, None] >> np.arange(CLAN_CARDS) & 1).astype(bool)
    table = observation[AT.table : AT.play_order].reshape(2, STONES, CLAN_CARDS)
    placed = sorted(np.argwhere(table).tolist(), key=lambda place: -observation[AT.play_order + place[2]])
    for player, stone, card in placed[: 2 * _TURNS - 1]:
        states["sides"][:, player, stone] ^= 1 << card
        states["on_table"] ^= 1 << card
        states["play_order"][:, card], states["to_move"] = 0, player
        states["deck_sizes"][:, CLAN_DECK] += 1
        states["complete"][:, player] &= ~(1 << stone)
        states["owned"] &= ~(1 << stone)
        states["completed_first"] = states["completed_first"] & ~(1 << stone) | states["complete"] & 1 << stone
        if player == THEM:  # any of their cards may be the one that they then drew
            drawn = (held * generator.random(held.shape)).argmax(1, keepdims=True)
            held = (held & (np.arange(CLAN_CARDS) != drawn)) | (np.arange(CLAN_CARDS) == card)
            states["hands"][:, THEM] = held @ (1 << np.arange(CLAN_CARDS))
            answer = decide(policy, *worlds.observe().values())
            log_odds += np.log(fit_factors(hands, np.exp(answer.log_probs[answer.actions == placing(card, stone)])))
    return log_odds


def fit_factors(hands: Flags, chances: Doubles) -> Doubles:
    """Poisson regression of the chances on the cards held, by iterative scaling. Each factor's prior is one trial."""
    held, factors = hands.astype(float), np.ones(hands.shape[1])
    for _ in range(_FIT_STEPS):
        products = np.exp(held @ np.log(factors))
        scale = (chances.sum() + 0.1) / products.sum()
        factors *= np.sqrt((chances @ held + 1) / (scale * products @ held + factors))
    return factors
