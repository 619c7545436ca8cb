"""A bot of your own. From the folder that holds this file:

    schotten eval py:my_bot:make_agent --vs random --vs heuristic

It puts a card beside others of its value or colour, and otherwise starts a new stone with a high one.
"""

import numpy as np

import schotten_env

STONES = VALUES = 9
CLAN_ACTIONS = 486  # action 9 * card + stone plays a clan card; card 9 * colour + value - 1


class MatchingBot:
    """`act` is all that an agent needs. Add `act_batch` for speed, or `reset` to remember things during a game."""

    def __init__(self, seed: int, table: slice) -> None:
        self.generator = np.random.default_rng(seed)
        self.table = table

    def act(self, obs: dict[str, np.ndarray]) -> int:
        legal = np.flatnonzero(obs["action_mask"])
        plays = legal[legal < CLAN_ACTIONS]
        if not len(plays):  # a pass, or a decision of the tactic game
            return int(self.generator.choice(legal))
        my_sides = obs["observation"][self.table].reshape(2, STONES, -1)[0]
        sides = [np.flatnonzero(side).tolist() for side in my_sides]
        return max(plays.tolist(), key=lambda action: appeal(action // STONES, sides[action % STONES]))


def appeal(card: int, side: list[int]) -> float:
    colour, value = divmod(card, VALUES)
    if not side:
        return value / VALUES
    if all(other % VALUES == value for other in side):
        return 3
    if all(other // VALUES == colour for other in side):
        return 4 if all(abs(other - card) <= 2 for other in side) else 0.5
    return -len(side) / 10 - value / 100


def make_agent(seed: int, **rules: object) -> MatchingBot:
    return MatchingBot(seed, schotten_env.observation_layout(**rules)["table"].slice)
