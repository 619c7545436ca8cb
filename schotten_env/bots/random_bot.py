"""The bot that knows only what is legal."""

import numpy as np

from schotten_env.bots.base import seeded_generator
from schotten_env.bots.probabilities import StochasticAgent
from schotten_env.type_aliases import Bytes, Doubles, Integers


class RandomBot(StochasticAgent):
    """Plays each legal move with the same chance."""

    def __init__(self, seed: int = 0) -> None:
        self._generator = seeded_generator(seed)

    def _decide(self, observations: Bytes, masks: Bytes) -> Integers:
        return random_actions(masks, self._generator)

    def _probabilities(self, observations: Bytes, masks: Bytes) -> Doubles:
        return uniform(masks)


def uniform(masks: Bytes) -> Doubles:
    return masks / masks.sum(axis=1, keepdims=True)


def random_actions(masks: Bytes, generator: np.random.Generator) -> Integers:
    games, actions = masks.shape
    legal = np.flatnonzero(masks != 0)
    starts = np.searchsorted(legal, actions * np.arange(games + 1))
    picks = (generator.random(games) * (starts[1:] - starts[:-1])).astype(np.int64)
    return (legal[starts[:-1] + picks] % actions).astype(np.int64)
