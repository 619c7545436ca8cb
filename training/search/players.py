"""What the two players do in sampled worlds. Many of those look alike, and each observation is asked about once."""

from typing import Any

import numpy as np

from schotten_env.bots.draws import SAMPLING, uniform
from schotten_env.bots.probabilities import probabilities_of, sampled
from schotten_env.core.observations import Observation
from schotten_env.games import Games
from schotten_env.type_aliases import Doubles, Floats, Integers
from training.networks.agent import decide
from training.networks.policy import Policy


class Players:
    """The rollout policy values every position, and plays both sides unless a model of the `opponent` is given."""

    def __init__(self, policy: Policy, opponent: Any = None, name: str = "", alike: bool = True) -> None:
        self.policy, self.opponent, self._name = policy, opponent, name
        self.alike = alike  # the opponent makes the policy's best moves, so one answer serves for both
        self.opponent_draws = False  # whether it has been seen to leave a move to chance

    def moves_and_values(self, games: Games) -> tuple[Integers, Floats]:
        """The policy's best move in each game, and its value to the mover."""
        obs, rows = distinct(games)
        answer = decide(self.policy, *obs.values())
        return answer.actions[answer.best()][rows], answer.values.clip(-1, 1)[rows]

    def opponents_probabilities(self, games: Games) -> Doubles:
        """[games, actions]"""
        obs, rows = distinct(games)
        probabilities = probabilities_of(self.opponent, obs, self._name)
        self.opponent_draws |= bool(np.count_nonzero(probabilities) > len(probabilities))
        return probabilities[rows]

    def opponents_moves(self, games: Games) -> Integers:
        """Drawn from each world's seed, so that all the moves that are tried in one world meet the same luck."""
        if self.alike:
            return self.moves_and_values(games)[0]
        moments = 8 * np.bitwise_count(games.states["on_table"]).astype(np.int64) + games.states["phase"]
        keys = np.column_stack([games.states["seed"], moments.astype(np.uint64)])
        return sampled(self.opponents_probabilities(games), uniform(keys, SAMPLING, None, len(games)))


def distinct(games: Games) -> tuple[Observation, Integers]:
    """The movers' observations without repeats, and each game's row among them."""
    obs = games.observe()
    numbers: dict[bytes, int] = {}
    rows = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in obs["observation"]], np.int64)
    if len(numbers) < len(rows):
        firsts = np.unique(rows, return_index=True)[1]
        obs = {key: array[firsts] for key, array in obs.items()}
    return obs, rows
