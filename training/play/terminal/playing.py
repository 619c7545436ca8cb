"""Playing a session at the keyboard."""

import contextlib
import itertools
from collections.abc import Callable
from pathlib import Path

from schotten_env.atomic import save_new
from schotten_env.errors import SchottenError, nearest, suggestion
from schotten_env.records import Record, record_line, write_records
from schotten_env.text.rulebook import rules_text
from training.play.session.history import Step
from training.play.session.session import Session
from training.play.terminal.answers import list_moves, prompt_for, understand
from training.play.terminal.guide import card_help, help_text
from training.play.terminal.screen import Screen
from training.play.terminal.verdicts import hint_lines, loss_line

_QUIT = ("quit", "q", "exit")
_SHORT_COMMANDS = {"?": "help", "h": "hint", "u": "undo"}
_RUSES_WITH_TARGETS = ("strategist", "banshee", "traitor")
_COSTLIEST_MOVES = 3


def new_record_file(record: Record, wanted: Path | None) -> Path:
    """Save a game's record as `wanted`, or as the first free `game-N.jsonl` here. Never over an existing file."""
    if wanted is None:
        return save_new(record_line(record).encode(), (Path(f"game-{number}.jsonl") for number in itertools.count(1)))
    write_records(wanted, [record], overwrite=False)
    return wanted.expanduser()


class TerminalGame:
    """One game. The record is saved after every move, so that no way of leaving loses the game."""

    def __init__(self, session: Session, path: Path) -> None:
        self._session, self._path = session, path
        self._screen = Screen()
        self._saving_fails = False
        self._commands: dict[str, Callable[[], None]] = {
            "help": lambda: self._screen.show(help_text(session.game.rules)),
            "rules": lambda: self._screen.say(*rules_text(**session.game.rules.to_dict()).splitlines()),
            "board": self._show_board,
            "moves": lambda: self._screen.say(list_moves(session.game)),
            "hint": self._hint,
            "undo": self._undo,
        }

    def run(self) -> None:
        """Play until the game ends or the person leaves."""
        self._screen.say(
            f"Schotten Totten against {self._session.opponent_name}, seed {self._session.game.seed}.",
            "Type a card and a stone, such as r7 3. Or: hint, undo, rules, help, quit.",
        )
        try:
            with contextlib.suppress(KeyboardInterrupt):
                self._play()
        finally:
            write_records(self._path, [self._session.history.record])
            then = "analyse` judges every move" if self._session.game.is_over else "play --from` goes on with it"
            self._screen.say(f"Saved as {self._path}. `schotten replay` shows it again, and `schotten {then}.")

    def _play(self) -> None:
        self._save()
        if self._session.game.phase != "play" and not self._session.awaits_opponent:  # it was left in mid-turn
            self._show_board()
        while not self._session.game.is_over:
            for step in self._session.play_opponent():
                self._save()
                self._screen.say(f"{self._session.opponent_name}: {step.move}")
                self._tell(step)
            if not self._session.game.is_over and not self._persons_move():
                return
        self._show_board()
        self._list_costliest_moves()

    def _persons_move(self) -> bool:
        """Ask until a move is made. Returns False if the person leaves."""
        if self._session.game.phase == "play":
            self._show_board()
        elif self._session.game.phase == "recruiter_return":
            self._screen.say(f"Your hand: {' '.join(self._session.history.scene().hands[self._session.seat])}")
        elif self._session.game.phase in _RUSES_WITH_TARGETS:
            self._screen.say(f"Your choices: {list_moves(self._session.game)}.")
        while (typed := self._screen.ask(prompt_for(self._session.game))) is not None and typed.lower() not in _QUIT:
            command = self._command(typed)
            try:
                if command:
                    command()
                elif typed:
                    step = self._session.play(understand(typed, self._session.game))
                    self._save()
                    self._tell(step)
                    return True
            except SchottenError as error:
                near = [] if command else nearest(typed, [*self._commands, "quit"], cutoff=0.75)
                self._screen.say(suggestion(near, str(error)))
        return False

    def _command(self, typed: str) -> Callable[[], None] | None:
        word, _, topic = typed.partition(" ")
        name = _SHORT_COMMANDS.get(word.lower(), word.lower())
        if name == "help" and topic:
            return lambda: self._screen.say(card_help(topic.strip(), self._session.game.rules))
        return None if topic else self._commands.get(name)

    def _tell(self, step: Step) -> None:
        if step.drawn:
            self._screen.say(f"You drew {' '.join(step.drawn)}.")
        if step.new_round:
            self._screen.board(step.scene)
        self._screen.say(*step.outcomes())

    def _hint(self) -> None:
        self._screen.say(*hint_lines(self._session.hint(), self._session.adviser.name))

    def _list_costliest_moves(self) -> None:
        self._screen.say(f"Your costliest moves, as {self._session.adviser.name} sees them (Ctrl-C skips this):")
        lines = map(loss_line, self._session.costliest_moves(_COSTLIEST_MOVES))
        self._screen.say(*[*lines] or ["It would not have done better anywhere."])

    def _undo(self) -> None:
        self._session.undo()
        self._save()
        self._show_board()

    def _save(self) -> None:
        """A full disk is no reason to stop a game: say so once, and keep trying."""
        try:
            write_records(self._path, [self._session.history.record])
            self._saving_fails = False
        except SchottenError as error:
            if not self._saving_fails:
                self._screen.say(f"{error} Saving will be tried again at each move.")
            self._saving_fails = True

    def _show_board(self) -> None:
        self._screen.board(self._session.history.scene())
