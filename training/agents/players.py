"""An agent's part in a set of games that are played side by side."""

import copy
import dataclasses
import os
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from schotten_env.bots.base import (
    RETRIES,
    Observation,
    act_unchecked,
    action_array,
    answer_each,
    each_observation,
    remembers,
    waits,
)
from schotten_env.errors import SchottenError, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers
from training.agents.sources import FAST_DEALS, AgentSource, find_agent, network_tactics, source_of


@dataclasses.dataclass(frozen=True)
class Entrant:
    """An agent in an evaluation: a source of new instances, or else the caller's own object."""

    name: str
    source: AgentSource | None
    instance: Any = None

    @property
    def deals_at_once(self) -> int:
        source = self.source or source_of(self.instance)
        return source.deals_at_once if source else FAST_DEALS

    @property
    def one_game_at_a_time(self) -> bool:
        return self.source is None and remembers(self.instance)

    def renewable(self) -> "Entrant":
        """The same entrant, made anew from a seed each time if it came from `load_agent`."""
        return dataclasses.replace(self, source=self.source or source_of(self.instance))


class Named(NamedTuple):
    """An agent, with what results should call it."""

    name: str
    agent: Any


def unnamed(agents: Sequence[Any]) -> list[Any]:
    return [each.agent if isinstance(each, Named) else each for each in agents]


def enter(agents: Sequence[Any], rules: Rules, trust_code: bool = False) -> list[Entrant]:
    """An entrant for each text or agent object. All are found before any game is played."""
    entrants, plain = [], unnamed(agents)
    for index, agent in enumerate(plain):
        if isinstance(agent, str | os.PathLike):
            source = find_agent(agent, rules, trust_code)
            entrants.append(Entrant(source.name, source))
        else:
            entrants.append(_enter_object(agent, rules, again=any(agent is other for other in plain[:index])))
    named = zip(entrants, agents, strict=True)
    return [dataclasses.replace(each, name=given.name) if isinstance(given, Named) else each for each, given in named]


def _enter_object(agent: Any, rules: Rules, again: bool) -> Entrant:
    if isinstance(agent, type) or not callable(getattr(agent, "act", None)):
        raise SchottenError(f"An agent is a name, a path or an object with act(obs), not {shown(agent)}.")
    source = source_of(agent)
    name = source.name if source else type(agent).__name__
    if network_tactics(agent) not in (None, rules.tactics):
        raise SchottenError(
            f"Agent '{name}' plays only with tactics={not rules.tactics}, and these games have "
            f"tactics={rules.tactics}. Change the rules, or load an agent for them."
        )
    if source and remembers(agent):
        return Entrant(name, source)
    if again and remembers(agent):
        try:
            agent = copy.deepcopy(agent)
        except Exception as error:
            raise SchottenError(f"Agent '{name}' has reset() and cannot be copied. Give two instances.") from error
    return Entrant(name, None, agent)


class Player:
    """Asks an entrant for its moves in some games, and times it. An agent that remembers gets an instance for each."""

    def __init__(self, entrant: Entrant, seeds: Sequence[int]) -> None:
        """`seeds` has one for each game."""
        self.name = entrant.name
        self.cpu_seconds, self.retries = 0.0, 0
        source = entrant.source
        self._agent = source.make(seeds[0]) if source else entrant.instance
        self.waits = waits(self._agent)
        self._by_game = []
        if remembers(self._agent):
            self._by_game = [self._agent, *(source.make(seed) for seed in seeds[1:] if source)]
        for agent in self._by_game:
            agent.reset()

    @property
    def remembers(self) -> bool:
        return bool(self._by_game)

    def reset(self, games: Integers) -> None:
        """Say that these games have started again."""
        for game in games if self._by_game else ():
            self._by_game[game].reset()

    def act(self, obs: Observation, games: Integers, from_engine: bool = True) -> Integers:
        """An action for each row of the observations, which come from these games, and perhaps through wrappers."""
        clock = time.perf_counter if self.waits else time.process_time  # its work is not done in this process
        started, token = clock(), RETRIES.set([])
        try:
            return action_array(self._answers(obs, games, from_engine), len(games), self.name)
        finally:
            self.cpu_seconds += clock() - started
            self.retries += len(RETRIES.get())
            RETRIES.reset(token)

    def _answers(self, obs: Observation, games: Integers, from_engine: bool) -> Any:
        if self._by_game:
            rows = zip(games, each_observation(obs), strict=True)
            return answer_each(lambda row: self._by_game[row[0]].act(row[1]), rows)
        if from_engine or not hasattr(self._agent, "act_batch"):
            return act_unchecked(self._agent, obs)
        return self._agent.act_batch(obs)


def agent_seeds(key: Sequence[int], count: int) -> list[int]:
    """Seeds that any library accepts, unrelated to those of any other key."""
    return (np.random.SeedSequence(key).generate_state(count) >> 1).tolist()
