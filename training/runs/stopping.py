"""Signals as requests to stop. The training loop meets one after its update, or is interrupted if that takes long."""

import contextlib
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

GRACE_SECONDS = 2.0  # for the update or the evaluation in progress
IMPATIENCE_SECONDS = 1.0  # launchers such as `timeout` deliver one signal twice, much faster than a person does


class Interrupted(KeyboardInterrupt):
    """A run was stopped by a signal, and has been saved. Like any Ctrl-C, it ends the calling script too."""

    def __init__(self, run_dir: Path, step: int, signal_number: int) -> None:
        saved = f"Stopped and saved at step {step:,}. {how_to_resume(run_dir)}"
        super().__init__(saved if step else "Stopped in the first update, so there was nothing to save.")
        self.run_dir = run_dir
        self.signal_number = signal_number


def how_to_resume(run_dir: Path) -> str:
    return f'Continue with: schotten train --resume "{run_dir}"'


class StopRequest:
    """The signal received so far, or 0. Once it is overdue, or at a second Ctrl-C, `KeyboardInterrupt` is raised."""

    def __init__(self) -> None:
        self.signal_number = 0
        self._met = threading.Event()  # the loop is ending, and needs no interrupting
        self._received_at, self._overdue = 0.0, False

    def receive(self, signal_number: int, _frame: object) -> None:
        if not self.signal_number:
            self.signal_number, self._received_at = signal_number, time.monotonic()
        impatient = signal_number == signal.SIGINT and time.monotonic() - self._received_at > IMPATIENCE_SECONDS
        if (impatient and not self._overdue) or (self._overdue and not self._met.is_set()):
            raise KeyboardInterrupt

    @contextlib.contextmanager
    def interruptible(self) -> Iterator[None]:
        try:
            yield
        finally:
            self._met.set()

    def enforce(self, wakeups: socket.socket, numbers: list[int], when_overdue: Callable[[], object]) -> None:
        """In a thread, since Python runs no handler while the main one waits for another process."""
        while (received := wakeups.recv(1)) and received[0] not in numbers:
            pass
        while received and not self._met.wait(GRACE_SECONDS):
            when_overdue()
            self._overdue = True
            if hasattr(signal, "pthread_kill"):  # which also ends a sleep
                signal.pthread_kill(threading.main_thread().ident or 0, received[0])
            else:
                signal.raise_signal(received[0])


@contextlib.contextmanager
def stop_requests(when_overdue: Callable[[], object]) -> Iterator[StopRequest]:
    """`when_overdue` is called from another thread, before the main one is interrupted."""
    request = StopRequest()
    if threading.current_thread() is not threading.main_thread():
        yield request
        return
    # A dropped connection, and a scheduler's warning. One that is ignored, as under nohup, or handled, stays so.
    others = [getattr(signal, name) for name in ("SIGHUP", "SIGUSR1") if hasattr(signal, name)]
    numbers = [signal.SIGINT, signal.SIGTERM, *(each for each in others if signal.getsignal(each) == signal.SIG_DFL)]
    wakeups, sender = socket.socketpair()
    sender.setblocking(False)
    watcher = threading.Thread(target=request.enforce, args=(wakeups, numbers, when_overdue), daemon=True)
    with contextlib.ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, request.receive) or signal.SIG_DFL)
        watcher.start()
        for undo in (wakeups.close, watcher.join, sender.close, lambda: sender.shutdown(socket.SHUT_WR)):
            stack.callback(undo)
        stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(sender.fileno()))
        _senders.append(sender)
        stack.callback(_senders.pop)
        stack.callback(request._met.set)
        yield request


_senders: list[socket.socket] = []
if hasattr(os, "register_at_fork"):  # or a signal to a process that the user's code has forked would stop the run
    os.register_at_fork(after_in_child=lambda: _senders and signal.set_wakeup_fd(-1))
