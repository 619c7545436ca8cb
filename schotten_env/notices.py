"""Progress and notices. No work depends on anyone reading them."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any, TextIO, cast

from schotten_env.errors import printable


def notify(text: str) -> None:
    """A line on standard error."""
    print(printable(text), file=unfailing(sys.stderr), flush=True)


def unfailing(stream: TextIO) -> TextIO:
    """The stream, except that a closed pipe, a lost terminal or a full log only loses the text."""
    return cast(TextIO, _Unfailing(stream))


class _Unfailing:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with self._forgiving():
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with self._forgiving():
            self._stream.flush()

    def isatty(self) -> bool:
        with self._forgiving():
            return self._stream.isatty()
        return False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, AttributeError):  # the stream is closed, or is None
            pass
        except OSError:  # Python would try the unwritten text again on exit, and then report failure
            with contextlib.suppress(OSError, AttributeError), open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())
