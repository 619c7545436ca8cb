"""Sharing a batch's compiled work among threads.

Only our own compiled calls are shared out, each of which treats every game by itself. So results do not depend on the
number of threads, and a user's agent is always called from the user's thread.
"""

import contextvars
import functools
import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar, cast

from schotten_env.errors import whole_number

MAX_THREADS = 256
GAMES_FOR_A_THREAD = 24  # for features and the heuristic: fewer games take less time than waking a thread
STEPS_FOR_A_THREAD = 1024  # the same for stepping and observing

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])


class Threads:
    """A pool of `count` threads, including the calling thread. The others start when they are first needed."""

    def __init__(self, count: int = 1) -> None:
        self.count = whole_number("'threads'", count, 1, MAX_THREADS)
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process, since a fork has none of its parent's threads

    def __reduce__(self) -> tuple[Any, ...]:
        return Threads, (self.count,)

    def pool(self) -> ThreadPoolExecutor:
        if (process := os.getpid()) not in self._pools:
            self._pools[process] = ThreadPoolExecutor(self.count - 1, "schotten")
        return self._pools[process]

    def close(self) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()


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
    """Call `work` in parallel on slices that cover `count` items. A thread gets at least `least` items."""
    threads = _in_use.get()
    if (parts := min(threads.count, count // least)) <= 1:
        return [work(slice(0, count))]
    first, *others = itertools.starmap(slice, itertools.pairwise(count * part // parts for part in range(parts + 1)))
    futures = [threads.pool().submit(work, rows) for rows in others]
    try:
        return [work(first), *(future.result() for future in futures)]
    finally:  # after Ctrl-C too, since they write into arrays that the caller may go on to use
        wait(futures)
