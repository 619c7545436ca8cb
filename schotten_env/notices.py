"""Progress and notices. No work depends on anyone reading them, or waits until they do."""

import atexit
import collections
import contextlib
import io
import os
import stat
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any, TextIO, cast

from schotten_env.errors import printable

FLUSH_SECONDS = 0.1  # for a reader that has kept up so far, so that the text stays in order with other output
EXIT_SECONDS = 1.0
MAX_BACKLOG = 1 << 20  # bytes. Beyond it the oldest text is dropped.
LAST_BYTES = 1 << 14  # room for an error and its traceback


def notify(text: str) -> None:
    """A line on standard error."""
    stream = unfailing(sys.stderr)
    stream.write(f"{printable(text)}\n")
    stream.flush()


def unfailing(stream: TextIO) -> TextIO:
    """The stream, except that a full or closed pipe, a stopped or lost terminal or a full log only loses the text."""
    return stream if isinstance(stream, _Unfailing) else cast(TextIO, _Unfailing(stream))


@atexit.register
def deliver(seconds: float = EXIT_SECONDS) -> None:
    """Give readers this long to take what is left. One that is still far behind after a moment gets only the end."""
    started = time.monotonic()
    for outlet in list(_outlets.values()):
        outlet.wait(started + min(seconds, EXIT_SECONDS) / 2 - time.monotonic())
        outlet.put(b"", LAST_BYTES)
        outlet.wait(started + seconds - time.monotonic())


class _Outlet:
    """Writes to a pipe or a terminal from a thread. Making it non-blocking would do so for all who share it.

    It writes beneath the stream's buffer, whose lock Python needs in order to exit.
    """

    def __init__(self, raw: Any) -> None:
        self._raw, self._changed = raw, threading.Condition()
        self._waiting: collections.deque[bytes] = collections.deque()
        self._bytes, self._has_thread, self._is_writing, self.is_behind = 0, False, False, False

    def put(self, data: bytes, limit: int) -> None:
        with self._changed:
            self._waiting.extend([data] if data else [])
            self._bytes += len(data)
            while self._bytes > limit and len(self._waiting) > 1:
                self._bytes -= len(self._waiting.popleft())
            self._changed.notify_all()
            if data and not self._has_thread:
                threading.Thread(target=self._run, daemon=True).start()
                self._has_thread = True

    def wait(self, seconds: float) -> None:
        with self._changed:
            self.is_behind = not self._changed.wait_for(lambda: not (self._waiting or self._is_writing), seconds)

    def _run(self) -> None:
        while data := self._take():
            with contextlib.suppress(OSError, ValueError):  # the reader has gone, or the stream is closed
                while data := data[self._raw.write(data) or 0 :]:
                    time.sleep(0.01)  # another program has made it non-blocking

    def _take(self) -> bytes:
        """Nothing after a quiet moment, which ends the thread."""
        with self._changed:
            self._is_writing = False
            self.is_behind &= bool(self._waiting)
            self._changed.notify_all()
            self._has_thread = bool(self._changed.wait_for(lambda: self._waiting, FLUSH_SECONDS))
            data = bytearray()
            while self._waiting and len(data) < io.DEFAULT_BUFFER_SIZE:
                data += self._waiting.popleft()
            self._bytes, self._is_writing = self._bytes - len(data), bool(data)
            return bytes(data)


_outlets: dict[object, _Outlet] = {}
if hasattr(os, "register_at_fork"):  # a child has none of the threads
    os.register_at_fork(after_in_child=_outlets.clear)


class _Unfailing:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._has_reader = stream, False
        with contextlib.suppress(OSError, ValueError):  # a file, a notebook or a test's buffer takes text at once
            is_plain = isinstance(stream, io.TextIOWrapper)
            self._has_reader = is_plain and not stat.S_ISREG(os.fstat(stream.fileno()).st_mode)

    def write(self, text: str) -> int:
        lines = text.replace("\n", os.linesep)
        with self._forgiving():
            if self._has_reader:
                self._outlet().put(lines.encode(self._stream.encoding, "backslashreplace"), MAX_BACKLOG)
            else:
                self._stream.write(text)
        return len(text)

    def writelines(self, lines: list[str]) -> None:
        self.write("".join(lines))

    def flush(self) -> None:
        with self._forgiving():
            if not self._has_reader:
                self._stream.flush()
            elif not (outlet := self._outlet()).is_behind:
                outlet.wait(FLUSH_SECONDS)

    def isatty(self) -> bool:
        with self._forgiving():
            return self._stream.isatty()
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def _outlet(self) -> _Outlet:
        raw = getattr(self._stream.buffer, "raw", self._stream.buffer)
        return _outlets.get(raw) or _outlets.setdefault(raw, _Outlet(raw))

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, AttributeError, RuntimeError):  # it is closed or None, or it is too late for a thread
            pass
        except OSError:  # Python would try the unwritten text again on exit, and then report failure
            with contextlib.suppress(OSError, AttributeError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
