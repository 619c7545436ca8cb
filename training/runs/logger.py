"""All that a run writes in its folder."""

import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from schotten_env.atomic import saving, writing
from schotten_env.errors import SchottenError, warn
from training.checkpoint import BEST, LATEST, PREVIOUS, Snapshot, Tensors, numbered_name, run_checkpoints, take_snapshot
from training.config.loading import config_text
from training.config.schema import Config
from training.networks.policy import Policy
from training.runs.folder import CONFIG, CURVES, METRICS, HeldFolder, set_aside
from training.runs.metrics import Row, metrics_line, read_history

REDRAW_SECONDS = 300  # drawing takes about a second, in which every rank waits


class Logger:
    """Only rank 0 has one. If the folder is lost, it goes on in a new one."""

    def __init__(self, held: HeldFolder, config: Config, step: int, saved: bytes | None) -> None:
        """Go on from the save `saved`, and forget what a killed run logged beyond `step`."""
        self.config, self._held, self._saved = config, held, saved
        self._best: bytes | None = None
        self._unsaved: Snapshot | None = None
        self._events = f"events.out.tfevents.{time.time():.6f}.schotten"
        self._drawn_at = time.monotonic()
        self._rows = _history_up_to(held.absolute, step) if held.is_ours() else []
        self._begin()
        self._add_event(step=step + 1, session_log=SessionLog(status=SessionLog.START))  # TensorBoard forgets them too

    def log(self, row: Row) -> None:
        self._write(METRICS, metrics_line(row), append=True)
        self._rows.append(row)
        values = [Summary.Value(tag=name, simple_value=value) for name, value in row.items() if name != "step"]
        self._add_event(step=int(row["step"]), summary=Summary(value=values))

    def save_best(self, policy: Policy, step: int) -> None:
        self._best = self._snapshot(policy, step).to_bytes()
        self._write(BEST, self._best)

    def save_numbered(self, policy: Policy, step: int) -> None:
        if keep := self.config.checkpoints.keep:
            self._write(numbered_name(step), self._snapshot(policy, step).to_bytes())
            for path in run_checkpoints(self._held.absolute)[:-keep]:
                self._try(path.unlink)

    def keep(self, policy: Policy, step: int, run: dict[str, Any], state: Tensors) -> None:
        """Take a snapshot of the run, for `save_latest` to write even if later work fails."""
        self._unsaved = self._snapshot(policy, step, run, state)

    def save_latest(self) -> None:
        """Write what was last kept. `previous` comes from memory, so damage to `latest` never spreads to it."""
        if self._unsaved is not None:
            latest = self._unsaved.to_bytes()
            self._write(PREVIOUS, self._saved or latest)
            self._write(LATEST, latest)
            self._saved, self._unsaved = latest, None

    def draw(self, now: bool) -> None:
        if now or time.monotonic() - self._drawn_at >= REDRAW_SECONDS:
            from training.runs.plots import curves_png

            self._try(lambda: self._write(CURVES, curves_png(self._rows, self.config.evaluation.opponent)))
            self._drawn_at = time.monotonic()

    def _snapshot(self, policy: Policy, step: int, *run: Any) -> Snapshot:
        return take_snapshot(policy, self.config.played(), step, self.config, *run)

    def _begin(self) -> None:
        self._write(CONFIG, config_text(self.config).encode())
        self._write(METRICS, b"".join(map(metrics_line, self._rows)))
        self._add_event(file_version="brain.Event:2")

    def _add_event(self, **fields: Any) -> None:
        """`SummaryWriter` would write from a thread, which meets a full disk with a traceback."""
        record = io.BytesIO()
        RecordWriter(record).write(Event(wall_time=time.time(), **fields).SerializeToString())
        self._write(self._events, record.getvalue(), append=True)

    def _write(self, name: str, data: bytes, append: bool = False) -> None:
        if not self._held.is_ours():
            self._held.renew()
            self._begin()
            for lost, contents in ((BEST, self._best), (LATEST, self._saved)):
                if contents:
                    self._write(lost, contents)
        path = self._held.absolute / name
        with writing(path), path.open("ab") if append else saving(path) as file:
            file.write(data)

    def _try(self, chore: Callable[[], object]) -> None:
        """Do a chore whose failure should only warn, and not end the run."""
        try:
            chore()
        except (OSError, SchottenError) as error:
            warn(f"The run goes on in spite of this: {error}")


def _history_up_to(folder: Path, step: int) -> list[Row]:
    rows, whole = read_history(folder)
    kept = [row for row in rows if row["step"] <= step]
    if (folder / METRICS).exists() and not (whole and step in (0, *(row["step"] for row in kept))):
        copy = set_aside(folder / METRICS)
        warn(f"{folder / METRICS} is damaged or cut short. Its readable rows stay, and all of it is kept as {copy}.")
    return kept
