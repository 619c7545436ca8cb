"""The opponent of the one-learner environments, however it likes to be asked."""

import abc
import copy
import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots import is_bot_name, make_bot, resolve_bot_name
from schotten_env.bots.base import act_unchecked, remembers, waits
from schotten_env.bots.noisy import split_noisy
from schotten_env.core.observations import Observation, observe_first, observe_movers, sizes
from schotten_env.core.states import OwnsArrays, take_states
from schotten_env.engine.state import States
from schotten_env.entry_points import agent_loader
from schotten_env.envs.draws import (
    MEMBER_COUNTER,
    NOISE_COUNTER,
    draw_action,
    draw_actions,
    draw_uniform,
    step_against_random,
)
from schotten_env.envs.settings import checked_actions
from schotten_env.errors import IllegalMove, SchottenError, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers, Seeds

DEFAULT_OPPONENT = "heuristic-v1"
LOADERS = "schotten_env.opponents"  # the entry point through which `training` adds its agents

_INT8 = np.dtype(np.int8)


class Opponent(OwnsArrays, abc.ABC):
    """Plays in several games, which it knows by their indices."""

    versioned: Any = None  # what it was made from, with `heuristic` and `champion` as the versions that they meant

    @abc.abstractmethod
    def begin(self, games: Integers, seeds: Seeds) -> None:
        """These games are new."""

    @abc.abstractmethod
    def choose(self, games: Integers, states: States) -> Any:
        """An action for each of these games, whose states are given."""

    def close(self) -> None:
        """End any program that it has started."""
        for part in self._parts():
            part.close()

    def _parts(self) -> Iterable["Opponent"]:
        return ()

    def known_as(self, versioned: Any) -> Self:
        self.versioned = versioned
        return self

    def actions(self, games: Integers, states: States) -> Integers:
        """What it chooses, checked to be so many whole numbers."""
        answer = self.choose(games, states)
        try:
            return checked_actions(answer, len(games))
        except IllegalMove as error:
            raise IllegalMove(f"The opponent's answer is not an action. {error}") from None

    def action(self, game: int, states: States) -> int:
        """The same for one game."""
        return int(self.actions(np.array([game]), states)[0])

    def exchange(
        self, states: States, game: int, action: int, last_actions: Integers, tactics: bool
    ) -> Observation | None:
        """If it can in one call: the learner's legal action, its own answers, and what the learner then sees."""
        return None


def make_opponent(opponent: Any, games: int, rules: Rules, trust_code: bool) -> Opponent:
    """The opponent for `games` games, from an agent, its name or path, or a list of those."""
    if isinstance(opponent, list | tuple | np.ndarray) and len(opponent):
        members = [make_opponent(member, games, rules, trust_code) for member in opponent]
        return _Mixture(members, games).known_as([member.versioned for member in members])
    if isinstance(opponent, str):
        share, opponent = split_noisy(opponent)
        if share is not None:
            inner = make_opponent(opponent, games, rules, trust_code)
            return _Noisy(inner, share, games).known_as(f"noisy:{share}:{inner.versioned}")
    if is_bot_name(opponent):
        bot, name = make_bot(opponent), resolve_bot_name(opponent)  # the first refuses a bad count
        if name.startswith("heuristic"):  # its move depends on the observation alone, so one serves every game
            return _Shared(bot, rules).known_as(name)
        return (_Random(games) if name == "random" else _SeededBots(name, rules)).known_as(name)
    if isinstance(opponent, str | os.PathLike):
        return agent_loader(LOADERS, opponent)(opponent, games, rules, trust_code)
    if isinstance(opponent, type) or not callable(getattr(opponent, "act", None)):
        raise SchottenError(
            f"'opponent' must be a name, a path, an object with act(obs) or a list of them, not {shown(opponent)}."
        )
    return (_Remembering(opponent, games, rules) if remembers(opponent) else _Shared(opponent, rules)).known_as(
        opponent
    )


class Counting(Opponent):
    """Has a stream of random numbers for each game, keyed by its seed and the moves made."""

    def __init__(self, games: int) -> None:
        self.seeds = np.zeros(games, np.uint64)
        self.moves_made = np.zeros(games, np.int64)

    def begin(self, games: Integers, seeds: Seeds) -> None:
        self.seeds[games], self.moves_made[games] = seeds, 0

    def uniform(self, games: Integers, counter: int) -> NDArray[np.float64]:
        return draw_uniform(self.seeds[games], counter, self.moves_made[games])


class _Random(Counting):
    """The `random` bot."""

    def choose(self, games: Integers, states: States) -> Integers:
        actions = np.empty(len(games), np.int64)
        draw_actions(states, games, self.seeds, self.moves_made, actions)
        return actions

    def action(self, game: int, states: States) -> int:
        return draw_action(states, game, self.seeds, self.moves_made)

    def exchange(
        self, states: States, game: int, action: int, last_actions: Integers, tactics: bool
    ) -> Observation | None:
        size, actions = sizes(tactics)
        observation, mask = np.zeros(size, _INT8), np.zeros(actions, _INT8)
        is_made = step_against_random(
            states, game, action, self.seeds, self.moves_made, last_actions, observation, mask
        )
        return {"observation": observation, "action_mask": mask} if is_made else None


class _Noisy(_Random):
    def __init__(self, inner: Opponent, share: float, games: int) -> None:
        super().__init__(games)
        self.inner, self.share = inner, share

    def begin(self, games: Integers, seeds: Seeds) -> None:
        super().begin(games, seeds)
        self.inner.begin(games, seeds)

    def choose(self, games: Integers, states: States) -> Integers:
        slips = self.uniform(games, NOISE_COUNTER) < self.share
        return np.where(slips, super().choose(games, states), self.inner.actions(games, states))

    action, exchange = Opponent.action, Opponent.exchange

    def _parts(self) -> Iterable[Opponent]:
        return [self.inner]


class _Divided(Opponent):
    """Hands each game to one of several opponents, and asks each about all its games at once."""

    playing: list[Opponent]  # by game

    def begin(self, games: Integers, seeds: Seeds) -> None:
        for opponent, rows in self._groups(games):
            opponent.begin(games[rows], seeds[rows])

    def choose(self, games: Integers, states: States) -> Integers:
        actions = np.empty(len(games), np.int64)
        for opponent, rows in self._groups(games):
            actions[rows] = opponent.actions(games[rows], take_states(states, rows))
        return actions

    def _groups(self, games: Integers) -> Iterator[tuple[Opponent, Integers]]:
        groups: dict[Opponent, list[int]] = {}
        for row, game in enumerate(games.tolist()):
            groups.setdefault(self.playing[game], []).append(row)
        return ((opponent, np.array(rows)) for opponent, rows in groups.items())


class _Mixture(_Divided):
    """A member of a list is drawn for each game."""

    def __init__(self, members: list[Opponent], games: int) -> None:
        self.members, self.playing = members, members[:1] * games

    def _parts(self) -> Iterable[Opponent]:
        return self.members

    def begin(self, games: Integers, seeds: Seeds) -> None:
        drawn = draw_uniform(seeds, MEMBER_COUNTER, np.zeros_like(games))
        for game, number in zip(games.tolist(), drawn.tolist(), strict=True):
            self.playing[game] = self.members[int(number * len(self.members))]
        super().begin(games, seeds)


class Changing(_Divided):
    """Each game keeps its opponent to the end, and then takes the one in `waiting`."""

    def __init__(self, first: Opponent, games: int) -> None:
        self.playing, self.waiting = [first] * games, [first] * games

    def _parts(self) -> Iterable[Opponent]:
        return {*self.playing, *self.waiting}

    def begin(self, games: Integers, seeds: Seeds) -> None:
        for game in games.tolist():
            self.playing[game] = self.waiting[game]
        super().begin(games, seeds)


class _Shared(Opponent):
    """One agent for all games."""

    def __init__(self, agent: Any, rules: Rules) -> None:
        self.agent, self.tactics = agent, rules.tactics

    def begin(self, games: Integers, seeds: Seeds) -> None:
        """It remembers nothing."""

    def close(self) -> None:
        if waits(self.agent) and hasattr(self.agent, "close"):
            self.agent.close()

    def choose(self, games: Integers, states: States) -> Any:
        return act_unchecked(self.agent, observe_movers(states, self.tactics))


class _OneEach(Opponent):
    """An agent for each game."""

    def __init__(self, agents: dict[int, Any], rules: Rules) -> None:
        self.agents, self.tactics = agents, rules.tactics

    def choose(self, games: Integers, states: States) -> Any:
        return [
            self.agents[game].act(observe_first(states[row:], player, self.tactics))
            for row, (game, player) in enumerate(zip(games.tolist(), states["to_move"].tolist(), strict=True))
        ]


class Seeded(_OneEach):
    """An agent that is made anew from each game's seed."""

    @abc.abstractmethod
    def make(self, seed: int) -> Any: ...

    def begin(self, games: Integers, seeds: Seeds) -> None:
        for game, seed in zip(games.tolist(), seeds.tolist(), strict=True):
            self.agents[game] = self.make(seed)


class _SeededBots(Seeded):
    def __init__(self, name: str, rules: Rules) -> None:
        super().__init__({}, rules)
        self.name = name

    def make(self, seed: int) -> Any:
        return make_bot(self.name, seed)


class _Remembering(_OneEach):
    """An agent with `reset()`. The first game has the agent itself, and each other a copy once it needs one."""

    def __init__(self, agent: Any, games: int, rules: Rules) -> None:
        try:
            self.spare = copy.deepcopy(agent) if games > 1 else None
        except (TypeError, copy.Error) as error:
            raise SchottenError(
                f"The opponent has reset(), so each game needs its own copy, but it cannot be copied ({error}). "
                "Give it a __deepcopy__ method."
            ) from None
        super().__init__({0: agent}, rules)

    def begin(self, games: Integers, seeds: Seeds) -> None:
        for game in games.tolist():
            if game not in self.agents:
                self.agents[game] = copy.deepcopy(self.spare)
            self.agents[game].reset()
