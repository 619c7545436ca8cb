"""The opponents in a single-agent environment: who plays each game now, and who its next one."""

import dataclasses
import os
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from schotten_env.bots.base import Observation, close, is_agent, is_stateful
from schotten_env.bots.draws import MEMBER, Keys, uniform
from schotten_env.bots.players import Player, choose_by_member
from schotten_env.bots.specs import AgentSource, find_agent, parse_agent
from schotten_env.errors import SchottenError, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers, Seeds

Choice = int | list["Choice"]  # a member's number, or a list from which each game draws one


class Opponent(Player):
    """A named agent draws from each game's seed. An agent object uses its own generator."""

    def __init__(self, source: AgentSource, games: int, pinned: Any, name_suffices: bool) -> None:
        """`pinned` is the object, or a name that keeps its meaning. A checkpoint's path stays as it was given."""
        super().__init__(source, games)
        self.pinned, self.takes_keys, self.name_suffices = pinned, _is_name(pinned), name_suffices

    @classmethod
    def of(cls, given: Any, games: int, rules: Rules, trust_code: bool) -> Self:
        if _is_name(given):
            source, pinned = (spec := parse_agent(given)).load(rules, trust_code), spec.pinned(rules)
            is_file = os.path.isabs(parse_agent(pinned).inner.checkpoint or "")
            return cls(source, games, given if is_file else pinned, not (is_file or spec.inner.runs_code))
        if not is_agent(given):
            raise SchottenError(
                f"'opponent' must be a name, a path, an object with act(obs) or a list of them, not {shown(given)}."
            )
        return cls(AgentSource(type(given).__name__, rules, None, instance=given), games, given, False)

    def describe(self) -> dict[str, Any]:
        """What a pickle holds. It has the agent itself if that came from a file, which may change, or from a user."""
        agent = None if self.name_suffices else self.agent
        return {"pinned": self.pinned, "agent": agent, "instances": dict(self.instances), "spare": self.spare}

    @classmethod
    def restored(cls, description: dict[str, Any], rules: Rules) -> Self:
        pinned, agent = description["pinned"], description["agent"]
        source = AgentSource(str(pinned) if _is_name(pinned) else type(agent).__name__, rules, None)
        if _is_name(pinned) and (agent is None or is_stateful(agent)):
            source = find_agent(pinned, rules)
        opponent = cls(dataclasses.replace(source, instance=agent), 1, pinned, agent is None)
        opponent.instances, opponent.spare = dict(description["instances"]), description["spare"]
        return opponent


class Lineup:
    """Each game keeps its opponent to the end, and then takes one from its entry in `choices`."""

    def __init__(self, games: int, rules: Rules, trust_code: bool) -> None:
        self._rules, self._trust_code = rules, trust_code
        self.members: dict[int, Opponent] = {}
        self.playing = np.zeros(games, np.int64)
        self.choices: list[Choice] = [0] * games
        self.given: list[Any] = [None] * games  # the choices as the user wrote them

    def change(self, opponents: dict[int, Any]) -> None:
        """Set the opponents of some games, by row, from their next start on. One that several share is made once."""
        keys = {row: given if _is_name(given) else id(given) for row, given in opponents.items()}
        distinct, members = {keys[row]: given for row, given in opponents.items()}, dict(self.members)
        made = {key: self._add(given, members) for key, given in distinct.items()}  # an error here changes nothing
        for row, given in opponents.items():
            self.choices[row], self.given[row] = made[keys[row]], given
        in_use = {*self.playing.tolist(), *_members_in(self.choices)}
        self.members = {number: member for number, member in members.items() if number in in_use}

    def _add(self, given: Any, members: dict[int, Opponent]) -> Choice:
        if isinstance(given, list | tuple | np.ndarray) and len(given):
            return [self._add(each, members) for each in given]
        number = max(members, default=-1) + 1
        members[number] = Opponent.of(given, len(self.playing), self._rules, self._trust_code)
        return number

    def pinned(self, choice: Choice) -> Any:
        return [*map(self.pinned, choice)] if isinstance(choice, list) else self.members[choice].pinned

    def begin(self, rows: Integers, seeds: Seeds) -> None:
        """Choose the opponents of the new games in `rows`. `seeds` has a seed for every game."""
        for row in rows.tolist():
            choice = self.choices[row]
            depth = 0
            while isinstance(choice, list):
                draw = uniform(np.array([[seeds[row], depth]], np.uint64), MEMBER, None, 1)[0]
                choice, depth = choice[int(draw * len(choice))], depth + 1
            self.playing[row] = choice
            if self.members[choice].is_stateful:
                self.members[choice].begin(np.array([row]), [seeds.item(row)])

    def choose(self, obs: Observation, rows: Integers, keys: Keys) -> Integers:
        if len(self.members) == 1:
            return self.members[self.playing.item(0)].choose(obs, rows, keys)
        return choose_by_member(self.members, self.playing[rows], obs, rows, keys)

    def close(self) -> None:
        """End any program that plays."""
        for member in self.members.values():
            close(member.agent)

    def describe(self) -> dict[str, Any]:
        members = {number: member.describe() for number, member in self.members.items()}
        games = {"playing": self.playing.tolist(), "choices": list(self.choices)}
        return games | {"members": members, "trust_code": self._trust_code}

    @classmethod
    def restored(cls, description: dict[str, Any], rules: Rules) -> Self:
        lineup = cls(len(description["playing"]), rules, description["trust_code"])
        lineup.members = {number: Opponent.restored(each, rules) for number, each in description["members"].items()}
        lineup.playing[:], lineup.choices = description["playing"], list(description["choices"])
        lineup.given = [*map(lineup.pinned, lineup.choices)]
        return lineup


def _is_name(opponent: Any) -> bool:
    return isinstance(opponent, str | os.PathLike)


def _members_in(choice: Choice) -> Iterator[int]:
    if isinstance(choice, list):
        yield from (member for each in choice for member in _members_in(each))
    else:
        yield choice
