"""Saving the games of an evaluation, however it ends."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterable, Iterator

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError
from schotten_env.files import PathLike
from schotten_env.notices import notify
from training.evaluation.referee import Chunk, Outcome, PartialResults, partial_results

REPEAT_SECONDS = 1.0  # launchers such as `timeout` deliver one signal twice


def record_games(path: PathLike, played: Iterable[tuple[Chunk, Outcome]]) -> None:
    """Play and save them. An error or a signal keeps the finished games, and after them any that it cut short."""
    finished: list[str] = []
    places: list[PathLike] = []
    failure = None
    # Opened first, so that a bad path costs no games.
    with _Signals().handled() as signals, saving(path, overwrite=False, on_saved=places.append) as file:
        try:
            for _, outcome in played:
                finished += outcome.lines
        except BaseException as error:
            failure = error
        signals.hold()
        if failure and not finished and not partial_results(failure):
            raise failure
        remains = (failure and partial_results(failure)) or PartialResults([], [])
        finished += remains.finished
        file.writelines(line.encode() for line in (*finished, *remains.cut_short))
    if failure := failure or signals.held:
        failed = isinstance(failure, Exception)
        raise _telling(failure, _whereabouts(places[0], len(finished), len(remains.cut_short), failed))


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
