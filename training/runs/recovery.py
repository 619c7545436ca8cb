"""Finding a valid save to resume from: `latest` or, if that is damaged or lost, `previous`."""

import dataclasses
from pathlib import Path
from typing import Any

import pydantic

from schotten_env.errors import SchottenError
from training.checkpoint import LATEST, PREVIOUS, CheckpointInfo, Tensors, read_checkpoint


class UnrecordedUpdate(pydantic.BaseModel):
    """An update whose evaluation was cut short. The resumed run evaluates it, and then logs it."""

    from_step: int
    row: dict[str, Any]


class RunProgress(pydantic.BaseModel):
    """How far a run has come, apart from what the learner knows."""

    elapsed_seconds: pydantic.FiniteFloat = 0.0
    score: pydantic.FiniteFloat | None = None
    best_score: pydantic.FiniteFloat | None = None  # of `best`, unless that is chosen by NashConv
    best_nash_conv: pydantic.FiniteFloat | None = None
    measure_changed: bool = False  # since the last evaluation
    time_limited: bool = False  # `max_seconds` has driven the schedules, or ended the run
    unrecorded: UnrecordedUpdate | None = None

    def note_evaluation(self, score: float, nash_conv: float | None) -> bool:
        """Returns whether it is the best so far: by NashConv where there is one. Of two equals the later counts."""
        self.score, self.measure_changed = score, False
        if nash_conv is None:
            self.best_score = max(score, self.best_score or 0.0)
            return score == self.best_score
        self.best_nash_conv = nash_conv if self.best_nash_conv is None else min(nash_conv, self.best_nash_conv)
        return nash_conv == self.best_nash_conv


class RunDescription(pydantic.BaseModel):
    """The `run` of a save's description."""

    standing: RunProgress
    settings: dict[str, Any]  # those that the saved games depend on
    measure: Any = None  # what the scores depend on
    fingerprints: dict[str, str] = {}  # of the files and the software that the run uses


@dataclasses.dataclass(frozen=True)
class Save:
    path: Path
    info: CheckpointInfo
    run: RunDescription
    tensors: Tensors
    latest_fault: str | None = None  # why this is not `latest`


def find_save(folder: Path) -> Save | None:
    """None if the folder has neither file. If neither will do, the error is about the first that is there."""
    latest, previous = folder / LATEST, folder / PREVIOUS
    try:
        return _read_save(latest)
    except SchottenError as fault:
        try:
            return _read_save(previous, latest_fault=str(fault))
        except SchottenError as second_fault:
            if latest.exists() or previous.exists():
                raise fault if latest.exists() else second_fault from None
    return None


def _read_save(path: Path, latest_fault: str | None = None) -> Save:
    info, tensors, intact = read_checkpoint(path)
    if intact is False:
        raise SchottenError(f"{path} is damaged: it does not fit its checksum.")
    try:
        return Save(path, info, RunDescription.model_validate(info.run), tensors, latest_fault)
    except pydantic.ValidationError:
        raise SchottenError(
            f"{path} holds weights but no run to resume. Start a new run with it as init_from."
        ) from None
