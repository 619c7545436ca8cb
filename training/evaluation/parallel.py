"""Running a job's chunks: in this process while that is quick, and on all cores once the job proves long."""

import collections
import contextlib
import functools
import itertools
import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from typing import Any, NamedTuple

import loky

from schotten_env.code_cache import CodeCache
from training.evaluation.referee import partial_results
from training.orphans import follow
from training.progress import progress_bar

MAX_WORKERS = 61  # the most that a process pool can wait for on Windows
WORTH_WORKERS_SECONDS = 10.0  # starting a worker that imports torch takes a few

_ONE_THREAD = {"OMP_NUM_THREADS": "1"}


class Job(NamedTuple):
    """All that a process needs to do any chunk of some work."""

    play: Callable[[Any], Any]
    warm_up: Callable[[], object] | None = None  # once in each process, before anything is timed


def play_chunks(
    job: Job, chunks: Sequence[Any], games: list[int], workers: int | None, progress: bool
) -> Generator[Any, None, None]:
    """Each chunk with its outcome, in order. `games` has their sizes. `workers=None` uses processes if that pays."""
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
    count = min(workers or loky.cpu_count(), len(waiting), MAX_WORKERS)
    if count > 1 and not multiprocessing.parent_process():
        yield from _play_in_workers(job, waiting, count)
    while waiting:
        yield job.play(waiting.popleft())


def _play_while_quick(job: Job, waiting: collections.deque[Any]) -> Iterator[Any]:
    seconds, played = 0.0, 0
    while waiting and seconds * len(waiting) <= WORTH_WORKERS_SECONDS * played:
        started = time.process_time()
        outcome = job.play(waiting.popleft())
        seconds, played = seconds + time.process_time() - started, played + 1
        yield outcome


def _play_in_workers(job: Job, waiting: collections.deque[Any], count: int) -> Iterator[Any]:
    """Raises what an agent did wrong in a game. At any other failure it stops, and leaves that chunk waiting.

    Playing it in this process then raises the real error with its traceback, or succeeds if only workers had trouble:
    an agent defined in a notebook cannot be imported there.
    """
    pool = loky.ProcessPoolExecutor(count, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD)
    try:
        play = functools.partial(_play_in_worker, pickle.dumps(job))
        futures = collections.deque(pool.submit(play, chunk) for chunk in waiting)
        while futures:
            yield futures.popleft().result()
            waiting.popleft()
    except Exception as error:
        if partial_results(error):
            raise
    finally:
        pool.shutdown(kill_workers=bool(waiting))


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    CodeCache.announced = True  # and so is the notice about compiling
    sys.stdout = sys.stderr  # what an agent prints must not mix with results
    follow(parent, lambda: os._exit(1))


@functools.cache
def _unpack(packed: bytes) -> Job:
    job: Job = pickle.loads(packed)
    if job.warm_up:
        job.warm_up()
    return job


def _play_in_worker(packed: bytes, chunk: Any) -> Any:
    return _unpack(packed).play(chunk)
