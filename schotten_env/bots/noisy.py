"""`noisy:P:AGENT`: any agent, weakened by a share of random moves."""

import dataclasses
import functools
import re
from typing import Any

import numpy as np

from schotten_env.bots.base import IllegalAnswers, ask, close, is_remote
from schotten_env.bots.draws import NOISE, Keys, uniform
from schotten_env.bots.probabilities import probabilities_of
from schotten_env.bots.random_bot import RandomBot
from schotten_env.bots.specs import AgentSource, AgentSpec, parse_agent
from schotten_env.engine.actions import NO_ACTION
from schotten_env.errors import SchottenError, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Doubles, Integers

_NOISY = re.compile(r"noisy:([0-9]*\.?[0-9]+(?:e-?[0-9]+)?):((?!noisy:).+)", re.DOTALL)


class NoisySpec(AgentSpec):
    def __init__(self, text: str) -> None:
        if (found := _NOISY.fullmatch(text)) is None or float(found[1]) > 1:
            raise SchottenError(
                f"Agent {shown(text)}: 'noisy:' takes a share from 0 to 1 and one agent, as in noisy:0.3:heuristic."
            )
        self.share, self.wrapped = float(found[1]), parse_agent(found[2])
        self.prefix = f"noisy:{self.share}:"
        super().__init__(self.prefix + self.wrapped.text)

    def load(self, rules: Rules, trust_code: bool) -> AgentSource:
        inner = self.inner.load(rules, trust_code)
        build = functools.partial(noisy_agent, inner, self.share)
        return dataclasses.replace(inner, name=self.prefix + inner.name, build=build)

    def pinned(self, rules: Rules) -> str:
        return self.prefix + self.inner.pinned(rules)


def noisy_agent(source: AgentSource, share: float, seed: int) -> "NoisyAgent":
    return NoisyAgent(source.make(seed), share, seed)


class NoisyAgent(RandomBot):
    """Plays a `share` of random moves. The agent is still asked at every move, so that a stateful one sees them all."""

    def __init__(self, agent: Any, share: float, seed: int = 0) -> None:
        super().__init__(seed)
        self.agent, self.share = agent, share
        self._generator = self._generator.spawn(1)[0]  # apart from the agent's own, which has the same seed

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        is_random = uniform(keys, NOISE, self._generator, len(masks)) < self.share
        at_random = super()._decide(observations, masks, keys)
        try:
            meant = ask(self.agent, {"observation": observations, "action_mask": masks}, keys)
        except IllegalAnswers as error:
            answers = zip(error.answers, is_random, at_random, strict=False)
            error.answers = [other if swapped and own != NO_ACTION else own for own, swapped, other in answers]
            raise
        return np.where(is_random, at_random, meant)

    def _probabilities(self, observations: Bytes, masks: Bytes) -> Doubles:
        obs = {"observation": observations, "action_mask": masks.copy()}
        meant = probabilities_of(self.agent, obs, f"noisy:{self.share}:...")
        return (1 - self.share) * meant + self.share * super()._probabilities(observations, masks)

    def close(self) -> None:
        close(self.agent)

    @property
    def is_remote(self) -> bool:  # type: ignore[override]
        return is_remote(self.agent)

    @property
    def reset(self) -> Any:
        """The agent's own. Without one this raises `AttributeError`, so the wrapper is not stateful either."""
        return self.agent.reset
