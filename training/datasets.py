"""Game records as arrays, with a row for each decision: `write_dataset`."""

import contextlib
import hashlib
import itertools
import json
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from schotten_env.atomic import saving
from schotten_env.core.notation import parse_move
from schotten_env.core.observations import observe_states
from schotten_env.core.states import copy_of, results_of, take_states
from schotten_env.core.stepping import step_states
from schotten_env.engine.actions import NO_ACTION, PASS
from schotten_env.engine.state import FORFEIT, OVER, STATE, STRATEGIST_CHOICE, TRAITOR_CHOICE, States
from schotten_env.errors import SchottenError, one_of
from schotten_env.features.view import feature_view, view_steps
from schotten_env.files import PathLike
from schotten_env.observations import ARRAY_VIEWS
from schotten_env.records import Record, RecordFile, record_line
from schotten_env.type_aliases import Flags, Integers
from training.progress import Report, progress_bar

VERSION = 1  # in the zip file's comment, so that every array has a row for each decision

_GAMES_AT_ONCE, _ROWS_AT_ONCE = 256, 1024
_READING_SHARE = 0.4  # of the time, roughly


class _Games(NamedTuple):
    """Some finished games."""

    numbers: Integers
    starts: States
    actions: NDArray[np.int16]  # [games, moves], padded with `NO_ACTION`
    chosen: Flags  # [games, moves]: false for a replaced move, and for the padding


class _Decisions(NamedTuple):
    """Game after game, each in the order of play."""

    states: States
    actions: Integers
    results: NDArray[np.int8]
    games: Integers


def write_dataset(
    records: PathLike | Iterable[PathLike], out: PathLike, view: str = "cards", *, progress: bool = True
) -> dict[str, int]:
    """Write recorded games as NumPy arrays, with a row for each decision.

    The arrays are `observation` `[rows, size]` and `action_mask` `[rows, actions]`, and `action`, `player`, `result`
    and `game`, each `[rows]`. A move that replaced an illegal answer has no row.

    Args:
        records: A file of records, or several.
        out: The .npz file to write.
        view: "cards" or "features": the form of the observations and the numbering of the actions.
        progress: Whether long work shows progress on stderr.

    Returns:
        How many `games` and `rows` were written, and how many games were left out as `unfinished` or `repeated`.
    """
    view = one_of("'view'", view, ARRAY_VIEWS)
    paths = [records] if isinstance(records, str | os.PathLike) else list(records)
    if Path(out).suffix != ".npz":
        raise SchottenError(f"{out} might replace a file of another kind. End the dataset's name with .npz.")
    with progress_bar(progress) as report, saving(out) as file:
        groups, read, distinct = _read(paths, report)
        if not (games := sum(len(group.numbers) for group in groups)):
            raise SchottenError("A dataset needs finished games, for their results, and these records have none.")
        tactics = bool(groups[0].starts["tactics"][0])
        rows = sum(_rows_in(_replayed(group), view) for group in groups)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.comment = json.dumps({"version": VERSION, "view": view, "tactics": tactics}).encode()
            _write(archive, _blocks(groups, view, tactics), rows, report)
    return {"games": games, "rows": rows, "unfinished": distinct - games, "repeated": read - distinct}


def _read(paths: list[Any], report: Report) -> tuple[list[_Games], int, int]:
    """The finished games, each once; how many records there were, and how many different ones."""
    groups: list[_Games] = []
    read, first, seen = 0, None, dict[bytes, int]()
    for done, file in enumerate(map(RecordFile.open, paths)):
        numbered, count, before = enumerate(file, read), len(file), read
        while some := dict(itertools.islice(numbered, _GAMES_AT_ONCE)):
            first = first or next(iter(some.values()))
            for number in (number for number, each in some.items() if each.rules.tactics != first.rules.tactics):
                raise SchottenError(
                    f"{file.source}, game {number - before + 1}: the base and the tactic game have different arrays. "
                    "Make a dataset for each."
                )
            new = {number: each for number, each in some.items() if seen.setdefault(_digest(each), number) == number}
            if new and len((group := _finished(new)).numbers):
                groups.append(group)
            read += len(some)
            report(_READING_SHARE * (done + (read - before) / count) / len(paths), f"{read:,} games read")
    return groups, read, len(seen)


def _digest(record: Record) -> bytes:
    """It covers the players too: where two agents play a deal alike, each has a result from either seat."""
    return hashlib.sha256(record_line(record).encode()).digest()


def _finished(records: dict[int, Record]) -> _Games:
    starts = np.frombuffer(bytearray().join(each.game(0).get_state().tobytes() for each in records.values()), STATE)
    actions = np.full((len(records), max(len(each.moves) for each in records.values())), NO_ACTION, np.int16)
    chosen = np.zeros(actions.shape, bool)
    for row, record in enumerate(records.values()):
        actions[row, : len(record.moves)], chosen[row, : len(record.moves)] = [*map(parse_move, record.moves)], True
        chosen[row, [number - 1 for number in record.replaced]] = False
    ends = copy_of(starts)
    for column in actions.T:
        _step(ends, column)
    forfeited = np.array([each.forfeit is not None for each in records.values()])
    kept = np.flatnonzero(forfeited | ((ends["phase"] == OVER) & (starts["phase"] != OVER)))
    return _Games(np.array(list(records))[kept], take_states(starts, kept), actions[kept], chosen[kept])


def _step(states: States, actions: NDArray[np.int16]) -> None:
    """Play each game's action, unless it is padding."""
    moving = np.flatnonzero(actions != NO_ACTION)
    step_states(states, actions[moving].astype(np.int64), rows=moving)


def _replayed(games: _Games) -> _Decisions:
    """The games' decisions. A player who chose no move may get a row with a pass, so that the result is kept."""
    states, history = copy_of(games.starts), bytearray()
    for column in games.actions.T:
        history += states.tobytes()
        _step(states, column)
    step_states(states, np.full(len(states), NO_ACTION), True)  # those that the moves have not finished were forfeited
    for player in range(2):
        states["to_move"] = player
        history += states.tobytes()
    every = np.frombuffer(history, STATE)
    movers = every["to_move"].reshape(-1, len(states))[:-2].T
    silent = np.column_stack([~(games.chosen & (movers == player)).any(axis=1) for player in range(2)])
    closing = silent & ((states["ending"] == FORFEIT) | silent.all(axis=1))[:, None]
    rows, moves = np.nonzero(np.hstack([games.chosen, closing]))
    actions = np.hstack([games.actions, np.full(closing.shape, PASS)])[rows, moves].astype(np.int64)
    seen = take_states(every, moves * len(states) + rows)
    results = results_of(states).rewards[rows, seen["to_move"]].astype(np.int8)
    return _Decisions(seen, actions, results, games.numbers[rows])


def _rows_in(decisions: _Decisions, view: str) -> int:
    """The feature view asks the Strategist's and the Traitor's choice in two steps."""
    in_two = np.isin(decisions.states["phase"], (STRATEGIST_CHOICE, TRAITOR_CHOICE))
    return len(in_two) + int(in_two.sum()) * (view == "features")


def _blocks(groups: list[_Games], view: str, tactics: bool) -> Iterator[dict[str, NDArray[Any]]]:
    for decisions in map(_replayed, groups):
        for start in range(0, len(decisions.actions), _ROWS_AT_ONCE):
            states, actions, results, games = _Decisions._make(array[start:][:_ROWS_AT_ONCE] for array in decisions)
            obs, rows = observe_states(states, tactics), np.arange(len(states))
            if view == "features":
                rows, lifted, actions = view_steps(obs["observation"], actions)
                obs = feature_view(obs["observation"][rows], obs["action_mask"][rows], lifted)
            over = np.flatnonzero(states["phase"][rows] == OVER)
            obs["action_mask"][over, actions[over]] = 1  # as in the Gymnasium environments
            players = states["to_move"].astype(np.int8)
            yield obs | {"action": actions, "player": players[rows], "result": results[rows], "game": games[rows]}


def _write(archive: zipfile.ZipFile, blocks: Iterator[dict[str, NDArray[Any]]], rows: int, report: Report) -> None:
    """A zip file takes one array at a time. The largest goes straight in, while the others wait in temporary files."""
    with contextlib.ExitStack() as stack:
        largest = stack.enter_context(archive.open("observation.npy", "w", force_zip64=True))
        first, files = next(blocks), dict[str, IO[bytes]]()
        for name, array in first.items():
            files[name] = largest if name == "observation" else stack.enter_context(tempfile.TemporaryFile())
            header = np.lib.format.header_data_from_array_1_0(array) | {"shape": (rows, *array.shape[1:])}
            np.lib.format.write_array_header_1_0(files[name], header)
        block, done = first, 0
        with ThreadPoolExecutor(1) as pool:  # the next block is made while this one is compressed
            while block:
                coming = pool.submit(lambda: next(blocks, {}))
                for name, array in block.items():
                    files[name].write(array.data.cast("B"))
                done += len(block["action"])
                report(_READING_SHARE + (1 - _READING_SHARE) * done / rows, f"{done:,} of {rows:,} rows written")
                block = coming.result()
        files.pop("observation").close()
        for name, file in files.items():
            file.seek(0)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                shutil.copyfileobj(file, member)
