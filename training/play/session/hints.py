"""A network's advice to a person."""

import functools
from typing import TYPE_CHECKING, Any

from schotten_env.rules import Rules
from training.agents.loading import network_of, network_tactics

if TYPE_CHECKING:
    from training.analysis.judge import Judge


class Adviser:
    """The agent's network if it has one, else the champion's. Torch is loaded only when advice is first asked."""

    def __init__(self, rules: Rules, agent: Any = None, name: str = "") -> None:
        has_network = network_tactics(agent) is not None and network_of(agent) is not None
        self._rules, self._agent = rules, agent if has_network else "champion"
        self.name = name if has_network else "champion"

    @functools.cached_property
    def judge(self) -> "Judge":
        from training.analysis.judge import Judge

        return Judge.of(self._agent, self._rules)
