"""Keeping PyTorch's global state out of our results, and leaving it as it was. Importing this loads no torch."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any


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

    with one_torch_thread(), contextlib.ExitStack() as stack:
        for kind in ("cpu", "cuda"):  # with the cache, an autocast inside would keep its first weights to our end
            stack.enter_context(torch.autocast(kind, enabled=False, cache_enabled=False))
        if torch.get_default_device().type != "cpu":  # this context slows every call to torch
            stack.enter_context(torch.device("cpu"))
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float32)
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
    """Seed torch's generators for the block, and then put them back as they were."""
    import torch

    gpus = [device.index] if device is not None and device.type == "cuda" else []
    with torch.random.fork_rng(devices=gpus):
        for generator in (torch.default_generator, *(torch.cuda.default_generators[gpu] for gpu in gpus)):
            generator.manual_seed(seed)
        yield


def _one_thread_after_fork() -> None:
    """A forked process, as in `AsyncVectorEnv`, has none of its parent's threads. Torch would wait for them."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_one_thread_after_fork)
