"""An agent's part in many games that are played side by side: in an environment, a match or a league."""

import copy
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from schotten_env.bots.base import CheckedAgent, Observation, action_array, answer_each, ask, is_stateful
from schotten_env.bots.draws import Keys
from schotten_env.bots.specs import AgentSource
from schotten_env.errors import IllegalMove, SchottenError
from schotten_env.type_aliases import Integers


class Player:
    """One agent serves all the `games`, unless it is stateful. Then each game has an instance of its own."""

    takes_keys = True

    def __init__(self, source: AgentSource, games: int, seed: int = 0) -> None:
        self.source, self.name, self._seed = source, source.name, seed
        self.agent = source.make(seed) if source.instance is None else source.instance
        self.is_stateful = is_stateful(self.agent)
        self.instances: dict[int, Any] = {}  # by game
        self.spare = copy_agent(self.agent) if self.is_stateful and source.build is None and games > 1 else None

    def begin(self, games: Integers, seeds: Sequence[int] | None = None) -> None:
        """Reset the stateful instances of these games. With `seeds`, a named agent is made anew for each game."""
        for row, game in enumerate(games.tolist() if self.is_stateful else ()):
            if seeds is not None and self.source.build and (self.instances or seeds[row] != self._seed):
                self.instances[game] = self.source.make(seeds[row])
            elif game not in self.instances:
                self.instances[game] = copy_agent(self.spare) if game and self.spare is not None else self.agent
            self.instances[game].reset()

    def choose(self, obs: Observation, games: Integers, keys: Keys = None) -> Integers:
        """An action for each of these games, from its mover's observation."""
        keys = keys if self.takes_keys else None
        if self.is_stateful:
            answers = answer_each(functools.partial(self._ask_instance, obs, games, keys), range(len(games)))
        else:
            answers = ask(self.agent, obs, keys)
        return action_array(answers, len(games), self.name, IllegalMove)

    def _ask_instance(self, obs: Observation, games: Integers, keys: Keys, row: int) -> Any:
        if getattr((agent := self.instances[games[row]]).act, "__func__", None) is not CheckedAgent.act:
            return agent.act({key: array[row] for key, array in obs.items()})
        return ask(agent, *_rows(obs, keys, slice(row, row + 1)))[0]


def choose_by_member(
    players: Mapping[int, Player], members: Integers, obs: Observation, games: Integers, keys: Keys = None
) -> Integers:
    """For a mixture: each row goes to the player that `members` names, and each is asked about all its rows at once."""
    actions = np.empty(len(games), np.int64)
    for member in sorted(set(members.tolist())):
        rows = np.flatnonzero(members == member)
        own, own_keys = _rows(obs, keys, rows)
        actions[rows] = players[member].choose(own, games[rows], own_keys)
    return actions


def _rows(obs: Observation, keys: Keys, rows: Integers | slice) -> tuple[Observation, Keys]:
    return {key: array[rows] for key, array in obs.items()}, None if keys is None else keys[rows]


def copy_agent(agent: Any) -> Any:
    try:
        return copy.deepcopy(agent)
    except Exception as error:
        raise SchottenError(
            f"Agent '{type(agent).__name__}' has reset(), so each game and seat needs its own copy, but it cannot be "
            f"copied ({error}). Give it a __deepcopy__ method."
        ) from error
