"""Local processes for `workers: N`. The caller is rank 0, and the others run this module.

They are started as commands, not by `multiprocessing`, so the caller's script is never imported again and needs no
`__main__` guard. They meet through a file and talk over loopback. Torch is imported late, so that all load it at once.
"""

import contextlib
import os
import pkgutil
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from schotten_env.errors import SchottenError
from schotten_env.notices import notify
from training.malloc import keep_freed_memory
from training.orphans import POLL_SECONDS, follow

if TYPE_CHECKING:
    from training.distributed.process_group import DistributedContext

_INTERFACE = "NCCL_SOCKET_IFNAME"  # NCCL, which is for Linux alone, would listen on the machine's own address


@contextlib.contextmanager
def local_workers(world_size: int, job: str) -> Iterator["DistributedContext"]:
    """Start ranks 1 and up, and end them however the block ends. Each calls `job`, which is `module:function`."""
    if world_size == 1:
        from training.distributed.process_group import DistributedContext

        yield DistributedContext()
        return
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as meeting, contextlib.ExitStack() as stack:
        stack.callback(os.environ.update, {_INTERFACE: os.environ[_INTERFACE]} if _INTERFACE in os.environ else {})
        stack.callback(os.environ.pop, _INTERFACE)
        os.environ[_INTERFACE] = "lo"
        workers: list[subprocess.Popen[bytes]] = []
        try:
            workers.extend(_start(job, rank, world_size, meeting) for rank in range(1, world_size))
            yield stack.enter_context(_process_group(0, world_size, Path(meeting), workers))
        finally:  # before leaving the group, which may wait for them
            for worker in workers:
                worker.kill()
                worker.wait()


def _start(job: str, rank: int, world_size: int, meeting: str) -> subprocess.Popen[bytes]:
    # With the caller's import path a worker finds the same package, and the same classes that the config names.
    imports = os.pathsep.join(os.path.abspath(folder) for folder in [*sys.path, os.curdir])
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, job, str(rank), str(world_size), meeting, str(os.getpid())],
        stdin=subprocess.DEVNULL,
        env={**os.environ, "PYTHONPATH": imports, "OMP_NUM_THREADS": "1"},
        # Out of reach of the terminal's Ctrl-C: rank 0 saves, and then ends them.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


@contextlib.contextmanager
def _process_group(
    rank: int, world_size: int, meeting: Path, workers: list[subprocess.Popen[bytes]]
) -> Iterator["DistributedContext"]:
    from torch.distributed import FileStore

    from training.distributed.process_group import DistributedContext, loopback_backend, process_group

    (meeting / f"ready-{rank}").touch()
    # Joining blocks until all have come, so it would wait in vain for a worker that died while starting.
    for other, worker in enumerate(workers, start=1):
        while not (meeting / f"ready-{other}").exists():
            if worker.poll() is not None:
                raise SchottenError(f"Worker {other} ended while starting, with status {worker.returncode}.")
            time.sleep(0.02)
    store = FileStore(str(meeting / "store"), world_size)
    with process_group(DistributedContext(rank, world_size, rank, world_size), store, loopback_backend()) as context:
        yield context


def _abandon(meeting: Path) -> None:
    """The caller has been killed, and cannot clear up."""
    shutil.rmtree(meeting, ignore_errors=True)
    os._exit(1)


def _work(job: str, rank: int, world_size: int, meeting: Path) -> int:
    from training.distributed.process_group import AgreedError, LostContact

    run = pkgutil.resolve_name(job)
    try:
        with _process_group(rank, world_size, meeting, []) as context:
            try:
                run(context)
            except (AgreedError, LostContact, KeyboardInterrupt):
                return 1  # rank 0 knows, and tells the user
            except SchottenError as error:
                # Said before leaving the group, because rank 0 ends this process as soon as it has left.
                notify(f"Error in process {rank}: {error}")
                return 2
            except Exception:
                traceback.print_exc()
                return 1
    except LostContact:
        return 1
    return 0


def _main(job: str, rank: str, world_size: str, meeting: str, caller: str) -> int:
    keep_freed_memory()
    follow(int(caller), lambda: _abandon(Path(meeting)))
    status = _work(job, int(rank), int(world_size), Path(meeting))
    time.sleep(2 * POLL_SECONDS * bool(status))  # if the cause is the caller's death, that is noticed now
    return status


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
