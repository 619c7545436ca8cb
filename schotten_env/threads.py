"""Sharing a batch's compiled work among threads.

Only our own compiled calls are shared out, each of which treats every game by itself. So results do not depend on the
number of threads, and a user's agent is always called from the user's thread.
"""

import contextvars
import functools
import itertools
import os
import weakref
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar, cast

from schotten_env.errors import whole_number

MAX_THREADS = 256
GAMES_FOR_A_THREAD = 24  # to appraise: fewer take less time than waking it
STEPS_FOR_A_THREAD = 1024  # the same, for games to step or to observe

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])


class Threads:
    """So many, the caller's among them. The others start when they are first needed, in this process or a fork."""

    def __init__(self, count: int = 1) -> None:
        self.count = whole_number("'threads'", count, 1, MAX_THREADS)
        self._crews: dict[int, _Crew] = {}  # by process

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self.count,)

    def hand_out(self, job: Callable[[], None]) -> None:
        if (process := os.getpid()) not in self._crews:
            self._crews[process] = _Crew(self.count - 1)
        self._crews[process].jobs.put(job)

    def close(self) -> None:
        if crew := self._crews.pop(os.getpid(), None):
            crew.dismiss()
            for thread in crew.threads:
                thread.join()


class _Crew:
    """Not a `ThreadPoolExecutor`: Ctrl-C can leave its locks held, and it takes no work once the main thread ends."""

    def __init__(self, size: int) -> None:
        self.jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.dismiss = weakref.finalize(self, self.jobs.put, None)
        self.threads = [Thread(target=_work, args=[self.jobs], name=f"schotten_{n}", daemon=True) for n in range(size)]
        self.dismiss.atexit = False
        for thread in self.threads:
            thread.start()


def _work(jobs: SimpleQueue[Callable[[], None] | None]) -> None:
    while job := jobs.get():
        job()
        del job  # which holds the environment, and so would keep this thread for ever
    jobs.put(None)  # for the next


ONE_THREAD = Threads()
_in_use = contextvars.ContextVar("threads", default=ONE_THREAD)


def with_own_threads(method: Method) -> Method:
    """While the method runs, `in_parts` uses the `_threads` of its object."""

    @functools.wraps(method)
    def run(self: Any, *args: Any, **kwargs: Any) -> Any:
        token = _in_use.set(self._threads)
        try:
            return method(self, *args, **kwargs)
        finally:
            _in_use.reset(token)

    return cast(Method, run)


def in_parts(work: Callable[[slice], Result], count: int, least: int) -> list[Result]:
    """Call `work` on slices that cover `count` items, side by side. Fewer than `least` are not worth a thread."""
    threads = _in_use.get()
    if (parts := min(threads.count, count // least)) <= 1:
        return [work(slice(0, count))]
    slices = [*itertools.starmap(slice, itertools.pairwise(count * part // parts for part in range(parts + 1)))]
    results: dict[int, Any] = {}
    done, handed_out = SimpleQueue[None](), 0

    def run(part: int) -> None:
        try:
            results[part] = work(slices[part])
        except Exception as error:
            results[part] = error
        done.put(None)

    try:
        for part in range(1, parts):
            threads.hand_out(functools.partial(run, part))
            handed_out = part
        run(0)
    finally:  # after Ctrl-C too, since they write into arrays that the caller may go on to use
        while not all(part in results for part in range(1, handed_out + 1)):
            done.get()
    for error in (result for result in results.values() if isinstance(result, Exception)):
        raise error
    return [results[part] for part in range(parts)]
