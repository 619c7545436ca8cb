"""How games ended, as rewards and as `info`. Everything is a number: some libraries fail on text in `info`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from schotten_env.engine.calls import read_results
from schotten_env.engine.state import FORFEIT, Integers, States
from schotten_env.engine.turns import forfeit


class Results(NamedTuple):
    """A row for each game, finished or not."""

    rewards: NDArray[np.float32]  # [games, player]
    points: Integers  # [games, player]
    winners: Integers  # -1 for nobody
    endings: Integers  # indices into `ENDING_NAMES`

    def info(self) -> dict[str, NDArray[Any]]:
        return {"winner": self.winners, "ending": self.endings, "forfeit": self.endings == FORFEIT}

    def first_info(self) -> dict[str, Any]:
        """The first game's `info`, as Python values."""
        return {key: values[0].item() for key, values in self.info().items()}


def results_of(states: States) -> Results:
    games = len(states)
    rewards, points = np.empty((games, 2), np.float32), np.empty((games, 2), np.int64)
    results = Results(rewards, points, np.empty(games, np.int64), np.empty(games, np.int64))
    read_results(states, *results)
    return results


def forfeit_first(states: States) -> None:
    """End the first game as a loss for its mover. The kernel runs as plain Python: this is too rare to compile."""
    forfeit(states.view(np.recarray)[0])
