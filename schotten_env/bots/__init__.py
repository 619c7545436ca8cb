"""Agents: what they are, their names, and the built-in bots. No bot needs torch, and each is imported on first use."""

import functools
import pkgutil
from typing import Any

from schotten_env.bots.base import CheckedAgent
from schotten_env.bots.specs import BOTS, FAST_DEALS, THINKING_DEALS, AgentSource, AgentSpec, parse_agent
from schotten_env.errors import SchottenError, did_you_mean, shown
from schotten_env.rules import Rules

_NEWEST = {"heuristic": "heuristic-v1"}


class BotSpec(AgentSpec):
    def load(self, rules: Rules, trust_code: bool) -> AgentSource:
        kind, *count = (name := self.pinned(rules)).split(":", 1)
        build = pkgutil.resolve_name(f"{__name__}.{BOTS[kind]}")
        if count:
            build = functools.partial(build, iterations=count[0])
            build(0)  # which refuses a bad count
        return AgentSource(name, rules, build, THINKING_DEALS if kind == "ismcts" else FAST_DEALS)

    def pinned(self, rules: Rules) -> str:
        return _NEWEST.get(self.text, self.text)


def make_bot(name: str, seed: int = 0, **rules: Any) -> CheckedAgent:
    """Make a built-in `Agent`. Every bot plays under all rules, so any rule options are only checked.

    Args:
        name: `random`, `heuristic`, `heuristic-v1`, `ismcts` or `ismcts:ITERATIONS`. With `noisy:P:` before it, the
            bot plays a random move with probability P.
        seed: Seeds the bot's random draws.
    """
    spec = parse_agent(name) if isinstance(name, str) else None
    if spec is None or not isinstance(spec.inner, BotSpec):
        name = spec.inner.text if spec else name
        advice = did_you_mean(name, BOTS, f"The bots are {', '.join(BOTS)} and ismcts:ITERATIONS.")
        raise SchottenError(f"Unknown bot {shown(name)}. {advice}")
    build: Any = spec.load(Rules.of(rules), False).build  # not `make`, which would tie it to these rules
    return build(seed)
