"""All that a run reports: `Logger` writes its folder, and `Display` tells the person who is watching."""

import collections
import contextlib
import datetime
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from schotten_env.errors import printable
from schotten_env.files import saving
from training.checkpoint import BEST, LATEST, Tensors, numbered_name, run_checkpoints, save_policy
from training.config.loading import config_text
from training.config.schema import Config
from training.runs.folder import CONFIG, append_metrics, trim_metrics, writing
from training.runs.resuming import RunProgress, run_description

REDRAW_SECONDS = 300  # drawing takes about a second, in which every rank waits
LINE_SECONDS = 30
REMEMBERED_UPDATES = 50


class Logger:
    """Only rank 0 has one."""

    def __init__(self, folder: Path, config: Config, step: int) -> None:
        """Begin after `step`, and forget what a killed run logged beyond it."""
        self.folder, self.config = folder, config
        with saving(folder / CONFIG) as file:
            file.write(config_text(config).encode())
        trim_metrics(folder, step)
        self.events = folder / f"events.out.tfevents.{time.time():.6f}.schotten"
        self._add_event(file_version="brain.Event:2")
        self._add_event(step=step + 1, session_log=SessionLog(status=SessionLog.START))  # TensorBoard forgets them too
        self.drawn_at = time.monotonic()

    def log(self, row: dict[str, float]) -> None:
        append_metrics(self.folder, row)
        values = [Summary.Value(tag=name, simple_value=value) for name, value in row.items() if name != "step"]
        self._add_event(step=int(row["step"]), summary=Summary(value=values))

    def save_best(self, policy: torch.nn.Module, step: int) -> None:
        save_policy(self.folder / BEST, policy, self.config.network, self.config.rules.value(), step)

    def save_numbered(self, policy: torch.nn.Module, step: int) -> None:
        keep = self.config.checkpoints.keep
        if keep:
            save_policy(self.folder / numbered_name(step), policy, self.config.network, self.config.rules.value(), step)
            for path in run_checkpoints(self.folder)[:-keep]:
                with writing(path):
                    path.unlink()

    def save_latest(self, policy: torch.nn.Module, step: int, run_progress: RunProgress, state: Tensors) -> None:
        network, rules, run = self.config.network, self.config.rules.value(), run_description(self.config, run_progress)
        save_policy(self.folder / LATEST, policy, network, rules, step, run=run, run_tensors=state)

    def draw(self, now: bool) -> None:
        if now or time.monotonic() - self.drawn_at >= REDRAW_SECONDS:
            from training.runs.plots import draw_curves

            draw_curves(self.folder, self.config.evaluation.opponent)
            self.drawn_at = time.monotonic()

    def _add_event(self, **fields: Any) -> None:
        """`SummaryWriter` would write from a thread, which meets a full disk with a traceback."""
        with writing(self.events), self.events.open("ab") as file:
            RecordWriter(file).write(Event(wall_time=time.time(), **fields).SerializeToString())


class Display:
    """A bar on a terminal, and a plain line now and then in a log. All on standard error."""

    def __init__(self, opponent: str, quiet: bool) -> None:
        self.console = Console(stderr=True, quiet=quiet, markup=False, highlight=False, emoji=False)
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
        with contextlib.suppress(OSError):  # a closed terminal or a full log must not end the run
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
