"""Metrics as TensorBoard events, written with its own record format and none of its slow or threaded writers."""

import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from training.runs.folder import writing


class EventFile:
    def __init__(self, folder: Path, first_step: int) -> None:
        self.path = folder / f"events.out.tfevents.{time.time():.6f}.schotten"
        self._append(Event(file_version="brain.Event:2"))
        # This makes TensorBoard drop what an earlier, killed part of the run logged from here on.
        self._append(Event(step=first_step, session_log=SessionLog(status=SessionLog.START)))

    def add(self, row: dict[str, float]) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in row.items() if name != "step"]
        self._append(Event(step=int(row["step"]), summary=Summary(value=values)))

    def _append(self, event: Event) -> None:
        event.wall_time = time.time()
        with writing(self.path), self.path.open("ab") as file:
            RecordWriter(file).write(event.SerializeToString())
