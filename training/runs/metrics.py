"""A run's metrics.jsonl: a JSON object for each update, in the order of their steps."""

import json
import math
from pathlib import Path
from typing import Any, NamedTuple

from training.runs.folder import METRICS

Row = dict[str, Any]

MEASURE_CHANGED = "measure_changed"  # marks the first evaluation against another opponent, or under other rules


class History(NamedTuple):
    rows: list[Row]
    whole: bool  # no line had to be left out, but for a last one that a kill or a full disk has cut short


def metrics_line(row: Row) -> bytes:
    """JSON has no NaN, so a metric that is undefined is written as null."""
    undefined = {name: None for name, value in row.items() if isinstance(value, float) and not math.isfinite(value)}
    return f"{json.dumps(row | undefined)}\n".encode()


def read_history(folder: Path) -> History:
    lines = (folder / METRICS).read_bytes().splitlines(keepends=True) if (folder / METRICS).is_file() else []
    parsed = [(line, _parse(line)) for line in lines if line.strip()]
    rows = [row for _, row in parsed if row]
    steps = [row["step"] for row in rows]
    return History(rows, all(row or not line.endswith(b"\n") for line, row in parsed) and steps == sorted(set(steps)))


def curve(rows: list[Row], *names: str) -> list[tuple[float, ...]]:
    """The step and these metrics, from each row that has them all."""
    points = (tuple(row.get(name) for name in ("step", *names)) for row in rows)
    return [point for point in points if all(isinstance(value, int | float) for value in point)]  # type: ignore[misc]


def since_measure_changed(rows: list[Row]) -> list[Row]:
    """The rows whose evaluations can be compared with the last one."""
    return rows[max((index for index, row in enumerate(rows) if MEASURE_CHANGED in row), default=0) :]


def _parse(line: bytes) -> Row | None:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) and isinstance(row.get("step"), int) else None
