"""Our agents as opponents in the Gymnasium environments, which find `load` through an entry point."""

import os
from typing import Any

import numpy as np

from schotten_env.core.observations import observe_movers
from schotten_env.engine.state import States
from schotten_env.envs.opponents import SAMPLING_COUNTER, Counting, Opponent, Seeded, make_opponent
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers
from training.agents.names import parse_agent
from training.agents.sources import AgentSource, find_agent


def load(text: str | os.PathLike[str], games: int, rules: Rules, trust_code: bool) -> Opponent:
    """Ours draw their chances from each game's seed. A user's agent is made once, and keeps its own."""
    source, style = find_agent(text, rules, trust_code), getattr(parse_agent(text), "style", None)
    if style == "search":
        return _Searching(source)
    if style == "sample":
        return _Sampling(source, games)
    return make_opponent(source.make(0), games, rules, trust_code)


class _Searching(Seeded):
    def __init__(self, source: AgentSource) -> None:
        super().__init__({}, source.rules)
        self.source = source

    def make(self, seed: int) -> Any:
        return self.source.make(seed)


class _Sampling(Counting):
    """Runs the network on all games at once, and then draws for each from its own stream."""

    def __init__(self, source: AgentSource, games: int) -> None:
        super().__init__(games)
        self.agent, self.tactics = source.make(0), source.rules.tactics

    def choose(self, games: Integers, states: States) -> Integers:
        totals = self.agent.assess(observe_movers(states, self.tactics))[0].cumsum(1, np.float64)
        drawn = self.uniform(games, SAMPLING_COUNTER) * totals[:, -1]
        self.moves_made[games] += 1
        return (totals > drawn[:, None]).argmax(1)
