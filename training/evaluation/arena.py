"""Playing games between two agents, each deal from both seats.

A match is cut into pieces whose sizes and seeds follow from the match alone. So memory is bounded, and it does not
matter which process plays which piece.
"""

import collections
import dataclasses
import itertools
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots.base import act_unchecked
from schotten_env.core.deals import dealt_states
from schotten_env.core.notation import move_text
from schotten_env.core.observations import observe_movers
from schotten_env.core.states import seeds_from
from schotten_env.engine.actions import action_count
from schotten_env.engine.calls import ALL_LEGAL, step_games
from schotten_env.engine.state import NOBODY, OVER, States
from schotten_env.errors import IllegalMove
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Flags, Integers
from training.agents.names import UserName, parse_agent, without_noise
from training.agents.players import Entrant, Player, agent_seeds
from training.torch_state import one_torch_thread

NO_MOVE = -1


class Piece(NamedTuple):
    """Some deals between two entrants. Game `2 * d + p` is deal `d` with the first of them as player `p`."""

    entrants: tuple[int, int]
    first_seed: int  # deal `d` is `Game(seed=first_seed + d, **rules)`
    deals: int


class Outcome(NamedTuple):
    """How a piece's games went, told from its first entrant's side."""

    results: Bytes  # for each game: 1 won, 0 drawn, -1 lost
    endings: Bytes  # indices into `ENDING_NAMES`
    opened: Flags  # whether the first entrant moved first
    moves: Integers  # decisions by each entrant
    cpu_seconds: NDArray[np.float64]  # that each took over them
    actions: NDArray[np.int16] | None  # [games, moves], padded with `NO_MOVE`


class Remains(NamedTuple):
    """What an error has left of a piece: the actions of games, by their number in it."""

    piece: Piece
    finished: dict[int, list[int]]
    cut_short: dict[int, list[int]]  # the game that failed, or all that were under way if no one game is to blame


def remains_of(error: BaseException) -> Remains | None:
    """An error in the middle of a game carries them, from a worker too."""
    return getattr(error, "remains", None)


@dataclasses.dataclass
class _Log:
    """The actions of a piece so far."""

    games: int
    steps: list[tuple[slice, NDArray[np.int16]]] = dataclasses.field(default_factory=list)
    at_stake: Collection[int] = ()  # the games that an error would cut short

    def actions(self) -> NDArray[np.int16]:
        """[games, moves], padded with `NO_MOVE`."""
        made = collections.Counter(group.start for group, _ in self.steps)
        table = np.full((self.games, max(made.values(), default=0)), NO_MOVE, np.int16)
        for group, actions in reversed(self.steps):
            made[group.start] -= 1
            table[group, made[group.start]] = actions
        return table

    def remains(self, piece: Piece, over: Flags) -> Remains:
        rows = self.actions().tolist()
        finished = {game: rows[game] for game in np.flatnonzero(over).tolist()}
        return Remains(piece, finished, {int(game): rows[game] for game in self.at_stake if not over[game]})


def first_deal_seed(seed: int, stream: int = 0) -> int:
    """Scrambled, so that seeds 0 and 1 share no deals with each other or with training. It fits a JSON double."""
    return int(np.random.SeedSequence(seed, spawn_key=[stream]).generate_state(1, np.uint64)[0]) >> 12


@dataclasses.dataclass
class Arena:
    """The entrants and rules of an evaluation: all that a process needs to play any of its pieces."""

    entrants: list[Entrant]
    rules: Rules
    keep_actions: bool = False

    def pieces(self, entrants: tuple[int, int], games: int, first_seed: int) -> Iterator[Piece]:
        size, deals = min(self.entrants[index].deals_at_once for index in entrants), games // 2
        for start in range(0, deals, size):
            yield Piece(entrants, first_seed + start, min(size, deals - start))

    def warm_up(self) -> None:
        """Have the built-in agents load their machine code now, or that would count as thinking."""
        opening = observe_movers(self._deal(Piece((0, 0), 0, 1))[:1], self.rules.tactics)
        for entrant in self.entrants:
            if entrant.source and not isinstance(without_noise(parse_agent(entrant.source.name)), UserName):
                act_unchecked(entrant.source.make(0), opening)

    def play(self, piece: Piece) -> Outcome:
        states = self._deal(piece)
        seats = np.arange(len(states)) % 2
        opened = states["to_move"] == seats
        entrants = [self.entrants[index] for index in piece.entrants]
        seeds = [agent_seeds([piece.first_seed, side], len(states)) for side in range(2)]
        at_once = 1 if any(entrant.one_game_at_a_time for entrant in entrants) else len(states)
        moves, seconds, log = np.zeros(2, np.int64), np.zeros(2), _Log(len(states))
        with one_torch_thread():
            for start in range(0, len(states), at_once):
                group = slice(start, start + at_once)
                try:
                    players = [Player(entrants[side], seeds[side][group]) for side in range(2)]
                    self._play_out(states, group, players, log)
                except BaseException as error:
                    if len(log.at_stake):  # play has begun
                        vars(error)["remains"] = log.remains(piece, states["phase"] == OVER)
                    raise
                moves += [player.moves for player in players]
                seconds += [player.cpu_seconds for player in players]
        results = np.where(states["winner"] == NOBODY, 0, np.where(states["winner"] == seats, 1, -1)).astype(np.int8)
        actions = log.actions() if self.keep_actions else None
        return Outcome(results, states["ending"].copy(), opened, moves, seconds, actions)

    def _deal(self, piece: Piece) -> States:
        return dealt_states(seeds_from(piece.first_seed, piece.deals).repeat(2), self.rules)

    def _play_out(self, piece_states: States, group: slice, players: list[Player], log: _Log) -> None:
        """Play some of a piece's games to their ends."""
        states, numbers = piece_states[group], np.arange(len(piece_states))[group]
        for made in itertools.count():
            if not (playing := states["phase"] != OVER).any():
                return
            log.at_stake, sides = numbers, states["to_move"] ^ numbers % 2
            actions = np.full(len(states), NO_MOVE, np.int64)
            for side, player in enumerate(players):
                games = np.flatnonzero(playing & (sides == side))
                if len(games):
                    actions[games] = self._ask(player, states, games, numbers, log)
            if (game := step_games(states, actions, False)) != ALL_LEGAL:
                log.at_stake = numbers[game : game + 1]
                raise self._illegal(players[sides[game]].name, int(actions[game]), states[game]["seed"], made)
            log.steps.append((group, actions.astype(np.int16)))

    def _ask(self, player: Player, states: States, games: Integers, numbers: Integers, log: _Log) -> Integers:
        """If the player fails on these games together, it is asked about each alone, to find the one to record."""

        def ask(some: Integers) -> Integers:
            try:
                return player.act(observe_movers(states.take(some), self.rules.tactics), some)
            except Exception:
                log.at_stake = numbers[some]
                raise

        if self.keep_actions and player.remembers:  # it must never be asked twice
            return np.concatenate([ask(one) for one in games[:, None]])
        try:
            return ask(games)
        except Exception:
            for one in games[:, None] if self.keep_actions and len(games) > 1 else ():
                ask(one)
            raise

    def _illegal(self, name: str, action: int, seed: int, moves_made: int) -> IllegalMove:
        text = move_text(action) if 0 <= action < action_count(self.rules.tactics) else "no such action"
        return IllegalMove(
            f"Agent '{name}' chose the illegal action {action} ({text}) at move {moves_made + 1} of the game with "
            f"seed {seed}. It must choose where obs['action_mask'] is 1."
        )
