"""A person against an agent."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from schotten_env.bots.base import remembers
from schotten_env.errors import SchottenError, shown
from schotten_env.game import Game
from schotten_env.records import Record
from schotten_env.rendering.scene import short_name
from training.analysis.results import Advice, Decision, costliest
from training.session.hints import Adviser
from training.session.history import History, Step


class Session:
    """Goes on from the moves of `record`, with the person as player `seat`. `history` has all that they may see."""

    def __init__(self, record: Record, seat: int, opponent: Any) -> None:
        self.seat, self.opponent_name = seat, short_name(record.players[1 - seat])
        self._opponent, self.adviser = opponent, Adviser(record.rules, opponent, self.opponent_name)
        self.history = self._replayed(record)

    @property
    def game(self) -> Game:
        return self.history.game

    @property
    def awaits_opponent(self) -> bool:
        return not self.game.is_over and self.game.to_move != self.seat

    def play(self, move: str) -> Step:
        """Make the person's move. An illegal one raises and changes nothing."""
        self._require_turn()
        return self.history.play(move)

    def play_opponent(self) -> Iterator[Step]:
        """Make the opponent's moves, one for each step taken from this, up to the person's next decision or the end."""
        while self.awaits_opponent:
            action = self._opponent.act(self.game.observe(1 - self.seat))
            try:
                step = self.history.play(action)
            except SchottenError:  # its reason would speak of the opponent's hand as the person's
                raise SchottenError(f"{self.opponent_name} chose {shown(action)}, which is not legal.") from None
            yield step

    def hint(self) -> Advice:
        self._require_turn()
        return self.adviser.judge.advise(self.game)

    def costliest_moves(self, count: int) -> list[Decision]:
        """The person's, judged on what they could see."""
        return costliest(list(self.adviser.judge.decisions(self.history.record, [self.seat])), count)

    def undo(self) -> None:
        """Go back to the start of the turn in hand, or else of the person's last."""
        starts = [step.number for step in self.history.steps if step.starts_turn and step.player == self.seat]
        if not starts:
            raise SchottenError("There is nothing to undo yet.")
        record = self.history.record
        self.history = self._replayed(dataclasses.replace(record, moves=record.moves[: starts[-1] - 1]))

    def _require_turn(self) -> None:
        """A refusal or a hint for the opponent's decision would give their hand away."""
        if self.awaits_opponent or self.game.is_over:
            raise SchottenError("The game is over." if self.game.is_over else f"It is {self.opponent_name}'s move.")

    def _replayed(self, record: Record) -> History:
        if remembers(self._opponent):  # it has to see the game from the start
            self._opponent.reset()
            game = record.game(0)
            for move in record.moves:
                if game.to_move != self.seat:
                    self._opponent.act(game.observe(game.to_move))
                game.play(move)
        return History(record, self.seat)
