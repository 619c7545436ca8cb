"""From the text that names an agent to the agent. Torch is imported only for those that need it."""

import dataclasses
import functools
import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from schotten_env.bots import BOT_NAMES, make_bot, resolve_bot_name
from schotten_env.bots.base import CheckedAgent
from schotten_env.bots.noisy import NoisyAgent
from schotten_env.errors import SchottenError, did_you_mean, shown
from schotten_env.rules import OPTIONS, Rules, with_rules_of_start
from schotten_env.starts import start_name
from training.agents.names import (
    CHAMPION_NAMES,
    NASH,
    NASH_FACE_UP,
    NASH_NAMES,
    BotName,
    NetworkName,
    NoisyName,
    ProgramName,
    UserName,
    checkpoint_of,
    parse_agent,
    without_noise,
)
from training.agents.program import ProgramAgent
from training.agents.user import UserAgent, find_factory, trained_rules

# How many deals make one piece of an evaluation: many for agents that gain from a batch, few for those that think long.
FAST_DEALS = 256
USER_DEALS = 32
THINKING_DEALS = 2


@dataclasses.dataclass(frozen=True)
class AgentSource:
    """An agent that has been found and read. It makes any number of instances, in this process or another."""

    name: str  # to cite: `champion` and a run's folder have become what they stand for
    rules: Rules
    build: Callable[[int], Any]
    deals_at_once: int
    brings_rules: bool = False  # a user's checkpoint does. The bots and the champions are for any

    def make(self, seed: int) -> Any:
        agent = self.build(seed)
        agent._source = self
        return agent


def load_agent(text: str | os.PathLike[str], seed: int = 0, trust_code: bool = False, **rules: Any) -> Any:
    """The agent that the text names, with `act(obs)` and `act_batch(obs)`.

    The text is `random`, `heuristic`, `ismcts[:N]`, `champion`, `nash`, a checkpoint file, a run's folder,
    `sample:CHECKPOINT`, `search:[WORLDS:]CHECKPOINT`, `py:module:make_agent[:TEXT]`, `exec:[SECONDS:]COMMAND` or
    `noisy:P:AGENT`. A checkpoint that names a user's code loads only with `trust_code`. Rule options default to those
    that it was trained for.
    """
    if not isinstance(text, str | os.PathLike):
        raise SchottenError(f"An agent's name must be text or a path, not {shown(text)}.")
    return find_agent(text, rules_for([text], rules), trust_code).make(seed)


def find_agent(text: str | os.PathLike[str], rules: Rules, trust_code: bool = False) -> AgentSource:
    """Find and read an agent once. Names are tried before paths."""
    name = parse_agent(text)
    if isinstance(name, NoisyName):
        inner = find_agent(name.agent.text, rules, trust_code)
        build = functools.partial(_noisy_agent, inner, name.share)
        return AgentSource(f"noisy:{name.share}:{inner.name}", rules, build, inner.deals_at_once, inner.brings_rules)
    if isinstance(name, UserName):
        brings_rules = hasattr(find_factory(name.text), "trained_rules")
        return AgentSource(name.text, rules, functools.partial(UserAgent, name.text, rules), USER_DEALS, brings_rules)
    if isinstance(name, ProgramName):
        source = AgentSource(name.text, rules, functools.partial(ProgramAgent, name), FAST_DEALS)
    else:
        source = _bot_source(name, rules) if isinstance(name, BotName) else _network_source(name, rules, trust_code)
    source.make(0)  # so that a bad count or command is refused now
    return source


def lasting_text(text: str, rules: Rules) -> str:
    """An agent's text with its checkpoint as a versioned name or an absolute path."""
    from training.checkpoint import find_checkpoint, lasting_name

    name = parse_agent(text)
    if isinstance(name, NoisyName):
        return f"noisy:{name.share}:{lasting_text(name.agent.text, rules)}"
    if isinstance(name, NetworkName):
        name = name._replace(checkpoint=lasting_name(find_checkpoint(name.checkpoint, rules), rules))
    return name.text


def is_run_folder(agent: object) -> bool:
    """Whether this is the path of a folder, and not a name that a folder happens to share."""
    if not isinstance(agent, str | os.PathLike):
        return False
    checkpoint = checkpoint_of(agent)
    is_path = isinstance(agent, os.PathLike) or (checkpoint == agent and agent not in CHAMPION_NAMES)
    return is_path and os.path.isdir(os.path.expanduser(agent))


def source_of(agent: object) -> AgentSource | None:
    """Where an agent came from, if `load_agent` made it."""
    source = getattr(agent, "_source", None)
    return source if isinstance(source, AgentSource) else None


def network_tactics(agent: object) -> bool | None:
    """Whether the agent, or its network, was made for the tactic game. None if it plays either game."""
    own = vars(agent).get("tactics") if isinstance(agent, CheckedAgent) else None
    tactics = getattr(getattr(agent, "policy", None), "tactics", own)
    return tactics if isinstance(tactics, bool) else None


def rules_for(agents: Iterable[object], options: dict[str, Any]) -> Rules:
    """The rules that the options name. One that they leave out is what the checkpoints were trained for."""
    given = Rules.of(options)
    brought = [_rules_brought(agent, given) for agent in agents]
    chosen = {"tactics": any(own.get("tactics") for _, own in brought)} | with_rules_of_start(options)
    for option in [name for name in OPTIONS if name not in chosen]:
        values = [(own[option], name) for name, own in brought if option in own]
        names = [*{json.dumps(value, sort_keys=True): (value, name) for value, name in values}.values()]
        # Both seats play every deal, so it does not matter who opens. Nor does the scoring of a single round.
        matters = option != "first_player" and (option != "scoring" or chosen.get("rounds", 1) > 1)
        if len(names) == 1:
            chosen[option] = names[0][0]
        elif names and matters:
            (one, first), (other, second), *_ = names
            if option == "start":
                one, other = (start_name(start or "none") for start in (one, other))
            raise SchottenError(
                f"{first} was trained with {option}={one}, and {second} with {option}={other}. Choose the game to "
                f"play with --{option}{' or --no-expert' * (option == 'expert')} (in Python, {option}=...)."
            )
    return Rules.of(chosen)


def _rules_brought(agent: object, rules: Rules) -> tuple[str, dict[str, Any]]:
    """The agent's name, and the rule options that it was made for."""
    if source := source_of(agent):
        name, own, brings_all = source.name, source.rules, source.brings_rules
    elif not isinstance(agent, str | os.PathLike):
        trained_for = vars(agent).get("rules") if isinstance(agent, CheckedAgent) else None  # as an SB3 agent has
        return type(agent).__name__, vars(trained_for) if trained_for else {"tactics": network_tactics(agent)}
    elif (checkpoint := checkpoint_of(agent)) is None:
        plain = without_noise(parse_agent(agent))
        return str(agent), trained_rules(plain.text) if isinstance(plain, UserName) else {}
    else:
        from training.checkpoint import checkpoint_info, is_shipped

        path = _find_file(checkpoint, rules)
        name, own, brings_all = str(agent), checkpoint_info(path).rules, not is_shipped(path)
    return name, vars(own) if brings_all else {"tactics": own.tactics}


def _find_file(text: str, rules: Rules) -> Path:
    from training.checkpoint import find_checkpoint

    is_bare_word = re.fullmatch(r"[\w-]*", text) and not text.startswith("champion")
    if is_bare_word and not os.path.exists(text):
        names = (*BOT_NAMES, *CHAMPION_NAMES, NASH)
        advice = did_you_mean(text, names, f"The names are {', '.join(names)}.")
        raise SchottenError(
            f"Unknown agent {shown(text)}: no bot, checkpoint file or run folder is so called. {advice}"
        )
    return find_checkpoint(text, rules)


def _noisy_agent(source: AgentSource, share: float, seed: int) -> NoisyAgent:
    return NoisyAgent(source.make(seed), share, seed)


def _bot_source(bot: BotName, rules: Rules) -> AgentSource:
    if bot.text in NASH_NAMES:
        from training.exact.nash import NashAgent
        from training.exact.solving import nash_table

        build = functools.partial(NashAgent, nash_table(rules, bot.text == NASH_FACE_UP))
        return AgentSource(bot.text, rules, build, FAST_DEALS, brings_rules=True)
    deals = THINKING_DEALS if bot.text.startswith("ismcts") else FAST_DEALS
    return AgentSource(resolve_bot_name(bot.text), rules, functools.partial(make_bot, bot.text), deals)


def _network_source(network: NetworkName, rules: Rules, trust_code: bool) -> AgentSource:
    from training.checkpoint import is_shipped, load_policy

    path = _find_file(network.checkpoint, rules)
    policy = load_policy(path, trust_code=trust_code, tactics=rules.tactics)
    text = network._replace(checkpoint=path.stem if is_shipped(path) else str(path)).text
    deals = THINKING_DEALS if network.style == "search" else FAST_DEALS
    return AgentSource(text, rules, functools.partial(network_agent, policy, network), deals, not is_shipped(path))


def network_agent(policy: Any, network: NetworkName, seed: int) -> Any:
    if network.style == "search":
        from training.search.agent import SearchAgent

        return SearchAgent(policy, worlds=network.worlds, seed=seed)
    from training.networks.agent import NetworkAgent

    return NetworkAgent(policy, sample=network.style == "sample", seed=seed)
