"""Doing the chunks of a job: here while that is quick, and on all cores once it is clear that it will be long."""

import collections
import contextlib
import functools
import itertools
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import types
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from schotten_env.code_cache import CodeCache
from schotten_env.notices import unfailing
from training.evaluation.arena import Arena
from training.evaluation.referee import Chunk, partial_results
from training.machine import usable_cores
from training.progress import progress_bar

MAX_WORKERS = 61  # the most that a process pool can wait for on Windows
WORTH_WORKERS_SECONDS = 10.0  # starting a worker that imports torch takes a few
QUEUED_PER_WORKER = 4


class Job(NamedTuple):
    """All that a process needs to do any chunk of some work."""

    play: Callable[[Any], Any]
    warm_up: Callable[[], object] | None = None  # once in each process, before anything is timed


def play_arena(arena: Arena, chunks: list[Chunk], workers: int | None, progress: bool) -> Iterator[tuple[Chunk, Any]]:
    """The caller's own agents stay in the caller's process."""
    workers = workers if all(participant.build for participant in arena.participants) else 1
    return play_chunks(Job(arena.play, arena.warm_up), chunks, [2 * each.deals for each in chunks], workers, progress)


def play_chunks(
    job: Job, chunks: Sequence[Any], games: list[int], workers: int | None, progress: bool
) -> Iterator[Any]:
    """Each chunk, of so many games, with its outcome, in order. `workers=None` starts processes if they save time."""
    total, outcomes = sum(games), _outcomes(job, collections.deque(chunks), workers)
    with progress_bar(progress) as report, contextlib.closing(outcomes):
        for chunk, played, outcome in zip(chunks, itertools.accumulate(games), outcomes, strict=True):
            report(played / total, f"{played:,} of {total:,} games")
            yield chunk, outcome


def _outcomes(job: Job, waiting: collections.deque[Any], workers: int | None) -> Generator[Any, None, None]:
    if job.warm_up:
        job.warm_up()
    if workers is None:
        yield from _play_while_quick(job, waiting)
    count = min(workers or usable_cores(), len(waiting), MAX_WORKERS)
    if count > 1 and (packed := _pack(job)):
        yield from _play_in_workers(packed, waiting, count)
    while waiting:
        yield job.play(waiting.popleft())


def _play_while_quick(job: Job, waiting: collections.deque[Any]) -> Iterator[Any]:
    seconds, played = 0.0, 0
    while waiting and seconds * len(waiting) <= WORTH_WORKERS_SECONDS * played:
        started = time.process_time()
        outcome = job.play(waiting.popleft())
        seconds, played = seconds + time.process_time() - started, played + 1
        yield outcome


def _pack(job: Job) -> bytes | None:
    """The job for other processes, or None if it must stay here."""
    if multiprocessing.parent_process():
        return None
    try:
        return pickle.dumps(job)
    except (pickle.PicklingError, AttributeError, TypeError):  # a user's network may hold anything
        return None


def _play_in_workers(packed: bytes, waiting: collections.deque[Any], count: int) -> Iterator[Any]:
    """Raises what an agent did wrong in a game. At any other failure it stops, and leaves that chunk waiting.

    Playing it in this process then raises the real error with its traceback, or succeeds if only workers had trouble:
    an agent defined in a notebook cannot be imported there.
    """
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    running: collections.deque[Future[Any]] = collections.deque()
    pool = ProcessPoolExecutor(count, context, _start_worker, (lifeline,))
    try:
        while waiting:
            try:
                with _main_module_hidden():
                    while len(running) < min(len(waiting), QUEUED_PER_WORKER * count):
                        running.append(pool.submit(_play_in_worker, packed, waiting[len(running)]))
                outcome = running.popleft().result()
            except Exception as error:
                if partial_results(error):
                    raise
                return
            waiting.popleft()
            yield outcome
    finally:
        if waiting:
            held_end.close()
        pool.shutdown(cancel_futures=True)
        held_end.close()
        lifeline.close()


@contextlib.contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A spawned process runs its parent's script again, unless it finds none. Ours need nothing from it."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _start_worker(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    CodeCache.announced = True  # and so is the notice about compiling
    os.environ["OMP_NUM_THREADS"] = "1"
    sys.stdout = sys.stderr = unfailing(sys.stderr)  # what an agent prints must not mix with results
    threading.Thread(target=_exit_with_parent, args=(lifeline,), daemon=True).start()


def _exit_with_parent(lifeline: Connection) -> None:
    """Nothing is ever sent: the pipe ends when the parent gives up or is killed."""
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)


@functools.cache
def _unpack(packed: bytes) -> Job:
    job: Job = pickle.loads(packed)
    if job.warm_up:
        job.warm_up()
    return job


def _play_in_worker(packed: bytes, chunk: Any) -> Any:
    return _unpack(packed).play(chunk)
