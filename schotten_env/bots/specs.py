"""Agents' names: the one parser, and what a name gives. docs/agents.md has the table of names."""

import abc
import dataclasses
import os
import pkgutil
from collections.abc import Callable
from typing import Any

from schotten_env.entry_points import add_agents
from schotten_env.rules import Rules

Name = str | os.PathLike[str]

PATH = ""  # the key for a text that is no other name, and for any path object

BOTS = {
    "random": "random_bot:RandomBot",
    **dict.fromkeys(["heuristic", "heuristic-v1"], "heuristic:HeuristicBot"),
    "ismcts": "ismcts:IsmctsBot",
}
# The class that parses each name, or each prefix up to its colon. `training` adds its own.
KINDS = {
    **dict.fromkeys([*BOTS, "ismcts:"], "schotten_env.bots:BotSpec"),
    "noisy:": "schotten_env.bots.noisy:NoisySpec",
}

# How many deals make one chunk of a match: many for agents that gain from a batch, few for those that think long.
FAST_DEALS, USER_DEALS, THINKING_DEALS = 256, 32, 2


@dataclasses.dataclass(frozen=True)
class AgentSource:
    """An agent that has been found and read. It makes any number of instances, in this process or another."""

    name: str  # for results: `champion` and a run's folder are resolved to what they stand for
    rules: Rules
    build: Callable[[int], Any] | None  # from a seed
    deals_at_once: int = FAST_DEALS
    brings_rules: bool = False  # whether it is made for particular rules, as a user's checkpoint is
    runs_code: bool = False  # whether it runs a user's code
    instance: Any = None  # one that is made already, such as the caller's own object

    def make(self, seed: int) -> Any:
        if self.build is None:
            return self.instance
        agent = self.build(seed)
        agent._source = self
        return agent


class AgentSpec(abc.ABC):
    """A parsed name. Its constructor opens no file and runs no code."""

    checkpoint: str | None = None  # the file or folder that it reads
    runs_code = False  # whether it imports or starts a user's code
    is_for_one_game = False  # whether it has solved the rules that it is loaded for, and can play no others
    wrapped: "AgentSpec | None" = None  # the agent behind a `prefix`, as in noisy:0.3:heuristic
    prefix = ""

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def inner(self) -> "AgentSpec":
        """The agent without any wrapper."""
        return self.wrapped.inner if self.wrapped else self

    @abc.abstractmethod
    def load(self, rules: Rules, trust_code: bool) -> AgentSource: ...

    def pinned(self, rules: Rules) -> str:
        """A name that means the same agent in later releases, and from any folder."""
        return self.text

    def trained_rules(self, rules: Rules) -> dict[str, Any]:
        """The rule options that the agent was made for."""
        return {}


def parse_agent(name: Name) -> AgentSpec:
    """Names are tried before paths, and a path object is always a path."""
    keys = [name, "".join(name.partition(":")[:2]), PATH] if isinstance(name, str) else [PATH]
    if not any(key in KINDS for key in keys):
        add_agents(name)
    return pkgutil.resolve_name(next(KINDS[key] for key in keys if key in KINDS))(name)


def find_agent(name: Name, rules: Rules, trust_code: bool = False) -> AgentSource:
    return parse_agent(name).load(rules, trust_code)


def source_of(agent: object) -> AgentSource | None:
    """Where an agent came from, if it was made from a name."""
    source = getattr(agent, "_source", None)
    return source if isinstance(source, AgentSource) else None
