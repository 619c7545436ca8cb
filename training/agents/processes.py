"""A program that answers each line with a line. Neither it nor its children outlive this process."""

import contextlib
import contextvars
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from typing import IO

MAX_LINE = 4096  # bytes: a longer one counts as several
_KEPT_STDERR = 1500  # bytes
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0  # to end by itself, once its input has

# It leads the program's process group, and kills that when its own input ends: so even after we have been killed.
_GUARD = ("/bin/sh", "-c", "read _; kill -KILL 0")

_started: contextvars.ContextVar[contextlib.ExitStack] = contextvars.ContextVar("started")


@contextlib.contextmanager
def ending_processes() -> Iterator[None]:
    """End every `LineProcess` that starts within the block, when the block ends."""
    with contextlib.ExitStack() as stack:
        stack.callback(_started.reset, _started.set(stack))
        yield


class LineProcess:
    """A thread serves each pipe, so that no wait for the program is without a limit."""

    def __init__(self, command: Sequence[str]) -> None:
        self._owner, self._stderr = os.getpid(), b""
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        with contextlib.ExitStack() as stack:
            self._group = None
            if os.name == "posix":
                self._group = stack.enter_context(subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)).pid
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=self._group)
            self._guard = stack.pop_all()
        self._listener = threading.Thread(target=self._listen, args=[self._process.stderr], daemon=True)
        self._listener.start()
        threading.Thread(target=self._write, args=[self._process.stdin], daemon=True).start()
        threading.Thread(target=self._read, args=[self._process.stdout], daemon=True).start()
        if block := _started.get(None):
            block.callback(self.end)

    @property
    def is_ours(self) -> bool:
        """True in the process that started it, until it is ended. False in a fork."""
        return self._owner == os.getpid()

    @property
    def has_spoken_unasked(self) -> bool:
        return not self._lines.empty()

    @property
    def stderr(self) -> str:
        """The last of what the program has written to its stderr."""
        return self._stderr.decode(errors="replace").strip()

    def send(self, line: str) -> None:
        self._requests.put(f"{line}\n".encode())

    def receive(self, seconds: float) -> str:
        """The next line. Raises `TimeoutError`, or `EOFError` once there can be none."""
        deadline, line = time.monotonic() + seconds, None
        while line is None:
            has_ended = self._process.poll() is not None  # though a child of its own may hold the pipe open
            try:
                line = self._lines.get(timeout=_POLL_SECONDS if has_ended else min(_POLL_SECONDS, seconds))
            except queue.Empty:
                if has_ended:
                    raise EOFError from None
                if (seconds := deadline - time.monotonic()) <= 0:
                    raise TimeoutError from None
        if not line:
            raise EOFError
        return line.decode("utf-8-sig", errors="replace").strip()

    def is_crashing(self, seconds: float) -> bool:
        """Whether the program exits with an error within that time, as it does after printing a traceback."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return bool(self._process.returncode)

    def end(self, patience: float = _GRACE_SECONDS) -> int | None:
        """End the program. Returns its exit status, if it exited by itself within `patience` seconds."""
        if not self.is_ours:
            return None
        self._owner = 0
        self._requests.put(b"")
        try:
            return self._process.wait(patience)
        except subprocess.TimeoutExpired:
            return None
        finally:
            if self._group:
                with contextlib.suppress(ProcessLookupError, PermissionError):  # on macOS, if none of them is alive
                    os.killpg(self._group, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
            self._guard.close()
            self._listener.join(_GRACE_SECONDS)

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # the reader will see that it has gone
            for request in iter(self._requests.get, b""):
                pipe.write(request)
                pipe.flush()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while line := pipe.readline(MAX_LINE):
                if self._lines.qsize() < 2:  # more are noise too, and could be endless
                    self._lines.put(line)
        self._lines.put(b"")

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                self._stderr = (self._stderr + chunk)[-_KEPT_STDERR:]
