"""Opponents other than the learner itself: bots, checkpoints and its own earlier copies."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from torch import nn

from schotten_env.errors import SchottenError
from schotten_env.type_aliases import Flags, Integers
from training.agents.players import Entrant, Player, agent_seeds, enter
from training.config.schema import Config
from training.networks.agent import NetworkAgent
from training.networks.policy import Policy
from training.ppo.backends import View

_SELF = -1


class OpponentPool:
    """Plays one seat in a share of the games. Each member keeps its own games, half of them from each seat."""

    def __init__(self, config: Config, agents: Sequence[Any], policy: Policy) -> None:
        self._settings, self._wrapped = config.opponents, bool(config.wrappers)
        self._entrants = enter(agents, config.played())
        self.past = nn.ModuleList(copy.deepcopy(policy).requires_grad_(False) for _ in range(self._settings.past))
        games, members = np.arange(config.ppo.games), len(agents) + len(self.past)
        pooled = games < round(self._settings.share * len(games))
        self._member = np.where(pooled, games // 2 % max(members, 1), _SELF)
        self._seat = games % 2
        self.learners_seats = ~pooled[:, None] | (self._seat[:, None] != np.arange(2))  # [games, seat]
        if len(set(self._member) - {_SELF}) < members:
            raise SchottenError("The pool has more members than pairs of games. Raise ppo.games or opponents.share.")
        self._players: dict[int, Player] = {}

    def begin_rollout(self, key: Sequence[int]) -> None:
        """Seed the members afresh, so that a resumed run needs nothing of theirs. One that remembers plays on."""
        entrants = [*self._entrants]
        for index, policy in enumerate(self.past):
            assert isinstance(policy, Policy)
            agent = NetworkAgent(policy.eval(), sample=True, seed=agent_seeds([*key, index], 1)[0])
            entrants.append(Entrant("past copy", None, agent))
        for member, entrant in enumerate(entrants):
            if member not in self._players or not self._players[member].remembers:
                self._players[member] = Player(entrant.renewable(), agent_seeds([*key, member], len(self._member)))

    def act(self, view: View) -> tuple[Integers, Flags]:
        """The members' actions, and the games in which it is the learner's move instead."""
        actions = np.zeros(len(view.seats), np.int64)
        waiting = np.where(view.seats == self._seat, self._member, _SELF)
        for member, player in self._players.items():
            games = np.flatnonzero(waiting == member)
            if len(games):
                obs = {"observation": view.observations[games], "action_mask": view.masks[games]}
                chosen = actions[games] = player.act(obs, games, from_engine=not self._wrapped)
                if not (obs["action_mask"] * (np.arange(view.masks.shape[1]) == chosen[:, None])).any(1).all():
                    raise SchottenError(f"Agent '{player.name}' in the pool chose a move that its mask forbids.")
        return actions, waiting == _SELF

    def note_finished(self, done: Flags) -> None:
        for member, player in self._players.items():
            player.reset(np.flatnonzero(done & (self._member == member)))

    def note_progress(self, policy: Policy, steps_before: int, steps: int) -> None:
        """Every `past_every` steps, the oldest copy gives way to the learner as it is now."""
        every = max(self._settings.past_every, steps - steps_before)
        copies = steps // every
        if len(self.past) and copies > steps_before // every:
            self.past[copies % len(self.past)].load_state_dict(policy.state_dict())
