"""Telling the user how far a long evaluation has come."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from schotten_env.notices import notify, unfailing

SILENT_SECONDS = 2.0
LOG_EVERY_SECONDS = 10.0


@contextlib.contextmanager
def progress_bar(games: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each number of games finished. Short evaluations show nothing."""
    if not shown:
        yield lambda finished: None
    elif unfailing(sys.stderr).isatty():
        with _terminal_bar(games) as advance:
            yield advance
    else:
        yield _LogLines(games).advance


@contextlib.contextmanager
def _terminal_bar(games: int) -> Iterator[Callable[[int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Games", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), "left")
    # No refreshing thread: its CPU time would be charged to the agents.
    bar = Progress(
        *columns,
        console=Console(file=unfailing(sys.stderr)),
        transient=True,
        auto_refresh=False,
        speed_estimate_period=600,
    )
    task, started = bar.add_task("", total=games), time.monotonic()

    def advance(finished: int) -> None:
        bar.advance(task, finished)
        if time.monotonic() - started >= SILENT_SECONDS:
            bar.start()
            bar.refresh()

    try:
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


class _LogLines:
    """A line now and then, for a file or a notebook."""

    def __init__(self, games: int) -> None:
        self.games, self.finished = games, 0
        self.started = self.last_line = time.monotonic()

    def advance(self, finished: int) -> None:
        self.finished += finished
        now = time.monotonic()
        if now - self.last_line >= LOG_EVERY_SECONDS:
            self.last_line = now
            left = (now - self.started) * (self.games / self.finished - 1)
            notify(f"{self.finished:,} of {self.games:,} games, about {left:,.0f} s left")
