"""Playing one chunk of a match: asking the agents, judging their answers, and keeping the moves."""

import dataclasses
import itertools
import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots.base import RETRIES, IllegalAnswers, action_array, forbidden, is_remote, is_stateful
from schotten_env.bots.players import Player
from schotten_env.bots.random_bot import legal_actions_at
from schotten_env.bots.specs import AgentSource
from schotten_env.core.notation import MOVE_TEXTS
from schotten_env.engine.actions import NO_ACTION
from schotten_env.errors import IllegalMove, printable
from schotten_env.games import Games
from schotten_env.records import Record, record_line
from schotten_env.type_aliases import Bytes, Flags, Integers
from training.agents.loading import agent_seeds

_WAY_ON = "To let a match go on, give eval or tournament --illegal forfeit (in Python, illegal=...)."

Pair = tuple[int, int]  # two indices into an arena's participants


class Chunk(NamedTuple):
    """Some deals between two participants. Game `2 * d + p` is deal `d` with the first of them as player `p`."""

    participants: Pair
    first_seed: int  # deal `d` is `Game(seed=first_seed + d, **rules)`
    deals: int


class Outcome(NamedTuple):
    """How a chunk's games went, told from its first participant's side."""

    results: Bytes  # for each game: 1 won, 0 drawn, -1 lost
    endings: Bytes  # indices into `ENDING_NAMES`
    opened: Flags  # whether the first participant moved first
    moves: Integers  # decisions by each participant
    cpu_seconds: NDArray[np.float64]  # that each took over them
    illegal_moves: Integers  # by each
    first_illegal: str | None  # what was wrong with the first of them
    retries: Integers  # how often each was asked again
    lines: list[str]  # each game's record, if they are kept


class PartialResults(NamedTuple):
    """The records of a chunk's games, as lines, at the moment of an error."""

    finished: list[str]
    cut_short: list[str]  # the game that failed, or all that were under way if no one game is to blame


def partial_results(error: BaseException) -> PartialResults | None:
    """Those that an error in the middle of a game carries, from a worker too."""
    return getattr(error, "partial_results", None)


class Referee:
    """Plays these games in place. `illegal` is what an illegal answer does: `raise`, `forfeit` or `random`.

    `records` has one without moves for each game, which are then filled in, or is empty.
    """

    def __init__(self, chunk: Chunk, games: Games, illegal: str, records: list[Record]) -> None:
        self._chunk, self._games, self._illegal, self._records = chunk, games, illegal, records
        self._generator = np.random.default_rng([chunk.first_seed, 2])  # 0 and 1 seed the agents
        self._at_stake: Collection[int] = ()  # the games that an error would cut short
        self._moves, self._illegal_moves, self._retries = np.zeros((3, 2), np.int64)
        self._seconds = np.zeros(2)
        self._first_illegal: str | None = None

    def play(self, participants: list[AgentSource]) -> Outcome:
        games, rows = self._games, np.arange(len(self._games))
        opened = games.to_move == rows % 2
        seeds = np.array([agent_seeds([self._chunk.first_seed, side], len(games)) for side in range(2)])
        one_at_a_time = any(is_stateful(source.instance) for source in participants)  # the caller's object follows each
        for group in np.split(rows, len(rows) if one_at_a_time else 1):
            try:
                self._players = [
                    Player(participants[side], len(group), int(seeds[side, group[0]])) for side in range(2)
                ]
                for player, own in zip(self._players, seeds[:, group], strict=True):
                    player.begin(group - group[0], own.tolist())
                self._play_out(group)
            except BaseException as error:
                if len(self._at_stake):  # play has begun
                    vars(error)["partial_results"] = self._partial_results()
                raise
        results, endings = games.rewards[rows, rows % 2].astype(np.int8), games.states["ending"].copy()
        counts = self._moves, self._seconds, self._illegal_moves, self._first_illegal, self._retries
        return Outcome(results, endings, opened, *counts, self._lines(rows))

    def _play_out(self, group: Integers) -> None:
        """Play some of the games to their ends."""
        span = slice(group[0], group[-1] + 1)
        games = Games.of(self._games.states[span], self._games._rules)
        for made in itertools.count():
            if not (playing := ~games.is_over).any():
                return
            self._at_stake, sides = group, games.to_move ^ group % 2
            actions, causes = np.full(len(games), NO_ACTION, np.int64), dict[int, str]()
            for side in range(2):
                rows = np.flatnonzero(playing & (sides == side))
                self._moves[side] += len(rows)
                while len(rows) and not (causes and self._illegal == "raise"):
                    answers = self._ask(side, games, rows, group, causes)
                    actions[rows[: len(answers)]], rows = answers, rows[len(answers) :]
            try:
                games.step(actions)
            except IllegalMove:
                masks = games.observe()["action_mask"]
                illegal = playing & forbidden(masks, actions)
                row = min(causes, default=int(illegal.argmax()))  # after one of those, others may not have been asked
                where = f"at move {made + 1} of the game with seed {games[row].seed}"
                fault = _fault(self._players[sides[row]].name, where, actions[row], masks.shape[1], causes.get(row))
                if self._illegal == "raise":
                    self._at_stake = group[row : row + 1]
                    raise IllegalMove(("\n" if "\n" in fault else " ").join([fault, _WAY_ON])) from None
                self._first_illegal = self._first_illegal or fault
                self._illegal_moves += np.bincount(sides[illegal], minlength=2)
                self._mark_illegal(group[illegal], made + 1)
                actions[illegal] = NO_ACTION
                if self._illegal == "random":
                    actions[illegal] = legal_actions_at(masks[illegal], self._generator.random(illegal.sum()))
                games.step(actions, illegal_action="forfeit")
            for record, action in zip(self._records[span], actions.tolist(), strict=False):
                if action != NO_ACTION:
                    record.moves.append(MOVE_TEXTS[action])

    def _ask(self, side: int, games: Games, rows: Integers, group: Integers, causes: dict[int, str]) -> Integers:
        """One side's answers for these games, or for the first few. The reason for an illegal one is put in `causes`.

        If the agent fails on a batch, it is asked about each game alone, to find the game to record.
        """
        player = self._players[side]
        clock = time.perf_counter if is_remote(player.agent) else time.process_time

        def ask(some: Integers) -> Integers:
            obs, token, started = games[some].observe(), RETRIES.set([]), clock()
            try:
                return player.choose(obs, some)
            except IllegalAnswers as error:
                answers = action_array(error.answers, min(len(error.answers), len(some)), player.name)
                causes[some[np.argmax(answers == NO_ACTION)]] = str(error)
                return answers
            except Exception:
                self._at_stake = group[some]
                raise
            finally:
                self._seconds[side] += clock() - started
                self._retries[side] += len(RETRIES.get())
                RETRIES.reset(token)

        if self._records and player.is_stateful:  # it must never be asked twice
            return ask(rows[:1])
        try:
            return ask(rows)
        except Exception:
            for one in rows[:, None] if self._records and len(rows) > 1 and not is_remote(player.agent) else ():
                ask(one)
            raise

    def _mark_illegal(self, rows: Integers, move: int) -> None:
        for row in rows.tolist() if self._records else ():
            record = self._records[row]
            if self._illegal == "random":
                self._records[row] = dataclasses.replace(record, replaced=(*record.replaced, move))
            else:
                self._records[row] = dataclasses.replace(record, forfeit=int(self._games.to_move[row]))

    def _lines(self, rows: Iterable[int]) -> list[str]:
        return [record_line(self._records[row]) for row in rows if self._records]

    def _partial_results(self) -> PartialResults:
        over = self._games.is_over
        return PartialResults(
            self._lines(np.flatnonzero(over)), self._lines(row for row in self._at_stake if not over[row])
        )


def _fault(name: str, where: str, action: int, actions: int, cause: str | None) -> str:
    if cause is not None:
        return f"Agent '{name}' gave no legal move {where}. {printable(cause)}"
    text = MOVE_TEXTS[action] if 0 <= action < actions else "no such action"
    return (
        f"Agent '{name}' chose the illegal action {action} ({text}) {where}. "
        "It must choose where obs['action_mask'] is 1."
    )
