"""Saving the games of an evaluation, however it ends."""

from collections.abc import Iterable

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError
from schotten_env.files import PathLike
from schotten_env.notices import notify
from training.evaluation.referee import Chunk, Outcome, PartialResults, partial_results
from training.signals import stop_signals


def record_games(path: PathLike, played: Iterable[tuple[Chunk, Outcome]]) -> None:
    """Play and save them. An error or a signal keeps the finished games, and after them any that it cut short."""
    finished: list[str] = []
    failure = None
    # Opened first, so that a bad path costs no games.
    with stop_signals() as signals, saving(path, overwrite=False) as file:
        try:
            for _, outcome in played:
                finished += outcome.lines
        except BaseException as error:
            failure = error
        signals.hold()
        if failure and not finished and not partial_results(failure):
            raise failure
        remains = (failure and partial_results(failure)) or PartialResults([], [])
        finished += remains.finished
        file.writelines(line.encode() for line in (*finished, *remains.cut_short))
    if failure := failure or (signals.exception if signals.number else None):
        failed = isinstance(failure, Exception)
        raise _telling(failure, _whereabouts(path, len(finished), len(remains.cut_short), failed))


def _whereabouts(place: PathLike, finished: int, cut_short: int, failed: bool) -> str:
    kept = f"The games so far are in {place}: {finished:,} finished."
    if cut_short == 1:
        return f"{kept} The last, game {finished + 1}, is the one that {'failed' if failed else 'was stopped'}."
    under_way = f" Games {finished + 1} to {finished + cut_short} were under way{' when it failed' * failed}."
    return kept + under_way * bool(cut_short)


def _telling(failure: BaseException, text: str) -> BaseException:
    if isinstance(failure, SchottenError):
        failure.args = (f"{failure}\n{text}",)
    elif isinstance(failure, Exception):
        failure.add_note(text)
    else:
        notify(f"Stopped. {text}")
    return failure
