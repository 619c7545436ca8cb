"""The agent `nash`: a solution, looked up by observation.

An observation does not say in which order one drew one's cards. Information states that differ only in that are merged,
each weighted by the player's own chance to reach it, and the opponent can tell no difference.
"""

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots.probabilities import StochasticAgent
from schotten_env.engine.layout import TACTIC_SIZE
from schotten_env.errors import SchottenError
from schotten_env.starts import start_name
from schotten_env.type_aliases import Bytes, Doubles, Integers
from training.exact.sequence_form import SequenceForm, Unsolvable, chunks

_MULTIPLIERS = np.random.default_rng(0).integers(-(2**63), 2**63, TACTIC_SIZE + 1)  # of a hash: the action's is last
_MERGING_SLACK = 1e-4  # the NashConv that merging may add


class NashTable:
    """A weight for each observation and action, by their hash."""

    def __init__(self, game: SequenceForm, plan: Doubles) -> None:
        self.rules = game.rules
        everywhere = np.arange(len(game.infostates))
        hashes = np.concatenate([_hashes(game.observe(chunk)["observation"]) for chunk in chunks(everywhere)])
        rows, sequences = game.sequences(everywhere)
        self.keys, places = np.unique(_keys(hashes[rows], game.actions[sequences]), return_inverse=True)
        self.weights = np.bincount(places, plan[sequences])

        policy, weights = np.ones_like(plan), self.weights[places]
        policy[sequences] = weights / np.bincount(rows, weights)[rows]
        if (merged := game.nash_conv(game.plan(policy))) > game.nash_conv(plan) + _MERGING_SLACK:
            raise Unsolvable(
                "This start's solution depends on moves that an observation does not show, so there is no agent "
                f"'nash' for it: without them its NashConv is {merged:.4f}. solve and nash-conv are exact all the same."
            )


class NashAgent(StochasticAgent):
    def __init__(self, table: NashTable, seed: int = 0) -> None:
        super().__init__(seed)
        self._table, self.rules, self.tactics = table, table.rules, table.rules.tactics

    def _probabilities(self, observations: Bytes, masks: Bytes) -> Doubles:
        table, (rows, actions) = self._table, np.nonzero(masks)
        keys = _keys(_hashes(observations)[rows], actions)
        places = np.searchsorted(table.keys, keys) % len(table.keys)
        if not np.array_equal(table.keys[places], keys):
            raise SchottenError(
                f"'nash' has solved the start '{start_name(self.rules.start)}', and this position does not arise from "
                "it. Give the agent the start and the rules of the games that it plays."
            )
        weights = np.zeros(masks.shape)
        weights[rows, actions] = table.weights[places]
        return weights / weights.sum(axis=1, keepdims=True)


def _hashes(observations: Bytes) -> Integers:
    return observations @ _MULTIPLIERS[: observations.shape[1]]


def _keys(hashes: Integers, actions: NDArray[np.integer]) -> Integers:
    return hashes + actions.astype(np.int64) * _MULTIPLIERS[-1]
