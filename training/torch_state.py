"""Keeping PyTorch's global state out of our results, and leaving it as it was. Importing this loads no torch."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Any

_generator_lock = threading.RLock()


@contextlib.contextmanager
def one_torch_thread() -> Iterator[None]:
    """Sums then round alike on any number of cores, and no idle thread burns CPU time. Does not load torch."""
    torch = sys.modules.get("torch")
    if torch is None or (threads := torch.get_num_threads()) == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextlib.contextmanager
def torch_defaults() -> Iterator[None]:
    """One thread, float32, new tensors on the CPU, and no autocast, whatever the caller has chosen."""
    import torch

    with one_torch_thread(), _float32:
        on_cpu, autocasts = torch.empty(0).is_cpu, [*filter(torch.is_autocast_enabled, ("cpu", "cuda"))]
        if on_cpu and not autocasts:  # an agent comes here for every move
            yield
            return
        with contextlib.nullcontext() if on_cpu else torch.device("cpu"), contextlib.ExitStack() as stack:
            for kind in autocasts:
                stack.enter_context(torch.autocast(kind, enabled=False))
            yield


@contextlib.contextmanager
def flushing_denormals() -> Iterator[None]:
    """In this thread, count numbers under 1e-38 as zero. Unused units breed them, and they are many times slower."""
    import torch

    was_flushing = not (torch.tensor(1e-30, dtype=torch.float32, device="cpu") * 1e-10).item()
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


@contextlib.contextmanager
def seeded_globally(seed: int, device: Any = None) -> Iterator[None]:
    """For users' code, which may draw from the global generators in any way. Our threads take turns with them."""
    import torch

    gpus = [device.index] if device is not None and device.type == "cuda" else []
    with _generator_lock, torch.random.fork_rng(devices=gpus):
        for generator in (torch.default_generator, *(torch.cuda.default_generators[gpu] for gpu in gpus)):
            generator.manual_seed(seed)
        yield


def seeded_privately(seed: int) -> contextlib.AbstractContextManager[Any]:
    """In this thread, torch's own layers draw their first weights from a generator that nothing else can reach."""
    import torch

    generator = torch.Generator().manual_seed(seed)

    class WithGenerator(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            kwargs = kwargs or {}
            return function(*args, **kwargs | ({"generator": generator} if "generator" in kwargs else {}))

    return WithGenerator()


class _Float32:
    """The default type belongs to the whole process, so the last of our threads to finish restores it."""

    def __init__(self) -> None:
        self._lock, self._holders = threading.Lock(), 0

    def __enter__(self) -> None:
        torch = sys.modules["torch"]
        with self._lock:
            if not self._holders:
                self._callers = torch.get_default_dtype()
            if not self._holders and self._callers is not torch.float32:
                torch.set_default_dtype(torch.float32)
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders and (torch := sys.modules["torch"]).get_default_dtype() is not self._callers:
                torch.set_default_dtype(self._callers)


def _one_thread_after_fork() -> None:
    """A forked process has none of its parent's threads, and torch would wait for them for ever."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


_float32 = _Float32()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_one_thread_after_fork)
