"""From the text that names an agent to the agent. docs/evaluation.md has the table of names."""

import dataclasses
import functools
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from schotten_env.bots import BOT_NAMES, is_bot_name, make_bot, resolve_bot_name
from schotten_env.errors import SchottenError, did_you_mean, shown
from schotten_env.rules import Rules
from training.user_agents import UserAgent, find_factory

__all__ = ["load_agent"]

# How many deals make one piece of an evaluation: many for agents that gain from a batch, few for those that think long.
FAST_DEALS = 256
USER_DEALS = 32
THINKING_DEALS = 2

_SHIPPED_NAMES = ("champion", "champion-v1")
STYLED = re.compile(r"(sample|search):(?:(-?\d{1,12}):)?(.*)", re.DOTALL)


@dataclasses.dataclass(frozen=True)
class AgentSource:
    """An agent that has been found and read. It makes any number of instances, in this process or another."""

    name: str  # to cite: `champion` and a run's folder have become what they stand for
    rules: Rules
    build: Callable[[int], Any]
    deals_at_once: int

    def make(self, seed: int) -> Any:
        agent = self.build(seed)
        agent._source = self
        return agent


class _Network(NamedTuple):
    style: str | None  # "sample", "search", or None for the best move
    worlds: int | None
    checkpoint: str


def load_agent(text: str | os.PathLike[str], seed: int = 0, trust_code: bool = False, **rules: Any) -> Any:
    """The agent that the text names, with `act(obs)` and `act_batch(obs)`.

    The text is `random`, `heuristic`, `ismcts[:N]`, `champion`, a checkpoint file, a run's folder,
    `sample:CHECKPOINT`, `search:[WORLDS:]CHECKPOINT` or `py:module:make_agent`. A checkpoint that names a user's
    code loads only with `trust_code`.
    """
    if not isinstance(text, str | os.PathLike):
        raise SchottenError(f"An agent's name must be text or a path, not {shown(text)}.")
    return find_agent(text, rules_for([text], rules), trust_code).make(seed)


def find_agent(text: str | os.PathLike[str], rules: Rules, trust_code: bool = False) -> AgentSource:
    """Find and read an agent once. Names are tried before paths."""
    if (network := _parse_network(text)) is not None:
        return _network_source(network, rules, trust_code)
    text = str(text)
    if is_bot_name(text):
        deals = THINKING_DEALS if text.startswith("ismcts") else FAST_DEALS
        source = AgentSource(resolve_bot_name(text), rules, functools.partial(make_bot, text), deals)
        source.make(0)  # so that a bad count is refused now
        return source
    find_factory(text)
    return AgentSource(text, rules, functools.partial(UserAgent, text, rules), USER_DEALS)


def is_run_folder(agent: object) -> bool:
    """Whether this is the path of a folder, and not a name that a folder happens to share."""
    if not isinstance(agent, str | os.PathLike):
        return False
    is_name = isinstance(agent, str) and (is_bot_name(agent) or agent in _SHIPPED_NAMES)
    return not is_name and os.path.isdir(os.path.expanduser(agent))


def source_of(agent: object) -> AgentSource | None:
    """Where an agent came from, if `load_agent` made it."""
    source = getattr(agent, "_source", None)
    return source if isinstance(source, AgentSource) else None


def network_tactics(agent: object) -> bool | None:
    """Whether the agent's network reads the tactic game or the base game. None if it has no network of ours."""
    tactics = getattr(getattr(agent, "policy", None), "tactics", None)
    return tactics if isinstance(tactics, bool) else None


def rules_for(agents: Iterable[object], options: dict[str, Any]) -> Rules:
    """The rules that the options name. Unless they say otherwise, an agent made for tactic cards brings those along.

    No other option is taken from a checkpoint: it plays under all of them, and results should compare.
    """
    rules = Rules.of(options)
    if "tactics" not in options and any(_made_for_tactics(agent, rules) for agent in agents):
        return dataclasses.replace(rules, tactics=True)
    return rules


def _made_for_tactics(agent: object, rules: Rules) -> bool:
    if not isinstance(agent, str | os.PathLike):
        source = source_of(agent)
        return source.rules.tactics if source else network_tactics(agent) is True
    if (network := _parse_network(agent)) is None:
        return False
    from training.runs.checkpoint import checkpoint_info

    return checkpoint_info(_find_file(network.checkpoint, rules)).rules.tactics


def _parse_network(text: str | os.PathLike[str]) -> _Network | None:
    """What the text asks of a checkpoint, or None if it names a bot or a user's agent."""
    if not isinstance(text, str):
        return _Network(None, None, os.path.abspath(text) if str(text) in _SHIPPED_NAMES else os.fspath(text))
    if is_bot_name(text) or text.startswith("py:"):
        return None
    if (styled := STYLED.fullmatch(text)) is None:
        return _Network(None, None, text)
    style, worlds, checkpoint = styled.groups()
    if not checkpoint or is_bot_name(checkpoint) or checkpoint.startswith(("py:", "sample:", "search:")):
        raise SchottenError(f"Agent {shown(text)}: '{style}:' needs a checkpoint after it, as in {style}:champion.")
    if worlds is not None and style == "sample":
        raise SchottenError(f"Agent {shown(text)}: only 'search:' takes a count. Use sample:{checkpoint:.80}.")
    return _Network(style, None if worlds is None else int(worlds), checkpoint)


def _find_file(text: str, rules: Rules) -> Path:
    from training.runs.checkpoint import find_checkpoint

    is_bare_word = re.fullmatch(r"[\w-]*", text) and not text.startswith("champion")
    if is_bare_word and not os.path.exists(text):
        names = (*BOT_NAMES, *_SHIPPED_NAMES)
        advice = did_you_mean(text, names, f"The names are {', '.join(names)}.")
        raise SchottenError(
            f"Unknown agent {shown(text)}: no bot, checkpoint file or run folder is so called. {advice}"
        )
    return find_checkpoint(text, rules)


def _network_source(network: _Network, rules: Rules, trust_code: bool) -> AgentSource:
    from training.config.shipped import shipped_files
    from training.runs.checkpoint import SUFFIX, load_policy

    path = _find_file(network.checkpoint, rules)
    policy = load_policy(path, rules, trust_code=trust_code)
    is_shipped = path in shipped_files("checkpoints", SUFFIX).values()
    parts = (network.style, network.worlds, path.stem if is_shipped else path)
    name = ":".join(str(part) for part in parts if part is not None)
    deals = THINKING_DEALS if network.style == "search" else FAST_DEALS
    source = AgentSource(name, rules, functools.partial(_network_agent, policy, network), deals)
    source.make(0)  # so that a bad count is refused now
    return source


def _network_agent(policy: Any, network: _Network, seed: int) -> Any:
    if network.style == "search":
        from training.search.agent import SearchAgent

        return SearchAgent(policy, worlds=network.worlds, seed=seed)
    from training.networks.agent import NetworkAgent

    return NetworkAgent(policy, sample=network.style == "sample", seed=seed)
