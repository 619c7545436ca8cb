"""A person against an agent."""

from collections.abc import Iterator
from typing import Any

from schotten_env.errors import SchottenError
from schotten_env.game import Game
from schotten_env.records import Record
from schotten_env.rendering.scene import Spelling, short_name
from training.analysis.results import Advice, Decision, costliest
from training.play.session.agent_turns import catch_up, let_play
from training.play.session.hints import Adviser
from training.play.session.history import History, Step


class Session:
    """Goes on from the moves of `record`, with the person as player `seat`. `history` has all that they may see."""

    def __init__(self, record: Record, seat: int, opponent: Any, spell: Spelling = short_name) -> None:
        self.seat, self.opponent_name, self._spell = seat, spell(record.players[1 - seat]), spell
        self._opponent, self.adviser = opponent, Adviser(record.rules, opponent, self.opponent_name)
        self.history = self._replayed(record)
        self.undone: list[Record] = []  # the game before each undo since the person's last move

    @property
    def game(self) -> Game:
        return self.history.game

    @property
    def awaits_opponent(self) -> bool:
        return not self.game.is_over and self.game.to_move != self.seat

    def play(self, move: str) -> Step:
        """Make the person's move. An illegal one raises and changes nothing."""
        self.require_turn()
        step = self.history.play(move)
        self.undone.clear()
        return step

    def play_opponent(self) -> Iterator[Step]:
        """Make the opponent's moves, one for each step taken from this, up to the person's next decision or the end."""
        while self.awaits_opponent:
            yield let_play(self._opponent, self.history)

    def hint(self) -> Advice:
        self.require_turn()
        return self.adviser.judge.advise(self.game)

    def costliest_moves(self, count: int) -> list[Decision]:
        """The person's moves that lost most, judged on what they could see."""
        return costliest(list(self.adviser.judge.decisions(self.history.record, [self.seat])), count)

    def turn_starts(self) -> list[int]:
        """The number of the first move in each of the person's turns."""
        own = (step for step in self.history.steps if step.player == self.seat)
        return [step.number for step in own if step.starts_turn or step.number == 1]

    def undo(self, everything: bool = False) -> None:
        """Go back to the start of the turn in hand, or else of the person's last. With `everything`, of their first."""
        if not (starts := self.turn_starts()):
            raise SchottenError("There is nothing to undo yet.")
        earlier = self.history.record.up_to(starts[0 if everything else -1] - 1)
        self.undone.append(self.history.record)
        self.history = self._replayed(earlier)

    def redo(self) -> None:
        if not self.undone:
            raise SchottenError("There is nothing to redo.")
        self.history = self._replayed(self.undone.pop())

    def require_turn(self) -> None:
        """A refusal or a hint for the opponent's decision would give their hand away."""
        if self.awaits_opponent or self.game.is_over:
            raise SchottenError("The game is over." if self.game.is_over else f"It is {self.opponent_name}'s move.")

    def _replayed(self, record: Record) -> History:
        catch_up(self._opponent, record, 1 - self.seat)
        return History(record, self.seat, spell=self._spell)
