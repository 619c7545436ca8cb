"""The opponent of the one-learner environments, however it likes to be asked."""

import abc
import copy
from typing import Any

import numpy as np

from schotten_env.bots import Agent, is_bot_name, make_bot
from schotten_env.compiling import compiled
from schotten_env.core.observations import observe_first, observe_movers
from schotten_env.engine.legality import MAX_MOVES, list_moves
from schotten_env.engine.rng import fold_in, randint
from schotten_env.engine.state import States
from schotten_env.errors import SchottenError, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers, Seeds

DEFAULT_OPPONENT = "heuristic-v1"

# Seats and random moves follow from a game's own seed, so that a game is the same alone or among others. These are the
# counters after those that engine/dealing.py spends.
_SEAT_COUNTER = 102
_OPPONENT_COUNTER = 103


class Opponent(abc.ABC):
    """Plays in several games, which it knows by their indices."""

    @abc.abstractmethod
    def begin(self, games: Integers, seeds: Seeds) -> None:
        """These games are new."""

    @abc.abstractmethod
    def choose(self, games: Integers, states: States) -> Any:
        """An action for each of these games, whose states are given."""


def make_opponent(opponent: str | Agent, games: int, rules: Rules) -> Opponent:
    """The opponent for `games` games, from a built-in bot's name or an agent."""
    if isinstance(opponent, str):
        return _named(opponent, games, rules)
    if isinstance(opponent, type) or not callable(getattr(opponent, "act", None)):
        raise SchottenError(f"'opponent' must be a bot's name or an object with act(obs), not {shown(opponent)}.")
    if callable(getattr(opponent, "reset", None)):
        return _Remembering(opponent, games, rules)
    return _Shared(opponent, rules)


def _named(name: str, games: int, rules: Rules) -> Opponent:
    if name == "random":
        return _Random(games)
    try:
        bot = make_bot(name, **rules.to_dict())
    except SchottenError as error:
        advice = "" if is_bot_name(name) else " For a trained agent, pass the result of training.load_agent()."
        raise SchottenError(f"{error}{advice}") from None
    # The heuristic's move depends on the observation alone, so one bot can serve every game in one call.
    return _Shared(bot, rules) if name.startswith("heuristic") else _SeededBots(name, rules)


class _Random(Opponent):
    """The `random` bot, with a stream of numbers for each game."""

    def __init__(self, games: int) -> None:
        self.seeds = np.zeros(games, np.uint64)
        self.moves_made = np.zeros(games, np.int64)

    def begin(self, games: Integers, seeds: Seeds) -> None:
        self.seeds[games], self.moves_made[games] = seeds, 0

    def choose(self, games: Integers, states: States) -> Integers:
        actions = np.empty(len(games), np.int64)
        _draw_actions(states, self.seeds[games], self.moves_made[games], actions)
        self.moves_made[games] += 1
        return actions


class _Shared(Opponent):
    """One agent for all games."""

    def __init__(self, agent: Any, rules: Rules) -> None:
        self.agent, self.tactics = agent, rules.tactics

    def begin(self, games: Integers, seeds: Seeds) -> None:
        """It remembers nothing."""

    def choose(self, games: Integers, states: States) -> Any:
        stacked = observe_movers(states, self.tactics)
        if hasattr(self.agent, "act_batch"):
            return self.agent.act_batch(stacked)
        return [self.agent.act({key: rows[row] for key, rows in stacked.items()}) for row in range(len(games))]


class _OneEach(Opponent):
    """An agent for each game."""

    def __init__(self, agents: dict[int, Any], rules: Rules) -> None:
        self.agents, self.tactics = agents, rules.tactics

    def choose(self, games: Integers, states: States) -> Any:
        return [
            self.agents[game].act(observe_first(states[row:], player, self.tactics))
            for row, (game, player) in enumerate(zip(games.tolist(), states["to_move"].tolist(), strict=True))
        ]


class _SeededBots(_OneEach):
    """A built-in bot that is made anew from each game's seed."""

    def __init__(self, name: str, rules: Rules) -> None:
        super().__init__({}, rules)
        self.name = name

    def begin(self, games: Integers, seeds: Seeds) -> None:
        for game, seed in zip(games.tolist(), seeds.tolist(), strict=True):
            self.agents[game] = make_bot(self.name, seed, tactics=self.tactics)


class _Remembering(_OneEach):
    """An agent with `reset()`. The first game has the agent itself, and each other a copy."""

    def __init__(self, agent: Agent, games: int, rules: Rules) -> None:
        try:
            agents = {game: copy.deepcopy(agent) if game else agent for game in range(games)}
        except (TypeError, copy.Error) as error:
            raise SchottenError(
                f"The opponent has reset(), so each game needs its own copy, but it cannot be copied ({error}). "
                "Give it a __deepcopy__ method."
            ) from None
        super().__init__(agents, rules)

    def begin(self, games: Integers, seeds: Seeds) -> None:
        for game in games.tolist():
            self.agents[game].reset()


@compiled
def draw_seats(seeds: Seeds, seats: Integers) -> None:
    for game in range(len(seeds)):
        seats[game] = randint(seeds[game], _SEAT_COUNTER, 2)


@compiled
def _draw_actions(states: States, seeds: Seeds, counters: Integers, actions: Integers) -> None:
    """A uniform choice among the legal actions of each game, none of which is over."""
    moves = np.empty(MAX_MOVES, np.int64)
    for game in range(len(states)):
        choices = list_moves(states[game], moves)
        actions[game] = moves[randint(fold_in(seeds[game], _OPPONENT_COUNTER), counters[game], choices)]
