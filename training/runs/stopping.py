"""Signals as requests to stop, which the training loop meets once it has saved."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

IMPATIENCE_SECONDS = 1.0  # launchers such as `timeout` deliver one signal twice, much faster than a person does


class Interrupted(KeyboardInterrupt):
    """A run was stopped by a signal, and has been saved. Like any Ctrl-C, it ends the calling script too."""

    def __init__(self, run_dir: Path, step: int, signal_number: int) -> None:
        super().__init__(f"Stopped and saved at step {step:,}. {how_to_resume(run_dir)}")
        self.run_dir = run_dir
        self.signal_number = signal_number


def how_to_resume(run_dir: Path) -> str:
    return f'Continue with: schotten train --resume "{run_dir}"'


class StopRequest:
    """The signal received so far, or 0. A second Ctrl-C quits without saving."""

    def __init__(self) -> None:
        self.signal_number = 0
        self._received_at = 0.0

    def receive(self, signal_number: int, _frame: object) -> None:
        if not self.signal_number:
            self.signal_number, self._received_at = signal_number, time.monotonic()
        elif signal_number == signal.SIGINT and time.monotonic() - self._received_at > IMPATIENCE_SECONDS:
            raise KeyboardInterrupt


@contextlib.contextmanager
def stop_requests() -> Iterator[StopRequest]:
    request = StopRequest()
    may_handle = threading.current_thread() is threading.main_thread()
    # A dropped connection, and a scheduler's warning. One that is ignored, as under nohup, or handled, stays so.
    others = [getattr(signal, name) for name in ("SIGHUP", "SIGUSR1") if hasattr(signal, name)]
    fatal = [number for number in others if signal.getsignal(number) == signal.SIG_DFL]
    numbers = (signal.SIGINT, signal.SIGTERM, *fatal) if may_handle else ()
    before = {number: signal.signal(number, request.receive) for number in numbers}
    try:
        yield request
    finally:
        for number, handler in before.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
