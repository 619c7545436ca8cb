"""Shaping rewards with a PettingZoo wrapper. From the folder that holds this file:

    schotten train smoke --set backend=aec --set "wrappers=[reward_shaping:StoneBonus]" --set ppo.gamma=0.99

The trainer calls `StoneBonus(env)` for each of its games, and reads `env.rewards` after every step. To give it
an option, name it as `{reward_shaping:StoneBonus: {bonus: 0.1}}`.
"""

import numpy as np
from pettingzoo.utils import BaseWrapper

import schotten_env

BONUS = 0.05


class StoneBonus(BaseWrapper):
    """Pays a player a little for each stone, at the step that wins it."""

    def __init__(self, env, bonus: float = BONUS) -> None:
        super().__init__(env)
        self.bonus = bonus
        self.owner = schotten_env.observation_layout(**env.unwrapped.rules.to_dict())["owner"]

    def step(self, action) -> None:
        before = self.stones_held()
        super().step(action)
        if action is None:  # a player leaving a finished game
            return
        gained = np.maximum(self.stones_held() - before, 0)  # a new round of a series takes all stones back
        for agent, stones in zip(self.possible_agents, gained.tolist(), strict=True):
            self.env.rewards[agent] += self.bonus * stones
            self.env._cumulative_rewards[agent] += self.bonus * stones  # what PettingZoo's last() reports

    def stones_held(self) -> np.ndarray:
        """By player number: an observation's sides are (mine, theirs), and this one is player_0's."""
        observation = self.env.observe("player_0")["observation"]
        return observation[self.owner.slice].reshape(self.owner.shape).sum(axis=1)
