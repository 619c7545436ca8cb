"""A person against an agent."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from schotten_env.bots.base import Agent
from schotten_env.errors import SchottenError, nearest, shown, suggestion
from schotten_env.files import write_error
from schotten_env.records import Record, write_records
from schotten_env.rendering.scene import short_name
from training.terminal.answers import list_moves, prompt_for, understand
from training.terminal.guide import help_text, rules_text
from training.terminal.hints import Adviser
from training.terminal.screen import Screen
from training.terminal.story import Moment, Story

_QUIT = ("quit", "q", "exit")
_SHORT_COMMANDS = {"?": "help", "h": "hint", "u": "undo"}


def new_record_file(wanted: Path | None) -> Path:
    """Create the file for a game's record: `wanted`, or the first free `game-N.jsonl` here. Never an existing one."""
    for path in [wanted] if wanted else (Path(f"game-{number}.jsonl") for number in itertools.count(1)):
        try:
            if not path.parent.exists():
                path.parent.mkdir(parents=True)
            path.touch(exist_ok=False)
        except FileExistsError:
            continue
        except OSError as error:
            raise write_error(path, error) from None
        return path
    raise SchottenError(f"{wanted} already exists, and a record is never overwritten. Give --record a new name.")


class Table:
    """One sitting. The record is saved before every question, so that no way of leaving loses the game."""

    def __init__(self, start: Record, seat: int, opponent: Agent, path: Path) -> None:
        self._story = Story(start, seat)
        self._seat, self._opponent, self._path = seat, opponent, path
        self._opponent_name = short_name(start.players[1 - seat])
        self._adviser = Adviser(opponent, self._opponent_name)
        self._screen = Screen()
        self._turn_starts: list[int] = []  # how many moves had been made as each of the person's turns began
        self._saving_fails = False
        self._commands: dict[str, Callable[[], None]] = {
            "help": lambda: self._screen.show(help_text(start.rules)),
            "rules": lambda: self._screen.show(rules_text(start.rules)),
            "board": self._show_board,
            "moves": lambda: self._screen.say(list_moves(self._story.game)),
            "hint": lambda: self._screen.say(*self._adviser.hint(self._story.game)),
            "undo": self._undo,
        }

    def run(self) -> None:
        """Play until the game ends or the person leaves."""
        self._screen.say(
            f"Schotten Totten against {self._opponent_name}, seed {self._story.record.seed}.",
            "Type a card and a stone, such as r7 3. Or: hint, undo, rules, help, quit.",
        )
        try:
            with contextlib.suppress(KeyboardInterrupt):
                self._play()
        finally:
            write_records(self._path, [self._story.record])
            self._screen.say(f"Saved as {self._path}. `schotten replay` shows it again.")

    def _play(self) -> None:
        while not self._story.game.is_over:
            if self._story.game.to_move != self._seat:
                self._opponents_move()
            elif not self._persons_move():
                return
        self._show_board()

    def _opponents_move(self) -> None:
        action = self._opponent.act(self._story.game.observe(1 - self._seat))
        try:
            moment = self._story.play(action)
        except SchottenError:  # its reason would speak of the opponent's hand as the person's
            raise SchottenError(f"{self._opponent_name} chose {shown(action)}, which is not a legal action.") from None
        self._screen.say(f"{self._opponent_name}: {moment.move}")
        self._tell(moment)

    def _persons_move(self) -> bool:
        """Ask until a move is made or the turn has changed hands. Returns False if the person leaves."""
        self._save()
        if self._story.game.phase == "play":
            self._show_board()
        elif self._story.game.phase == "recruiter_return":
            self._screen.say(f"Your hand: {' '.join(self._hand())}")
        while (typed := self._screen.ask(prompt_for(self._story.game))) is not None and typed.lower() not in _QUIT:
            command = self._commands.get(_SHORT_COMMANDS.get(typed.lower(), typed.lower()))
            try:
                if command:
                    command()
                elif typed:
                    self._make(understand(typed, self._story.game))
                    return True
            except SchottenError as error:
                near = [] if command else nearest(typed, [*self._commands, "quit"], cutoff=0.75)
                self._screen.say(suggestion(near, str(error)))
        return False

    def _make(self, move: str) -> None:
        held, starts_turn = Counter(self._hand()), self._story.game.phase == "play"
        moment = self._story.play(move)
        if starts_turn:
            self._turn_starts.append(moment.number - 1)
        self._tell(moment, drawn=Counter(moment.scene.hands[self._seat]) - held)

    def _tell(self, moment: Moment, drawn: Counter[str] | None = None) -> None:
        if drawn:
            self._screen.say(f"You drew {' '.join(drawn.elements())}.")
        if moment.new_round:
            self._screen.board(moment.scene)
        self._screen.say(*moment.outcomes)

    def _undo(self) -> None:
        """Go back to the start of the turn in hand, or else of the person's last."""
        if not self._turn_starts:
            raise SchottenError("There is nothing to undo yet.")
        kept = self._story.record.moves[: self._turn_starts.pop()]
        story = Story(self._story.record, self._seat)
        forget = getattr(self._opponent, "reset", None)
        if forget:
            forget()
        for move in kept:
            if forget and story.game.to_move != self._seat:  # an agent with a memory sees the game again
                self._opponent.act(story.game.observe(1 - self._seat))
            story.play(move)
        self._story = story
        self._save()
        self._show_board()

    def _save(self) -> None:
        """A full disk is no reason to stop a game: say so once, and keep trying."""
        try:
            write_records(self._path, [self._story.record])
            self._saving_fails = False
        except SchottenError as error:
            if not self._saving_fails:
                self._screen.say(f"{error} Saving will be tried again at each move.")
            self._saving_fails = True

    def _show_board(self) -> None:
        self._screen.board(self._story.scene())

    def _hand(self) -> tuple[str, ...]:
        return self._story.scene().hands[self._seat]
