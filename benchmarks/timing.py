"""What the benchmarks share: one core, a fair race, and a Markdown table."""

import contextlib
import os
import platform
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


def use_one_thread() -> None:
    """Keep this process and its children to one thread each. Call it before JAX or torch is imported."""
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, "1"))
    os.environ["JAX_PLATFORMS"] = "cpu"
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"


def use_one_core() -> str:
    """Also keep them all to one core, and say how."""
    use_one_thread()
    machine = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    if not hasattr(os, "sched_setaffinity"):
        return f"{machine}, one thread (this system cannot pin a process to a core)"
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    return f"{machine}, pinned to one core"


@contextlib.contextmanager
def all_cores() -> Iterator[None]:
    """Undo the pinning of `use_one_core` for a while."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    pinned = os.sched_getaffinity(0)
    os.sched_setaffinity(0, range(os.cpu_count() or 1))
    try:
        yield
    finally:
        os.sched_setaffinity(0, pinned)


def race(runners: Mapping[str, Callable[[], int]], seconds: float) -> dict[str, float]:
    """The best steps a second of each runner, which does a short piece of work and returns its number of steps.

    The runners take turns, so a busy spell on the machine falls on all of them. The first turn, untimed, compiles.
    """
    for run in runners.values():
        run()
    best = dict.fromkeys(runners, 0.0)
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or not all(best.values()):
        for name, run in runners.items():
            start = time.perf_counter()
            steps = run()
            best[name] = max(best[name], steps / (time.perf_counter() - start))
    return best


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print(flush=True)
