"""How games ended, as rewards and as `info`. Everything is a number: some libraries fail on text in `info`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from schotten_env.engine.state import FORFEIT, States
from schotten_env.engine.turns import forfeit

# [winner, player]; the last row is that of `NOBODY`.
_REWARDS = np.array([[1, -1], [-1, 1], [0, 0]], np.float32)


def rewards_of(states: States) -> NDArray[np.float32]:
    """[games, player]: +1 and -1 for a game that has been won, else zeros."""
    return _REWARDS.take(states["winner"], axis=0)


def results_of(states: States) -> dict[str, NDArray[Any]]:
    """For each game: its `winner` or -1, its `ending` as an index into `ENDING_NAMES`, and whether by `forfeit`."""
    ending = states["ending"].astype(np.int64)
    return {"winner": states["winner"].astype(np.int64), "ending": ending, "forfeit": ending == FORFEIT}


def result_of(states: States) -> dict[str, Any]:
    """The same for the first game, as Python values."""
    return {key: values[0].item() for key, values in results_of(states).items()}


def forfeit_first(states: States) -> None:
    """End the first game as a loss for its mover. The kernel runs as plain Python: this is too rare to compile."""
    forfeit(states.view(np.recarray)[0])
