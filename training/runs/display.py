"""Telling the person who is watching how a run is going."""

import collections
import contextlib
import datetime
import sys
import time
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from schotten_env.errors import printable
from schotten_env.notices import unfailing

LINE_SECONDS = 30
REMEMBERED_UPDATES = 50


class Display:
    """A bar on a terminal, and a plain line now and then in a log. All on standard error."""

    def __init__(self, opponent: str, quiet: bool) -> None:
        self.console = Console(file=unfailing(sys.stderr), quiet=quiet, markup=False, highlight=False, emoji=False)
        self.opponent = printable(opponent) if len(opponent) <= 16 else "opponent"
        self.bar = Progress(
            BarColumn(bar_width=None),
            TaskProgressColumn(),
            TextColumn("{task.description}", markup=False),
            console=self.console,
            auto_refresh=False,  # its thread would take time from training
            disable=quiet or not self.console.is_interactive,
            redirect_stdout=False,
            transient=True,
            expand=True,
        )
        self.task = self.bar.add_task("starting", total=1.0)
        self.recent: collections.deque[tuple[float, int, float]] = collections.deque(maxlen=REMEMBERED_UPDATES)
        self.shown_at = -float("inf")
        self.shown_score: float | None = None

    @contextlib.contextmanager
    def showing(self) -> Iterator[None]:
        with contextlib.nullcontext() if self.bar.disable else self.bar:
            yield

    def say(self, text: str) -> None:
        self.console.print(printable(text), soft_wrap=True)

    def update(self, progress: float, step: int, seconds: float, score: float | None) -> None:
        """Speed and time left come from recent updates, and so leave out the first, which may have had to compile."""
        self.recent.append((progress, step, seconds))
        progress_then, step_then, seconds_then = self.recent[0]
        if progress <= progress_then or seconds <= seconds_then:
            return
        took = seconds - seconds_then
        left = datetime.timedelta(seconds=round(min((1 - progress) * took / (progress - progress_then), 1e9)))
        against = "" if score is None else f"  {score:.1%} vs {self.opponent}"
        text = f"{_short(step)} steps  {_short((step - step_then) / took)}/s  {left} left{against}"
        due = time.monotonic() - self.shown_at >= (LINE_SECONDS if self.bar.disable else 0.2)
        if due or score != self.shown_score or progress >= 1:
            self.shown_at, self.shown_score = time.monotonic(), score
            if self.bar.disable:
                self.say(f"{progress:4.0%}  {text}")
            else:
                self.bar.update(self.task, completed=progress, description=text, refresh=True)


def _short(number: float) -> str:
    return f"{number / 1e6:.2f}M" if number >= 1e6 else f"{number / 1e3:.1f}k"
