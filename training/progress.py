"""How far a long job has come: a bar on a terminal, and a plain line now and then in a log. All on standard error."""

import collections
import contextlib
import datetime
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from schotten_env.errors import printable
from schotten_env.notices import notify

SILENT_SECONDS = 2.0  # from the first report: a job that is shorter shows nothing
BAR_SECONDS, LINE_SECONDS = 0.2, 15.0
REMEMBERED_REPORTS = 50  # the time left comes from these, and so never from the start, which may have had to compile

Report = Callable[[float, str], None]


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would end the program."""
        self.quiet = True


@contextlib.contextmanager
def progress_bar(shown: bool) -> Iterator[Report]:
    """Gives a function to call with the share that is done, and a few words on it."""
    console = _Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = BarColumn(bar_width=None), TextColumn("{task.description}", markup=False)
    # No refreshing thread: its CPU time would be taken from training, or charged to the agents.
    bar = Progress(*columns, console=console, auto_refresh=False, redirect_stdout=False, transient=True, expand=True)
    task, recent = bar.add_task("", total=1), collections.deque[tuple[float, float]](maxlen=REMEMBERED_REPORTS)
    due = 0.0

    def report(share: float, words: str) -> None:
        nonlocal due
        recent.append((share, now := time.monotonic()))
        due = due or now + SILENT_SECONDS
        share_then, then = recent[0]
        if not shown or now < due or share <= share_then:
            return
        left = datetime.timedelta(seconds=round(min((1 - share) * (now - then) / (share - share_then), 1e9)))
        text = f"{share:4.0%}  {left} left  {printable(words)}"
        due = now + (BAR_SECONDS if console.is_interactive else LINE_SECONDS)
        if console.is_interactive:
            with contextlib.suppress(OSError):  # the terminal has gone
                bar.start()
                console.show_cursor()  # a kill would leave it hidden
                bar.update(task, completed=share, description=text, refresh=True)
        else:
            notify(text)

    try:
        yield report
    finally:
        if bar.live.is_started:
            with contextlib.suppress(OSError):
                bar.stop()
