"""Saving the games of an evaluation, however it ends."""

import contextlib
from collections.abc import Iterator

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError
from schotten_env.files import PathLike
from schotten_env.notices import notify
from training.evaluation.referee import PartialResults, partial_results
from training.signals import stop_signals


@contextlib.contextmanager
def recording(path: PathLike | None) -> Iterator[list[str]]:
    """Gives a list for the records' lines, and saves it. After an error or a signal, the games cut short follow it."""
    finished: list[str] = []
    if path is None:
        yield finished
        return
    failure = None
    # Opened first, so that a bad path costs no games.
    with stop_signals() as signals, saving(path, overwrite=False) as file:
        try:
            yield finished
        except BaseException as error:
            failure = error
        signals.hold()
        if failure and not finished and not partial_results(failure):
            raise failure
        partial = (failure and partial_results(failure)) or PartialResults([], [])
        finished += partial.finished
        file.writelines(line.encode() for line in (*finished, *partial.cut_short))
    if failure := failure or (signals.exception if signals.number else None):
        note = _whereabouts(path, len(finished), len(partial.cut_short), isinstance(failure, Exception))
        if isinstance(failure, SchottenError):
            failure.args = (f"{failure}\n{note}",)
        elif isinstance(failure, Exception):
            failure.add_note(note)
        else:
            notify(f"Stopped. {note}")
        raise failure


def _whereabouts(place: PathLike, finished: int, cut_short: int, failed: bool) -> str:
    kept = f"The games so far are in {place}: {finished:,} finished."
    if cut_short == 1:
        return f"{kept} The last, game {finished + 1}, is the one that {'failed' if failed else 'was stopped'}."
    under_way = f" Games {finished + 1} to {finished + cut_short} were under way{' when it failed' * failed}."
    return kept + under_way * bool(cut_short)
