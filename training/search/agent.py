"""The search agent: determinization, with sequential halving over the policy's favourite moves.

A world is one determinization: a whole game that agrees with the observation. All candidates are played out in the same
worlds, so most luck cancels, and after each stage the worse half is dropped (Karnin, Koren and Somekh, 2013).
"""

import math
import zlib

import numpy as np

from schotten_env.bots.base import CheckedAgent, seeded_generator
from schotten_env.bots.draws import Keys
from schotten_env.bots.endgame import UNKNOWN, solve_endgames
from schotten_env.engine.actions import NO_ACTION
from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.engine.layout import AT
from schotten_env.errors import SchottenError
from schotten_env.type_aliases import Bytes, Floats, Integers
from training.networks.agent import HasPolicy, decide, require_same_game
from training.networks.policy import Policy
from training.networks.tape import guess_hand
from training.search.halving import Stage, sequential_halving
from training.search.playouts import play_on
from training.search.worlds import after_each, sample_worlds

DEFAULT_WORLDS = 160
VERSION_1_WORLDS = 64  # for networks on version 1 of the features, whose moves are frozen with `search:champion-v1`
SMALL_NETWORK = 100_000  # weights; below this, twice the worlds take about the same time
MAX_WORLDS = 100_000

_STAGES = ((9, 0.25), (4, 0.5), (2, 1.0))  # the candidates left in each, and the share of the worlds played by its end
_LEAST_LOG_ODDS = -12.0  # of a candidate, against the policy's favourite
_PRIOR_WEIGHT = 0.003  # what a unit of log-probability is worth in value
# Looking ahead finds most near the end. Up to so many cards in the clan deck: the share of the worlds that is used,
# and the decisions played after the candidate.
_EFFORTS = ((7, 1.0, 7), (14, 0.5, 7), (CLAN_CARDS, 0.25, 5))
ENDGAME_NODES = 50_000


class SearchAgent(HasPolicy, CheckedAgent):
    """Its move depends on the observation, the seed and `worlds` alone. Once nothing is hidden it plays exactly."""

    def __init__(self, policy: Policy, worlds: int | None = None, seed: int = 0) -> None:
        self.policy = policy
        self.worlds = _default_worlds(policy) if worlds is None else worlds
        if not 1 <= self.worlds <= MAX_WORLDS:
            raise SchottenError(f"Search takes from 1 to {MAX_WORLDS:,} worlds, not {worlds}.")
        self._seed = _scrambled(seed)

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        require_same_game(self._policy, masks)
        # The solver plays for the round, which before the last of a series may cost points.
        solvable = (observations[:, AT.rounds_left] == 1) | (not self._policy.plays_for_points)
        actions, outcomes = np.full(len(masks), NO_ACTION), np.full(len(masks), UNKNOWN)
        actions[solvable], outcomes[solvable] = solve_endgames(observations[solvable], ENDGAME_NODES)
        allowed = masks[np.arange(len(masks)), actions] != 0  # a caller may have narrowed the mask
        # Against best play all moves of a lost endgame are alike, so those are searched for the likeliest escape.
        for game in np.flatnonzero((outcomes < 0) | ~allowed):
            seed = self._seed if keys is None else _scrambled(keys[game, 0])
            actions[game] = self._search(observations[game], masks[game], seed)
        return actions

    def _search(self, observation: Bytes, mask: Bytes, seed: int) -> int:
        root = decide(self._policy, observation[None], mask[None])
        ranking = np.argsort(-root.log_probs, kind="stable")
        ranking = ranking[root.log_probs[ranking] >= root.log_probs.max() + _LEAST_LOG_ODDS]
        if len(ranking) == 1:
            return int(root.actions[ranking[0]])
        generator = np.random.default_rng([seed, zlib.crc32(observation.tobytes())])
        belief_logits = guess_hand(self._policy, observation[None], mask[None])[0]
        _, effort, depth = next(row for row in _EFFORTS if observation[AT.clan_deck_size] <= row[0])

        def worth(actions: Integers, count: int, decisions: int) -> Floats:
            worlds = sample_worlds(observation, belief_logits, count, generator, self._policy.plays_for_points)
            return play_on(self._policy, after_each(worlds, actions), decisions).reshape(-1, count).sum(1)

        fresh = np.diff([math.ceil(share * effort * self.worlds) for _, share in _STAGES], prepend=0).tolist()
        stages = [Stage(candidates, count, depth) for (candidates, _), count in zip(_STAGES, fresh, strict=True)]
        return sequential_halving(root.actions[ranking], _PRIOR_WEIGHT * root.log_probs[ranking], stages, worth)


def _scrambled(seed: int) -> int:
    return int(seeded_generator(seed).integers(2**63))


def _default_worlds(policy: Policy) -> int:
    is_small = sum(weight.numel() for weight in policy.parameters()) < SMALL_NETWORK
    return (VERSION_1_WORLDS if policy.config.feature_version == 1 else DEFAULT_WORLDS) * (1 + is_small)
