"""What a network makes of a position by itself, with no looking ahead."""

from typing import NamedTuple

import numpy as np

from schotten_env.core.notation import CARD_NAMES, MOVE_TEXTS
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.engine.determinize import THEM
from schotten_env.game import Game
from training.networks.agent import decide
from training.networks.policy import Policy
from training.search.worlds import sample_worlds

_HANDS = 4000  # sampled for the guess, which is then good to about a point


class Insight(NamedTuple):
    chance: float  # the value, as the mover's chance of winning
    policy: dict[str, float]  # by move
    guess: dict[str, float]  # for each clan card that the other player may hold, the chance that they do


def look_inside(policy: Policy, game: Game) -> Insight:
    obs = game.observe(game.to_move)
    answer = decide(policy, *(row[None] for row in obs.values()))
    hands = sample_worlds(policy, obs, np.random.default_rng(0), _HANDS, False).states["hands"][:, THEM]
    held = (hands[:, None] >> np.arange(CLAN_CARDS) & 1).mean(0)
    return Insight(
        chance=float(answer.values[0].clip(-1, 1) + 1) / 2,
        policy=dict(zip((MOVE_TEXTS[each] for each in answer.actions), np.exp(answer.log_probs).tolist(), strict=True)),
        guess={CARD_NAMES[card]: float(held[card]) for card in np.flatnonzero(held)},
    )
