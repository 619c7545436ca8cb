"""`analyse`: from whatever a user has to the analysis that fits it."""

import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any

from schotten_env import __version__
from schotten_env.errors import SchottenError, shown
from schotten_env.game import Game
from schotten_env.game_files import Position, point_out_slips, read_saved
from schotten_env.records import Record, RecordFile
from training.analysis.judge import Judge
from training.analysis.summary import summarise
from training.evaluation.matches import check_settings
from training.evaluation.plot_files import plot_file

LEAST_EFFORT, MOST_EFFORT = 0.1, 100


def analyse(
    record_or_game: Any,
    agent: Any = "champion",
    seed: int = 0,
    *,
    effort: float = 1.0,
    include: str | None = None,
    plot: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    progress: bool = True,
    trust_code: bool = False,
) -> dict[str, Any]:
    """Find the best moves in a position, what each move of a game gave up, or each player's losses over many games.

    Args:
        record_or_game: A position (a `Game` or a dict), a game (a `Record`), a list of records, or a file of either.
        agent: The checkpoint that judges, or an agent loaded from one.
        seed: Seeds the sampling of worlds, which are possible deals of the unseen cards.
        effort: Multiplies the number of worlds, and the time. From 0.1 to 100.
        include: In a position, a move such as "R7@3" to judge even if it is not among the best.
        plot: A .png, .svg or .pdf file to draw the result in.
        workers: Processes to use. By default all cores, once the work proves long. The results are the same.
        progress: Whether long work shows progress on stderr.
        trust_code: Whether a checkpoint may import the user code that it names.

    Returns:
        Plain JSON, with `moves` and `stones` for a position, `decisions` and `players` for a game, or `games` and
        `players` for many. docs/reference.md lists every key.
    """
    check_settings(seed, workers)
    if not isinstance(effort, numbers.Real) or not LEAST_EFFORT <= effort <= MOST_EFFORT:
        raise SchottenError(f"effort must be a number from {LEAST_EFFORT} to {MOST_EFFORT}, not {shown(effort)}.")
    subject = _subject(record_or_game)
    if include is not None and not isinstance(subject, Game):
        raise SchottenError("include names a move in a position. A record's moves are all judged, so leave it out.")
    rules = {each.rules.tactics: each.rules for each in (subject if isinstance(subject, list) else [subject])}
    judges = {tactics: Judge.of(agent, each, int(seed), float(effort), trust_code) for tactics, each in rules.items()}
    with plot_file(plot) as save:
        found: Mapping[str, Any]
        if isinstance(subject, list):
            found = summarise(subject, judges, workers, progress)
        else:
            judge = judges[subject.rules.tactics]
            found = judge.advise(subject, include) if isinstance(subject, Game) else judge.review(subject)
        names = ", ".join(judge.name for judge in judges.values())
        found = {**found, "agent": names, "effort": float(effort), "seed": int(seed), "version": __version__}
        if save:
            from training.analysis.plots import draw_analysis

            save(draw_analysis(found))
    return found


def _subject(given: Any) -> Game | Record | list[Record]:
    if isinstance(given, str | os.PathLike):
        given = read_saved(given)
    elif isinstance(given, Mapping):
        given = Position.read(given)
    if isinstance(given, RecordFile) and len(given) == 1:
        given = given.record(1)
    if isinstance(given, Position | Game | Record):
        point_out_slips(given)
        return given.movers_game() if isinstance(given, Position) else given
    records = list(given) if isinstance(given, Iterable) else []
    if not records or not all(isinstance(each, Record) for each in records):
        raise SchottenError(f"analyse takes a Game, a position, one or more Records, or a path, not {shown(given)}.")
    return records
