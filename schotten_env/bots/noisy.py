"""`noisy:P:AGENT`: any agent, weakened by a share of random moves."""

import re
from typing import Any

import numpy as np

from schotten_env.bots.base import IllegalAnswers, seeded_generator, waits
from schotten_env.bots.probabilities import StochasticAgent, probabilities_of
from schotten_env.bots.random_bot import random_actions, uniform
from schotten_env.engine.actions import NO_ACTION
from schotten_env.errors import SchottenError, shown
from schotten_env.type_aliases import Bytes, Doubles, Integers

_NOISY = re.compile(r"noisy:([0-9]*\.?[0-9]+(?:e-?[0-9]+)?):((?!noisy:).+)", re.DOTALL)


def split_noisy(text: str) -> tuple[float | None, str]:
    """The share of random moves that a text asks for, if it does, and the text of the agent under them."""
    if not text.startswith("noisy:"):
        return None, text
    if (found := _NOISY.fullmatch(text)) is None or float(found[1]) > 1:
        raise SchottenError(
            f"Agent {shown(text)}: 'noisy:' takes a share from 0 to 1 and then one agent, as in noisy:0.3:heuristic."
        )
    return float(found[1]), found[2]


class NoisyAgent(StochasticAgent):
    """The agent is asked at every move, so that one with a memory misses none of the game."""

    def __init__(self, agent: Any, share: float, seed: int = 0) -> None:
        self.agent, self.share = agent, share
        self.waits = waits(agent)
        self._generator = seeded_generator(seed).spawn(1)[0]  # apart from the agent's own, which has the same seed

    def _decide(self, observations: Bytes, masks: Bytes) -> Integers:
        try:
            meant = self.agent.act_batch({"observation": observations, "action_mask": masks})
        except IllegalAnswers as error:
            meant = np.array(error.answers)
            error.answers = np.where(meant == NO_ACTION, meant, self._with_slips(meant, masks[: len(meant)])).tolist()
            raise
        return self._with_slips(meant, masks)

    def _with_slips(self, meant: Integers, masks: Bytes) -> Integers:
        slips = self._generator.random(len(masks)) < self.share
        return np.where(slips, random_actions(masks, self._generator), meant)

    def _probabilities(self, observations: Bytes, masks: Bytes) -> Doubles:
        obs = {"observation": observations, "action_mask": masks.copy()}
        meant = probabilities_of(self.agent, obs, f"noisy:{self.share}:...")
        return (1 - self.share) * meant + self.share * uniform(masks)

    @property
    def reset(self) -> Any:
        """It has one only if the agent does."""
        return self.agent.reset
