"""Opponents other than the learner itself: bots, checkpoints and its own earlier copies."""

import collections
import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from schotten_env.bots.base import checked_arrays, forbidden
from schotten_env.bots.players import Player, choose_by_member
from schotten_env.bots.specs import AgentSource
from schotten_env.engine.state import NOBODY
from schotten_env.errors import SchottenError
from schotten_env.type_aliases import Bytes, Flags, Integers
from training.agents.loading import agent_seeds, find_agents
from training.config.schema import Config
from training.networks.agent import NetworkAgent
from training.networks.policy import Policy
from training.ppo.backends import View
from training.public_names import public_name

_PAST = "past"
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples fill the unit interval more evenly than random numbers do


class OpponentPool:
    """Each new game goes to self-play, or to a member in one of the seats, in proportion to their weights."""

    def __init__(self, config: Config, agents: Sequence[Any], policy: Policy, rank: int = 0) -> None:
        self._settings, self._wrapped = config.opponents, bool(config.wrappers)
        self._rules = config.played()
        self._sources = find_agents(agents, self._rules)
        self.past = nn.ModuleList(copy.deepcopy(policy).requires_grad_(False) for _ in range(self._settings.past))
        self._names = [*(public_name(source.name) for source in self._sources), *[_PAST] * len(self.past)]
        weights = np.repeat([*self._settings.weights, *[1.0] * len(self.past)], 2)  # by member, and then by seat
        self._ends = self._settings.share * np.cumsum(weights) / weights.sum()
        games = config.ppo.games
        self._places = np.zeros(games, np.int64)  # in `weights`, or past its end for self-play
        self._begun = rank * games
        self.learners_seats = np.ones((games, 2), bool)  # changed in place
        self._players: dict[int, Player] = {}
        self._scores: dict[str, list[float]] = collections.defaultdict(list)
        self._begin(np.arange(games))

    def begin_rollout(self, key: Sequence[int]) -> None:
        """Seed the members afresh, so that a resumed run needs nothing of theirs. A stateful one plays on."""
        sources, games = [*self._sources], len(self._places)
        for index, policy in enumerate(self.past):
            assert isinstance(policy, Policy)
            agent = NetworkAgent(policy.eval(), sample=True, seed=agent_seeds([*key, index], 1)[0])
            sources.append(AgentSource("past copy", self._rules, None, instance=agent))
        for member, source in enumerate(sources):
            if member not in self._players or not self._players[member].is_stateful:
                seeds = agent_seeds([*key, member], games)
                self._players[member] = Player(source, games, seeds[0])
                self._players[member].begin(np.arange(games), seeds)

    def act(self, view: View) -> tuple[Integers, Flags]:
        """The members' actions, and the games in which it is the learner's move instead."""
        actions = np.zeros(len(view.seats), np.int64)
        mine = self.learners_seats[np.arange(len(actions)), view.seats]
        if len(games := np.flatnonzero(~mine)):
            obs = {"observation": view.observations[games], "action_mask": view.masks[games]}
            members = self._places[games] // 2
            if self._wrapped:
                obs = dict(zip(obs, checked_arrays(obs), strict=True))
            chosen = actions[games] = choose_by_member(self._players, members, obs, games)
            for member in members[forbidden(obs["action_mask"], chosen)]:
                raise SchottenError(
                    f"Agent '{self._players[member].name}' in the pool chose a move that its mask forbids."
                )
        return actions, mine

    def note_finished(self, done: Flags, winners: Bytes) -> None:
        if not self._players:
            return
        for game in np.flatnonzero(done & (self._places < len(self._ends))):
            member, seat = divmod(self._places[game], 2)
            self._scores[self._names[member]].append(0.5 if winners[game] == NOBODY else winners[game] != seat)
            self._players[member].begin(np.array([game]))
        self._begin(np.flatnonzero(done))

    def note_progress(self, policy: Policy, steps_before: int, steps: int) -> None:
        """Every `past_every` steps, the oldest copy gives way to the learner as it is now."""
        every = max(self._settings.past_every, steps - steps_before)
        copies = steps // every
        if len(self.past) and copies > steps_before // every:
            self.past[copies % len(self.past)].load_state_dict(policy.state_dict())

    def take_scores(self) -> dict[str, float]:
        """The learner's score and games against each member that has finished any since the last call."""
        metrics: dict[str, float] = {}
        for name, scores in sorted(self._scores.items()):
            metrics |= {f"score_vs/{name}": float(np.mean(scores)), f"games_vs/{name}": len(scores)}
        self._scores.clear()
        return metrics

    def seating(self) -> dict[str, Tensor]:
        return {"places": torch.tensor(self._places), "begun": torch.tensor(self._begun)} if self._names else {}

    def restore(self, seating: dict[str, Tensor]) -> None:
        if seating:
            self._begun = int(seating["begun"])
            self._seat(np.arange(len(self._places)), seating["places"].numpy())

    def _begin(self, games: Integers) -> None:
        points = (self._begun + np.arange(len(games))) * _GOLDEN % 1
        self._begun += len(games)
        self._seat(games, np.searchsorted(self._ends, points, side="right"))

    def _seat(self, games: Integers, places: Integers) -> None:
        self._places[games] = places
        self.learners_seats[games] = (places[:, None] == len(self._ends)) | (places[:, None] % 2 != np.arange(2))
