"""Playing one piece of a match: asking the agents, judging their answers, and keeping the moves."""

import dataclasses
import itertools
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots.base import IllegalAnswers, action_array
from schotten_env.bots.random_bot import random_actions
from schotten_env.core.notation import MOVE_TEXTS, move_text
from schotten_env.core.observations import observe_movers
from schotten_env.engine.actions import NO_ACTION, action_count
from schotten_env.engine.calls import ALL_LEGAL, step_games
from schotten_env.engine.state import NOBODY, OVER, States
from schotten_env.errors import IllegalMove, printable
from schotten_env.records import Record, record_line
from schotten_env.type_aliases import Bytes, Flags, Integers
from training.agents.players import Entrant, Player, agent_seeds

_WAY_ON = "To let a match go on, give eval or tournament --illegal forfeit (in Python, illegal=...)."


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
    illegal_moves: Integers  # by each
    first_illegal: str | None  # what was wrong with the first of them
    retries: Integers  # how often each was asked again
    lines: list[str]  # each game's record, if they are kept


class Remains(NamedTuple):
    """What an error has left of a piece: the records of its games, as lines."""

    finished: list[str]
    cut_short: list[str]  # the game that failed, or all that were under way if no one game is to blame


def remains_of(error: BaseException) -> Remains | None:
    """An error in the middle of a game carries them, from a worker too."""
    return getattr(error, "remains", None)


class Referee:
    """Plays these games in place. `illegal` is what an illegal answer does: `raise`, `forfeit` or `random`.

    `records` has one without moves for each game, which are then filled in, or is empty.
    """

    def __init__(self, piece: Piece, states: States, illegal: str, records: list[Record]) -> None:
        self._piece, self._states, self._illegal, self._records = piece, states, illegal, records
        self._tactics = bool(states["tactics"][0])
        self._generator = np.random.default_rng([piece.first_seed, 2])  # 0 and 1 seed the agents
        self._at_stake: Collection[int] = ()  # the games that an error would cut short
        self._moves, self._illegal_moves = np.zeros((2, 2), np.int64)
        self._first_illegal: str | None = None

    def play(self, entrants: list[Entrant]) -> Outcome:
        states, seconds, retries = self._states, np.zeros(2), np.zeros(2, np.int64)
        seats = np.arange(len(states)) % 2
        opened = states["to_move"] == seats
        seeds = [agent_seeds([self._piece.first_seed, side], len(states)) for side in range(2)]
        at_once = 1 if any(entrant.one_game_at_a_time for entrant in entrants) else len(states)
        for start in range(0, len(states), at_once):
            group = slice(start, start + at_once)
            try:
                players = [Player(entrants[side], seeds[side][group]) for side in range(2)]
                self._play_out(group, players)
            except BaseException as error:
                if len(self._at_stake):  # play has begun
                    vars(error)["remains"] = self._remains()
                raise
            seconds += [player.cpu_seconds for player in players]
            retries += [player.retries for player in players]
        results = np.where(states["winner"] == NOBODY, 0, np.where(states["winner"] == seats, 1, -1)).astype(np.int8)
        endings, lines = states["ending"].copy(), self._lines(range(len(states)))
        return Outcome(
            results, endings, opened, self._moves, seconds, self._illegal_moves, self._first_illegal, retries, lines
        )

    def _play_out(self, group: slice, players: list[Player]) -> None:
        """Play some of the games to their ends."""
        states, numbers = self._states[group], np.arange(len(self._states))[group]
        for made in itertools.count():
            if not (playing := states["phase"] != OVER).any():
                return
            self._at_stake, sides = numbers, states["to_move"] ^ numbers % 2
            actions, causes = np.full(len(states), NO_ACTION, np.int64), dict[int, str]()
            for side, player in enumerate(players):
                games = np.flatnonzero(playing & (sides == side))
                self._moves[side] += len(games)
                while len(games) and not (causes and self._illegal == "raise"):
                    answers = self._ask(player, states, games, numbers, causes)
                    actions[games[: len(answers)]], games = answers, games[len(answers) :]
            if (game := step_games(states, actions, False)) != ALL_LEGAL:
                game = min(causes, default=game)  # after one of those, others may not have been asked
                fault = self._fault(players[sides[game]].name, states[game], made, actions[game], causes.get(game))
                if self._illegal == "raise":
                    self._at_stake = numbers[game : game + 1]
                    raise IllegalMove(("\n" if "\n" in fault else " ").join([fault, _WAY_ON]))
                self._first_illegal = self._first_illegal or fault
                illegal = self._step_anyway(states, actions)
                self._illegal_moves += np.bincount(sides[illegal], minlength=2)
                self._mark_illegal(numbers[illegal], made + 1)
            for record, action in zip(self._records[group], actions.tolist(), strict=False):
                if action != NO_ACTION:
                    record.moves.append(MOVE_TEXTS[action])

    def _ask(
        self, player: Player, states: States, games: Integers, numbers: Integers, causes: dict[int, str]
    ) -> Integers:
        """Its answers for these games, or for the first few. It may add why one of them is no action.

        If it fails on them together, it is asked about each alone, to find the one to record.
        """

        def ask(some: Integers) -> Integers:
            try:
                return player.act(observe_movers(states.take(some), self._tactics), some)
            except IllegalAnswers as error:
                answers = action_array(error.answers, min(len(error.answers), len(some)), player.name)
                causes[some[np.argmax(answers == NO_ACTION)]] = str(error)
                return answers
            except Exception:
                self._at_stake = numbers[some]
                raise

        if self._records and player.remembers:  # it must never be asked twice
            return ask(games[:1])
        try:
            return ask(games)
        except Exception:
            for one in games[:, None] if self._records and len(games) > 1 and not player.waits else ():
                ask(one)
            raise

    def _step_anyway(self, states: States, actions: Integers) -> Flags:
        """Returns the games whose actions were illegal. Those are replaced by what was played."""
        masks = observe_movers(states, self._tactics)["action_mask"]
        is_legal = (masks & (np.arange(masks.shape[1]) == actions[:, None])).any(axis=1)
        illegal = ~is_legal & (states["phase"] != OVER)
        actions[illegal] = random_actions(masks[illegal], self._generator) if self._illegal == "random" else NO_ACTION
        step_games(states, actions, True)
        return illegal

    def _fault(self, name: str, state: States, moves_made: int, action: int, cause: str | None) -> str:
        where = f"at move {moves_made + 1} of the game with seed {state['seed']}"
        if cause is not None:
            return f"Agent '{name}' gave no legal move {where}. {printable(cause)}"
        text = move_text(action) if 0 <= action < action_count(self._tactics) else "no such action"
        return (
            f"Agent '{name}' chose the illegal action {action} ({text}) {where}. "
            "It must choose where obs['action_mask'] is 1."
        )

    def _mark_illegal(self, games: Integers, move: int) -> None:
        for game in games.tolist() if self._records else ():
            record = self._records[game]
            if self._illegal == "random":
                self._records[game] = dataclasses.replace(record, replaced=(*record.replaced, move))
            else:
                self._records[game] = dataclasses.replace(record, forfeit=int(self._states["to_move"][game]))

    def _lines(self, games: Iterable[int]) -> list[str]:
        return [record_line(self._records[game]) for game in games if self._records]

    def _remains(self) -> Remains:
        over = self._states["phase"] == OVER
        cut_short = (game for game in self._at_stake if not over[game])
        return Remains(self._lines(np.flatnonzero(over)), self._lines(cut_short))
