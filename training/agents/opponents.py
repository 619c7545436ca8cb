"""Our agents as opponents in the Gymnasium environments, which find `load` through an entry point."""

import os
from typing import Any

from schotten_env.bots.base import remembers
from schotten_env.core.observations import observe_movers
from schotten_env.engine.state import States
from schotten_env.envs.draws import SAMPLING_COUNTER
from schotten_env.envs.opponents import Counting, Opponent, Seeded, make_opponent
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers
from training.agents.names import NASH_NAMES, checkpoint_of, parse_agent
from training.agents.sources import AgentSource, find_agent, lasting_text


def load(text: str | os.PathLike[str], games: int, rules: Rules, trust_code: bool) -> Opponent:
    """Agents draw their chances from each game's seed, but for a user's without `reset()`: that is made once."""
    source, style = find_agent(text, rules, trust_code), getattr(parse_agent(text), "style", None)
    if style == "sample" or text in NASH_NAMES:
        opponent: Opponent = _Sampling(source, games)
    elif style == "search" or remembers(agent := source.make(0)):
        opponent = _Fresh(source)
    else:
        opponent = make_opponent(agent, games, rules, trust_code)
    return opponent.known_as(versioned(text, rules))


def versioned(text: str | os.PathLike[str], rules: Rules) -> str | os.PathLike[str]:
    """A shipped checkpoint's name with its version. A path stays as it was given, and tells no more of the machine."""
    if not isinstance(text, str) or checkpoint_of(text) is None:
        return text
    lasting = lasting_text(text, rules)
    return text if os.path.isabs(checkpoint_of(lasting) or "") else lasting


class _Fresh(Seeded):
    def __init__(self, source: AgentSource) -> None:
        super().__init__({}, source.rules)
        self.source = source

    def make(self, seed: int) -> Any:
        if remembers(agent := self.source.make(seed)):
            agent.reset()
        return agent


class _Sampling(Counting):
    """Asks for the probabilities in all games at once, and then draws for each from its own stream."""

    def __init__(self, source: AgentSource, games: int) -> None:
        super().__init__(games)
        self.agent, self.tactics = source.make(0), source.rules.tactics

    def choose(self, games: Integers, states: States) -> Integers:
        totals = self.agent.probabilities(observe_movers(states, self.tactics)).cumsum(1)
        drawn = self.uniform(games, SAMPLING_COUNTER) * totals[:, -1]
        self.moves_made[games] += 1
        return (totals > drawn[:, None]).argmax(1)
