"""The bot that knows only what is legal."""

import numpy as np

from schotten_env.bots.base import BatchAgent, Observation, batch_arrays, seeded_generator
from schotten_env.type_aliases import Integers


class RandomBot(BatchAgent):
    """Plays each legal move with the same chance."""

    def __init__(self, seed: int = 0) -> None:
        self._generator = seeded_generator(seed)

    def act_batch(self, obs: Observation) -> Integers:
        _, masks = batch_arrays(obs)
        games, actions = masks.shape
        legal = np.flatnonzero(masks != 0)
        starts = np.searchsorted(legal, actions * np.arange(games + 1))
        picks = (self._generator.random(games) * (starts[1:] - starts[:-1])).astype(np.int64)
        return (legal[starts[:-1] + picks] % actions).astype(np.int64)
