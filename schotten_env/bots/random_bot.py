"""The bot that knows only what is legal."""

import numpy as np

from schotten_env.bots.draws import RANDOM_MOVE, Keys, uniform
from schotten_env.bots.probabilities import StochasticAgent
from schotten_env.compiling import compiled_kernel
from schotten_env.engine.stack import move_list
from schotten_env.features.numbering import list_allowed
from schotten_env.type_aliases import Bytes, Doubles, Integers


class RandomBot(StochasticAgent):
    """Plays each legal move with the same probability."""

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        return legal_actions_at(masks, uniform(keys, RANDOM_MOVE, self._generator, len(masks)))

    def _probabilities(self, observations: Bytes, masks: Bytes) -> Doubles:
        return masks / masks.sum(axis=1, keepdims=True)


def legal_actions_at(masks: Bytes, places: Doubles) -> Integers:
    """For each mask, the legal action at a fraction `places` `[games]` of the way through its legal actions."""
    _pick(masks, places, actions := np.empty(len(masks), np.int64))
    return actions


@compiled_kernel
def _pick(masks: Bytes, places: Doubles, actions: Integers) -> None:
    moves = move_list()
    for game in range(len(masks)):
        actions[game] = moves[int(places[game] * list_allowed(masks[game], moves))]
