"""Generalised advantage estimation for two seats that do not simply alternate."""

import numpy as np
from numpy.typing import NDArray

from schotten_env.compiling import compiled
from schotten_env.type_aliases import Flags, Floats

NOT_LEARNER = -1


@compiled
def estimate_advantages(
    seats: NDArray[np.int8], values: Floats, rewards: Floats, done: Flags, gamma: float, gae_lambda: float
) -> tuple[Floats, Flags]:
    """Advantages `[time, games]`, and which of them are known.

    `seats` says who took each step, or `NOT_LEARNER`. Each seat is its own chain: a step earns all that the seat is
    given until its next step, so `rewards[time, games, 2]` need not sum to zero. A seat's last step in an unfinished
    game has no successor. It only lends its value to the steps before it.
    """
    advantages, known = np.zeros(values.shape, np.float32), np.zeros(values.shape, np.bool_)
    for game in range(values.shape[1]):
        for seat in range(2):
            earned = next_value = next_advantage = 0.0
            has_successor = False
            for time in range(len(values) - 1, -1, -1):
                if done[time, game]:
                    earned = next_value = next_advantage = 0.0
                    has_successor = True
                earned += rewards[time, game, seat]
                if seats[time, game] == seat:
                    if has_successor:
                        surprise = earned + gamma * next_value - values[time, game]
                        next_advantage = surprise + gamma * gae_lambda * next_advantage
                        advantages[time, game], known[time, game] = next_advantage, True
                    earned, next_value, has_successor = 0.0, values[time, game], True
    return advantages, known
