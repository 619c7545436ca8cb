"""The search agent: try the policy's favourite moves in the same sampled worlds, and keep the one that does best."""

import zlib

import numpy as np

from schotten_env.bots.base import BatchAgent, Observation, seeded_generator
from schotten_env.bots.endgame import solve_endgames
from schotten_env.engine.calls import step_games
from schotten_env.engine.state import Bytes, Integers
from schotten_env.errors import SchottenError
from training.networks.agent import arrays_for, decide
from training.networks.policy import Policy
from training.search.playouts import play_on
from training.search.worlds import sample_worlds

DEFAULT_WORLDS = 96
MAX_WORLDS = 100_000

CANDIDATES = 6
LEAST_LOG_ODDS = -5.0  # of a candidate against the policy's favourite
DEPTH = 3  # decisions played after the candidate
INFORMED = False
BELIEF = 1.0
PRIOR_WEIGHT = 0.01  # what a unit of log-probability is worth in value
STAGES = 4
DOUBT = 1.2  # a candidate is dropped when it trails the leader by this many standard errors
ENDGAME_NODES = 50_000


class SearchAgent(BatchAgent):
    """Its move depends on the observation, the seed and `worlds` alone. Once nothing is hidden it plays exactly."""

    def __init__(self, policy: Policy, worlds: int | None = None, seed: int = 0) -> None:
        self.policy = policy
        self.worlds = DEFAULT_WORLDS if worlds is None else worlds
        if not 1 <= self.worlds <= MAX_WORLDS:
            raise SchottenError(f"Search takes from 1 to {MAX_WORLDS:,} worlds, not {worlds}.")
        self._seed = int(seeded_generator(seed).integers(2**63))

    def act_batch(self, obs: Observation) -> Integers:
        observations, masks = arrays_for(self.policy, obs)
        actions, outcomes = solve_endgames(observations, ENDGAME_NODES)
        # Against best play all moves of a lost endgame are alike, so those are searched for the likeliest escape.
        for game in np.flatnonzero(outcomes < 0):
            actions[game] = self._search(observations[game], masks[game])
        return actions

    def _search(self, observation: Bytes, mask: Bytes) -> int:
        root = decide(self.policy, observation[None], mask[None])
        favourites = np.argsort(-root.log_probs, kind="stable")[:CANDIDATES]
        favourites = favourites[root.log_probs[favourites] >= root.log_probs.max() + LEAST_LOG_ODDS]
        actions, priors = root.actions[favourites], PRIOR_WEIGHT * root.log_probs[favourites]
        generator = np.random.default_rng([self._seed, zlib.crc32(observation.tobytes())])
        leanings = BELIEF * self.policy.guess_hand(observation[None], mask[None])[0]
        results = np.zeros((len(actions), 0))  # [candidates, worlds]
        for worlds in _stages(self.worlds):
            if len(actions) == 1:
                break
            states = np.tile(sample_worlds(observation, leanings, worlds, generator), len(actions))
            step_games(states, np.repeat(actions, worlds), False)
            values = play_on(self.policy, states, DEPTH, INFORMED).reshape(len(actions), worlds)
            results = np.hstack([results, values + priors[:, None]])
            kept = _contenders(results)
            actions, priors, results = actions[kept], priors[kept], results[kept]
        return int(actions[0])


def _stages(worlds: int) -> list[int]:
    """How many new worlds each stage plays. They double, so that poor candidates cost little."""
    totals = sorted({max(worlds >> halvings, min(worlds, 4)) for halvings in range(STAGES)})
    return np.diff([0, *totals]).tolist()


def _contenders(results: np.ndarray) -> Integers:
    """The candidates that might still be the best, the leader first."""
    order = np.argsort(-results.mean(1), kind="stable")
    deficits = results[order[0]] - results[order]
    return order[deficits.mean(1) <= DOUBT * deficits.std(1) / np.sqrt(results.shape[1])]
