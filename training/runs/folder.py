"""A run's folder: choosing it, holding it against other runs, and its config and metrics."""

import contextlib
import itertools
import json
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from schotten_env.errors import SchottenError
from schotten_env.files import saving, write_error
from training.runs.stopping import how_to_resume

CONFIG = "config.yaml"
METRICS = "metrics.jsonl"
CURVES = "curves.png"
LOCK = ".lock"


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message."""
    try:
        yield
    except OSError as error:
        raise write_error(path, error) from None


def unused_folder(name: str) -> Path:
    """The first of runs/NAME, runs/NAME-2, ... that does not exist."""
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(path for path in map(Path("runs").joinpath, names) if not os.path.lexists(path))


def refuse_used(folder: Path) -> None:
    """Raise unless a new run can go into `folder` without replacing anything."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise SchottenError(f"{folder} is a file, and a run needs a folder. Choose another --out.")
    with writing(folder):
        taken = [path.name for name in (METRICS, "*.safetensors", CONFIG, CURVES) for path in folder.glob(name)]
    if taken:
        raise SchottenError(f"{folder} already holds a run ({taken[0]}). Choose another --out. {how_to_resume(folder)}")


@contextlib.contextmanager
def held(folder: Path) -> Iterator[None]:
    """Make the folder, and keep other runs out of it. The system lifts the lock if this process is killed.

    Folders made here are removed again if nothing comes to be written in them.
    """
    made = [path for path in (folder, *folder.parents) if not os.path.lexists(path)]
    with contextlib.ExitStack() as stack:
        stack.callback(_remove_if_empty, made)
        with writing(folder), contextlib.suppress(NotImplementedError):  # some network file systems have no locks
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(filelock.FileLock(folder / LOCK, timeout=0))
            except filelock.Timeout:
                raise SchottenError(f"{folder} is in use by a run that is still going. Stop that one first.") from None
            stack.callback(_remove_lock, folder)
        yield


def _remove_lock(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Windows refuses here, and removes it on release
        (folder / LOCK).unlink()


def _remove_if_empty(folders: list[Path]) -> None:
    with contextlib.suppress(OSError):
        for folder in folders:
            folder.rmdir()


def append_metrics(folder: Path, row: dict[str, float]) -> None:
    """JSON has no NaN, so a figure that is undefined is written as null."""
    line = json.dumps({name: value if math.isfinite(value) else None for name, value in row.items()})
    with writing(folder / METRICS), (folder / METRICS).open("ab") as file:
        file.write(f"{line}\n".encode())


def read_metrics(folder: Path) -> Iterator[dict[str, Any]]:
    """The rows of a run's metrics, without any that a kill or a full disk has cut short."""
    if (folder / METRICS).is_file():
        with (folder / METRICS).open("rb") as file:
            for line in file:
                with contextlib.suppress(ValueError, RecursionError):
                    row = json.loads(line)
                    if isinstance(row, dict) and isinstance(row.get("step"), int):
                        yield row


def trim_metrics(folder: Path, step: int) -> None:
    """Forget the updates after `step`, which a resumed run makes again."""
    with saving(folder / METRICS) as file:
        file.writelines(f"{json.dumps(row)}\n".encode() for row in read_metrics(folder) if row["step"] <= step)
