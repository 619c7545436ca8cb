"""The processes of one run, and the few things that they tell each other outside the learner."""

import contextlib
import dataclasses
import datetime
import functools
import os
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import torch
import torch.distributed as dist

from schotten_env.errors import SchottenError

Value = TypeVar("Value")

# A killed process is noticed at once. This is for a machine that goes silent, and must outlast any evaluation.
PATIENCE = datetime.timedelta(minutes=10)


class LostContact(SchottenError):
    """Another process of the run has ended, or no longer answers."""


class AgreedError(SchottenError):
    """An error that every process of the run has been told of."""


@dataclasses.dataclass(frozen=True)
class DistributedContext:
    """This process's place among the others. Every rank must call the same methods in the same order."""

    rank: int = 0
    world_size: int = 1
    local_rank: int = 0
    local_world_size: int = 1

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def all_gather(self, value: Value) -> list[Value]:
        """Every rank's value, by rank."""
        values: list[Any] = [value] * self.world_size
        if self.world_size > 1:
            dist.all_gather_object(values, value)
        return values

    def from_main(self, work: Callable[[], Value]) -> Value:
        """Rank 0 does the work, and every rank gets its result or its error."""
        results: list[Any] = self.all_gather(self.together(lambda: work() if self.is_main else None))
        return results[0]

    def together(self, work: Callable[[], Value]) -> Value:
        """Every rank does the work and keeps its own result. If one meets bad input, all raise its error."""
        if self.world_size == 1:
            return work()
        try:
            result, problem = work(), None
        except SchottenError as error:
            problem = str(error)
        arrival: Any = dist.barrier(async_op=True)
        while not arrival.is_completed():  # while torch waits, Python meets no signal
            time.sleep(0.001)
        arrival.wait()
        for rank, message in enumerate(self.all_gather(problem)):
            if message is not None:
                raise AgreedError(f"In process {rank}: {message}" if rank else message)
        return result

    def gradient_group(self, device: torch.device) -> "dist.ProcessGroup | None":
        """NCCL if every rank trains on a GPU of its own. Otherwise None, for gloo, which serves any devices."""
        usable = device.type == "cuda" and dist.is_nccl_available()
        gpus = self.all_gather(str(torch.cuda.get_device_properties(device).uuid) if usable else None)
        return dist.new_group(backend="nccl", timeout=PATIENCE) if 1 < len({*gpus} - {None}) == len(gpus) else None


@contextlib.contextmanager
def process_group(
    context: DistributedContext, store: "dist.Store | None" = None, backend: str = "gloo"
) -> Iterator[DistributedContext]:
    """Be part of the default process group. It uses gloo, since no rank knows the others' devices yet."""
    if dist.is_initialized():
        raise SchottenError("This process is already in a torch.distributed group. Training sets up its own.")
    # Torch names a group by this count, and a failed attempt leaves it raised: the ranks would wait under two names.
    dist.distributed_c10d._world.group_count = 0
    try:
        store = store or _torchrun_store(context)
        dist.init_process_group(
            backend, timeout=PATIENCE, world_size=context.world_size, rank=context.rank, store=store
        )
    except (RuntimeError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise LostContact(
            f"The processes of this run cannot connect: {cause:.300}. Fix that, or train in one, with workers=1."
        ) from None
    try:
        yield context
    finally:
        dist.destroy_process_group()


@functools.cache
def loopback_backend() -> str:
    """Gloo on 127.0.0.1. By itself it listens on the machine's own address, where anyone could send it pickles."""

    def create(store: "dist.Store", rank: int, world_size: int, timeout: datetime.timedelta) -> Any:
        gloo: Any = dist.ProcessGroupGloo
        options = gloo._Options()
        options._devices, options._timeout = [gloo.create_device(hostname="127.0.0.1")], timeout
        return gloo(store, rank, world_size, options)

    dist.Backend.register_backend("loopback", create, devices=["cpu", "cuda"])
    return "loopback"


def torchrun_context() -> contextlib.AbstractContextManager[DistributedContext]:
    local = int(os.environ.get("LOCAL_RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    context = DistributedContext(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]), *local)
    return contextlib.nullcontext(context) if context.world_size == 1 else process_group(context)


def _torchrun_store(context: DistributedContext) -> "dist.Store":
    """torchrun's store outlives a restart, and holds the addresses of dead processes. So agree on a fresh prefix.

    Each rank asks under a new name. Rank 0 answers whatever names it sees, until all have confirmed.
    """
    store, name = next(dist.rendezvous("env://", timeout=PATIENCE))[0], os.urandom(8).hex()
    if not context.is_main:
        store.set(f"schotten/asking/{context.rank}", name)
        name = store.get(f"schotten/answer/{name}").decode()
        store.add(f"{name}/confirmed", 1)
    deadline = time.monotonic() + PATIENCE.total_seconds()
    while context.is_main and store.add(f"{name}/confirmed", 0) < context.world_size - 1:
        if time.monotonic() > deadline:
            raise dist.DistError("not all of them have come")
        for rank in range(1, context.world_size):
            store.set(f"schotten/answer/{store.get(f'schotten/asking/{rank}').decode()}", name)
        time.sleep(0.02)
    return dist.PrefixStore(name, store)


def is_lost_contact(error: Exception) -> bool:
    """Gloo reports a closed connection as a plain RuntimeError, so only its text tells it apart."""
    return isinstance(error, dist.DistError) or any(word in str(error) for word in ("gloo/", "gloo\\", "by peer"))
