"""Saving the games of an evaluation, however it ends."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterable, Iterator

from schotten_env.atomic import saving
from schotten_env.core.notation import move_text
from schotten_env.engine.actions import NO_ACTION
from schotten_env.errors import SchottenError
from schotten_env.files import PathLike
from schotten_env.notices import notify
from schotten_env.records import Record, record_line
from training.evaluation.arena import Arena
from training.evaluation.names import public_name
from training.evaluation.referee import Outcome, Piece, remains_of

REPEAT_SECONDS = 1.0  # launchers such as `timeout` deliver one signal twice


def record_games(path: PathLike, arena: Arena, played: Iterable[tuple[Piece, Outcome]]) -> None:
    """Play and save them. An error or a signal keeps the finished games, and after them any that it cut short."""
    pieces: list[tuple[Piece, Outcome]] = []
    places: list[PathLike] = []
    failure = None
    # Opened first, so that a bad path costs no games.
    with _Signals().handled() as signals, saving(path, overwrite=False, on_saved=places.append) as file:
        try:
            pieces.extend(played)
        except BaseException as error:
            failure = error
        signals.hold()
        if failure and not pieces and not remains_of(failure):
            raise failure
        for piece, outcome in pieces:
            assert outcome.actions is not None
            file.writelines(_lines(arena, piece, enumerate(outcome.actions.tolist())))
        finished, cut_short = sum(2 * piece.deals for piece, _ in pieces), 0
        if failure and (remains := remains_of(failure)):
            file.writelines(_lines(arena, remains.piece, [*remains.finished.items(), *remains.cut_short.items()]))
            finished, cut_short = finished + len(remains.finished), len(remains.cut_short)
    if failure := failure or signals.held:
        raise _telling(failure, _whereabouts(places[0], finished, cut_short, isinstance(failure, Exception)))


def _lines(arena: Arena, piece: Piece, games: Iterable[tuple[int, list[int]]]) -> Iterator[bytes]:
    agent, opponent = (public_name(arena.entrants[index].name) for index in piece.entrants)
    for game, actions in games:
        players = (opponent, agent) if game % 2 else (agent, opponent)
        moves = [move_text(action) for action in actions if action != NO_ACTION]
        yield record_line(Record(arena.rules, piece.first_seed + game // 2, players, moves)).encode()


def _whereabouts(place: PathLike, finished: int, cut_short: int, failed: bool) -> str:
    kept = f"The games so far are in {place}: {finished:,} finished."
    if cut_short == 1:
        return f"{kept} The last, game {finished + 1}, is the one that {'failed' if failed else 'was stopped'}."
    under_way = f" Games {finished + 1} to {finished + cut_short} were under way{' when it failed' * failed}."
    return kept + under_way * bool(cut_short)


def _telling(failure: BaseException, text: str) -> BaseException:
    if isinstance(failure, SchottenError):
        failure.args = (f"{failure}\n{text}",)
    elif isinstance(failure, Exception):
        failure.add_note(text)
    else:
        notify(f"Stopped. {text}")
    return failure


class _Signals:
    """A signal that would end the process raises instead. While the games are being written, it waits."""

    def __init__(self) -> None:
        self.held: BaseException | None = None
        self._hold_until = -math.inf

    def hold(self) -> None:
        self._hold_until = math.inf

    @contextlib.contextmanager
    def handled(self) -> Iterator["_Signals"]:
        """One that is ignored, as under nohup, or that the caller handles, stays so."""
        numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        fatal = [each for each in numbers if signal.getsignal(each) in (signal.SIG_DFL, signal.default_int_handler)]
        may_handle = threading.current_thread() is threading.main_thread()
        before = {number: signal.signal(number, self._receive) for number in fatal if may_handle}
        try:
            yield self
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def _receive(self, number: int, _frame: object) -> None:
        self.held = KeyboardInterrupt() if number == signal.SIGINT else SystemExit(128 + number)
        if time.monotonic() > self._hold_until:
            self._hold_until = time.monotonic() + REPEAT_SECONDS
            raise self.held
