"""Signals that would end the process raise instead, so that a `finally` can save the work."""

import contextlib
import math
import signal
import threading
import time
from collections.abc import Iterator

REPEAT_SECONDS = 1.0  # launchers such as `timeout` deliver one signal twice

# With a dropped connection, a scheduler's warning, and Windows' Ctrl-Break.
_STOPS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGBREAK")]


class StopSignals:
    """Ctrl-C raises `KeyboardInterrupt`, and the others raise `SystemExit` with the status that a shell expects."""

    def __init__(self) -> None:
        self.number = 0  # of the last signal
        self._hold_until = -math.inf

    @property
    def exception(self) -> BaseException:
        return KeyboardInterrupt() if self.number == signal.SIGINT else SystemExit(128 + self.number)

    def hold(self) -> None:
        """From now on a signal is only noted, since the work is being saved."""
        self._hold_until = math.inf

    def receive(self, number: int, _frame: object) -> None:
        self.number = number
        if time.monotonic() > self._hold_until:
            self._hold_until = time.monotonic() + REPEAT_SECONDS
            raise self.exception


@contextlib.contextmanager
def stop_signals(*always: int) -> Iterator[StopSignals]:
    """A signal that is ignored, as under nohup, or that the caller handles stays so, unless it is among `always`."""
    signals, fatal = StopSignals(), (signal.SIG_DFL, signal.default_int_handler)
    with contextlib.ExitStack() as stack:
        for number in _STOPS if threading.current_thread() is threading.main_thread() else ():
            if number in always or signal.getsignal(number) in fatal:
                stack.callback(signal.signal, number, signal.signal(number, signals.receive) or signal.SIG_DFL)
        yield signals
