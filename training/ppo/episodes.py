"""The return and the length of the training games, which mostly span several rollouts."""

from typing import Any

import numpy as np

from schotten_env.type_aliases import Doubles, Flags, Floats, Integers
from training.ppo.backends import Step

_RETURN, _LENGTH = range(2)


class EpisodeStatistics:
    """Wraps a backend, and adds up each game's rewards and steps."""

    def __init__(self, backend: Any, learners_seats: Flags) -> None:
        self.backend = backend
        self.running: Doubles = np.zeros((len(learners_seats), 2))  # NaN for a game whose start is not known
        self._learners_seats = learners_seats  # [games, seat]
        self._finished: list[Doubles] = []

    def step(self, actions: Integers) -> Step:
        step = self.backend.step(actions)
        self.add(step.rewards, step.done)
        return step

    def add(self, rewards: Floats, done: Flags) -> None:
        """Count one step of every game."""
        self.running[:, _RETURN] += (rewards * self._learners_seats).sum(1) / self._learners_seats.sum(1)
        self.running[:, _LENGTH] += 1
        self._finished.extend(self.running[done & ~np.isnan(self.running[:, _LENGTH])])
        self.running[done] = 0

    def take_means(self) -> dict[str, float]:
        """Over the games that have ended since the last call, if any have."""
        finished, self._finished = self._finished, []
        names = ("episode_return", "episode_length")
        return dict(zip(names, np.mean(finished, 0).tolist(), strict=True)) if finished else {}
