"""The processes of one run, and the few things that they tell each other outside the learner."""

import contextlib
import dataclasses
import datetime
import os
import pickle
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

    @property
    def is_main(self) -> bool:
        return self.rank == 0

    def all_gather(self, value: Value) -> list[Value]:
        """Every rank's value, by rank."""
        values: list[Any] = [value] * self.world_size
        if self.world_size > 1:
            dist.all_gather_object(values, value)
        return values

    def all_reduce_max(self, *numbers: float) -> list[float]:
        """The greatest of each number over the ranks."""
        values = torch.tensor(numbers, dtype=torch.float64)
        if self.world_size > 1:
            dist.all_reduce(values, dist.ReduceOp.MAX)
        return values.tolist()

    def from_main(self, work: Callable[[], Value]) -> Value:
        """Rank 0 does the work, and every rank gets its result or its error."""
        if self.world_size == 1:
            return work()
        box = [self.together(lambda: _packed(work()) if self.is_main else b"")]
        dist.broadcast_object_list(box, src=0)
        return self.together(lambda: _unpacked(box[0]))

    def together(self, work: Callable[[], Value]) -> Value:
        """Every rank does the work and keeps its own result. If one meets bad input, all raise its error."""
        if self.world_size == 1:
            return work()
        try:
            result, problem = work(), None
        except SchottenError as error:
            problem = str(error)
        for rank, message in enumerate(self.all_gather(problem)):
            if message is not None:
                raise AgreedError(f"In process {rank}: {message}" if rank else message)
        return result

    def device(self, setting: str) -> torch.device:
        if setting == "cuda" and not torch.cuda.is_available():
            raise SchottenError("The config has 'device: cuda', but torch finds no GPU here. Use 'auto' or 'cpu'.")
        if setting == "cpu" or not torch.cuda.is_available():
            return torch.device("cpu")
        index = self.local_rank % torch.cuda.device_count()
        torch.cuda.set_device(index)
        return torch.device("cuda", index)


@contextlib.contextmanager
def process_group(
    context: DistributedContext, local_world_size: int, store: "dist.Store | None" = None
) -> Iterator[DistributedContext]:
    """Be part of the default process group, which the learner averages its gradients over."""
    if dist.is_initialized():
        raise SchottenError("This process is already in a torch.distributed group. Training sets up its own.")
    # NCCL needs a GPU for each process. Gloo can also average tensors of a shared GPU.
    has_gpu_each = dist.is_nccl_available() and torch.cuda.device_count() >= local_world_size
    backend, rank = "cpu:gloo,cuda:nccl" if has_gpu_each else "gloo", context.rank
    try:
        dist.init_process_group(backend, timeout=PATIENCE, world_size=context.world_size, rank=rank, store=store)
        yield context
    except RuntimeError as error:
        if not is_lost_contact(error):
            raise
        raise LostContact("Lost contact with another process of this run before it began. Start it again.") from None
    finally:
        if dist.is_initialized():
            dist.destroy_process_group()


def torchrun_context() -> contextlib.AbstractContextManager[DistributedContext]:
    rank, world_size = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
    context = DistributedContext(rank, world_size, int(os.environ.get("LOCAL_RANK", 0)))
    if world_size == 1:
        return contextlib.nullcontext(context)
    return process_group(context, int(os.environ.get("LOCAL_WORLD_SIZE", 1)))


def _packed(value: object) -> bytes:
    try:
        return pickle.dumps(value)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise SchottenError(f"A network cannot be sent to the other processes: {error}. Use one worker.") from None


def _unpacked(packed: bytes) -> Any:
    try:
        return pickle.loads(packed)
    except (ImportError, AttributeError) as error:
        raise SchottenError(f"{error}. Every process must be able to import the code that the run names.") from None


def is_lost_contact(error: RuntimeError) -> bool:
    """Gloo reports a closed connection as a plain RuntimeError, so only its text tells it apart."""
    return isinstance(error, dist.DistError) or any(word in str(error) for word in ("gloo/", "gloo\\", "by peer"))
