"""Finished runs, sorted into groups that differ only in their seed."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from schotten_env.errors import SchottenError, shown, warn
from training.checkpoint import LATEST, read_checkpoint
from training.config.loading import changed_settings, load_stored_config
from training.config.schema import Config
from training.runs.folder import CONFIG


class Run(NamedTuple):
    folder: Path
    config: Config
    steps: int


def find_runs(paths: Iterable[Any]) -> list[Run]:
    """Each path is a run's folder, or a folder with runs below it. A run that is named twice counts once."""
    folders: dict[Path, Path] = {}
    for given in paths:
        if not isinstance(given, str | os.PathLike):
            raise SchottenError(f"A run is the path of its folder, not {shown(given)}.")
        path = Path(os.path.expanduser(given))
        if path.is_file() and path.suffix != ".safetensors":  # as a plot among `runs/*` is
            continue
        if not (found := [path] if (path / LATEST).is_file() else sorted(each.parent for each in path.rglob(LATEST))):
            raise SchottenError(f"There is no saved run in {path}. Name a run's folder, or one that holds several.")
        folders |= {folder.resolve(): folder for folder in found}
    if not folders:
        raise SchottenError("Name the folders of the runs to compare.")
    return [_read_run(folder) for folder in folders.values()]


def grouped(runs: Iterable[Run]) -> list[list[Run]]:
    groups: list[list[Run]] = []
    for run in runs:
        alike = (group for group in groups if changed_settings(group[0].config, run.config).keys() <= {"seed"})
        if (group := next(alike, None)) is None:
            groups.append([run])
        elif twins := [other for other in group if other.config.seed == run.config.seed]:
            kept, spare = sorted([twins[0], run], key=lambda twin: -twin.steps)
            group[group.index(twins[0])] = kept
            warn(f"{spare.folder} is left out: it has the config and the seed of {kept.folder}, and no more steps.")
        else:
            group.append(run)
    return groups


def distinguishing_settings(groups: list[list[Run]]) -> list[dict[str, Any]]:
    """For each group, its values of the keys in which any two groups differ."""
    first = groups[0][0].config
    changes = [changed_settings(first, group[0].config) for group in groups]
    usual = {key: old for change in changes for key, (old, _) in change.items() if key != "seed"}
    return [{key: change[key][1] if key in change else old for key, old in usual.items()} for change in changes]


def _read_run(folder: Path) -> Run:
    info = read_checkpoint(folder / LATEST).info
    config = load_stored_config(info.config or folder / CONFIG)
    standing = (info.run or {}).get("standing", {})
    elapsed = standing.get("elapsed_seconds", 0)
    if standing.get("time_limited"):
        warn(f"{folder} followed the clock, under max_seconds, so its result depends on its machine's speed.")
    if info.steps < config.total_steps and not (config.max_seconds and elapsed >= config.max_seconds):
        warn(f"{folder} has not finished: it is at step {info.steps:,} of {config.total_steps:,}.")
    return Run(folder, config, info.steps)
