"""From what a user gives, a name or an object, to the agent and to the rules that it plays by."""

import dataclasses
import json
import os
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from schotten_env.bots.base import CheckedAgent, is_agent, is_stateful
from schotten_env.bots.players import copy_agent
from schotten_env.bots.specs import AgentSource, find_agent, parse_agent, source_of
from schotten_env.errors import SchottenError, shown
from schotten_env.rules import OPTIONS, Rules, with_rules_of_start
from schotten_env.starts import start_name
from training.agents.user import UserAgent


class Named(NamedTuple):
    """An agent, with what results should call it."""

    name: str
    agent: Any


def load_agent(text: str | os.PathLike[str], seed: int = 0, trust_code: bool = False, **rules: Any) -> Any:
    """The `Agent` that a name or a path stands for, with `act(obs)` and `act_batch(obs)`.

    Rule options default to those that a checkpoint was trained for.

    Args:
        text: `random`, `heuristic`, `ismcts[:N]`, `champion`, `nash`, a checkpoint file, a run's folder,
            `sample:CHECKPOINT`, `search:[WORLDS:]CHECKPOINT`, `py:module:make_agent[:TEXT]`,
            `exec:[SECONDS:]COMMAND` or `noisy:P:AGENT`.
        seed: Seeds the agent's random choices.
        trust_code: Whether a checkpoint may import the user code that it names.
    """
    if not isinstance(text, str | os.PathLike):
        raise SchottenError(f"An agent's name must be text or a path, not {shown(text)}.")
    return find_agent(text, rules_for([text], rules), trust_code).make(seed)


def unnamed(agents: Iterable[Any]) -> list[Any]:
    return [each.agent if isinstance(each, Named) else each for each in agents]


def find_agents(agents: Sequence[Any], rules: Rules, trust_code: bool = False) -> list[AgentSource]:
    """A source for each name or agent object. All are found before any game is played."""
    sources, plain = [], unnamed(agents)
    for index, (given, agent) in enumerate(zip(agents, plain, strict=True)):
        if isinstance(agent, str | os.PathLike):
            source = find_agent(agent, rules, trust_code)
        elif isinstance(agent, AgentSource):
            source = agent
        else:
            source = _source_for_object(agent, rules, again=any(agent is other for other in plain[:index]))
        sources.append(dataclasses.replace(source, name=given.name) if isinstance(given, Named) else source)
    return sources


def _source_for_object(agent: Any, rules: Rules, again: bool) -> AgentSource:
    if not is_agent(agent):
        raise SchottenError(f"An agent is a name, a path or an object with act(obs), not {shown(agent)}.")
    source = source_of(agent) or AgentSource(type(agent).__name__, rules, None)
    if network_tactics(agent) not in (None, rules.tactics):
        raise SchottenError(
            f"Agent '{source.name}' plays only with tactics={not rules.tactics}, and these games have "
            f"tactics={rules.tactics}. Change the rules, or load an agent for them."
        )
    if source.build and is_stateful(agent):
        return source
    return dataclasses.replace(
        source, build=None, instance=copy_agent(agent) if again and is_stateful(agent) else agent
    )


def agent_seeds(key: Sequence[int], count: int) -> list[int]:
    """Seeds that any library accepts, unrelated to those of any other key."""
    return (np.random.SeedSequence(key).generate_state(count) >> 1).tolist()


def network_of(agent: object) -> Any:
    """The agent's `policy`, or None. It stays private, and so must not be edited or passed on to a user."""
    agent = agent._agent if isinstance(agent, UserAgent) else agent
    return vars(agent).get("policy") if isinstance(agent, CheckedAgent) else getattr(agent, "policy", None)


def network_tactics(agent: object) -> bool | None:
    """Whether the agent, or its network, was made for the tactic game. None if it plays either game."""
    own = vars(agent).get("tactics") if isinstance(agent, CheckedAgent) else None
    tactics = getattr(network_of(agent), "tactics", own)
    return tactics if isinstance(tactics, bool) else None


def rules_for(agents: Iterable[object], options: dict[str, Any]) -> Rules:
    """The rules that the options name. One that they leave out is what the checkpoints were trained for."""
    given = Rules.of(options)
    brought = [_rules_brought(agent, given) for agent in unnamed(agents)]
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
        return source.name, vars(source.rules) if source.brings_rules else {"tactics": source.rules.tactics}
    if isinstance(agent, str | os.PathLike):
        return str(agent), parse_agent(agent).inner.trained_rules(rules)
    trained_for = vars(agent).get("rules") if isinstance(agent, CheckedAgent) else None  # as an SB3 agent has
    return type(agent).__name__, vars(trained_for) if trained_for else {"tactics": network_tactics(agent)}
