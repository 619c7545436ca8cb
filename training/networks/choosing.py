"""Picking one move for each game from a network's answer."""

from typing import NamedTuple

import numpy as np

from schotten_env.compiling import compiled
from schotten_env.type_aliases import Floats, Integers
from training.networks.inputs import LEAST_LOG_PROB, Inputs
from training.networks.policy import Policy
from training.networks.tape import logits_and_values


class Decisions(NamedTuple):
    """A policy's answer, on the CPU. A move is an index into `actions` and `log_probs`."""

    counts: Integers  # [games]
    values: Floats  # [games]: the critic's, which is the plain value unless hidden cards were given
    actions: Integers  # [moves]
    log_probs: Floats  # [moves]

    @classmethod
    def of(cls, policy: Policy, inputs: Inputs, sent: Inputs | None = None) -> "Decisions":
        """Run the policy. `inputs` are on the CPU; `sent` are the same on its device, if the caller has them."""
        logits, values = logits_and_values(policy, sent or inputs)
        _log_softmax_by_game(logits, inputs.counts)
        return cls(inputs.counts, values, inputs.per_move["actions"].numpy(), logits)

    def best(self) -> Integers:
        return _argmax_by_game(self.log_probs, self.counts)

    def draw(self, generator: np.random.Generator) -> Integers:
        """Sample by the Gumbel trick."""
        noise = generator.standard_exponential(len(self.log_probs), np.float32)
        return _argmax_by_game(self.log_probs - np.log(noise + 1e-30), self.counts)


@compiled
def _log_softmax_by_game(logits: Floats, counts: Integers) -> None:
    """`Inputs.log_softmax` in place, without a gradient, and without a dozen calls to PyTorch."""
    stop = 0
    for count in counts:
        start, stop, peak, total = stop, stop + count, np.float32(-np.inf), np.float32(0)
        for move in range(start, stop):
            peak = max(peak, logits[move])
        for move in range(start, stop):
            logits[move] = max(logits[move] - peak, np.float32(LEAST_LOG_PROB))
            total += np.exp(logits[move])
        total = np.log(total)
        for move in range(start, stop):
            logits[move] -= total


@compiled
def _argmax_by_game(scores: Floats, counts: Integers) -> Integers:
    best, start = np.empty(len(counts), np.int64), 0
    for game in range(len(counts)):
        best[game] = start
        for move in range(start, start + counts[game]):
            if scores[move] > scores[best[game]]:
                best[game] = move
        start += counts[game]
    return best
