"""Ending with the process that started this one. An orphan would train on unseen, and keep its folder locked."""

import contextlib
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator

from schotten_env.errors import SchottenError

POLL_SECONDS = 0.2
SECONDS_TO_SAVE = 60


def under_torchrun() -> bool:
    """Or another launcher of several processes. Containers set the variables for a lone process too."""
    has_ranks = all(name in os.environ for name in ("RANK", "WORLD_SIZE", "MASTER_ADDR"))
    return has_ranks and (os.environ["WORLD_SIZE"].strip() not in ("", "1") or "TORCHELASTIC_RUN_ID" in os.environ)


@contextlib.contextmanager
def following(parent: int, when_gone: Callable[[], object]) -> Iterator[None]:
    """Call `when_gone` from a thread if that process ends during the block."""

    def watch() -> None:
        while not done.wait(POLL_SECONDS):
            if not _is_alive(parent):
                when_gone()

    done = threading.Event()
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def following_torchrun() -> contextlib.AbstractContextManager[None]:
    """torchrun passes some signals on. SIGKILL and SIGUSR1 only end it, and its processes must notice."""
    if "TORCHELASTIC_RUN_ID" not in os.environ:  # another launcher has set the ranks
        return contextlib.nullcontext()
    parent = os.getppid()
    if os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True":  # it may have ended before we could ask who it was
        address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        try:
            socket.create_connection(address, SECONDS_TO_SAVE).close()
        except OSError as error:
            raise SchottenError(f"Cannot reach torchrun at {address[0]}, port {address[1]}: {error}.") from None
    return following(parent, _save_and_end)


def _save_and_end() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SECONDS_TO_SAVE)
    os._exit(1)


def _is_alive(parent: int) -> bool:
    """It asks and never blocks: on Windows, a thread that waits on a pipe can deadlock the loading of libraries."""
    if sys.platform == "win32":
        import _winapi

        try:
            handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        except OSError:
            return False
        alive = _winapi.WaitForSingleObject(handle, 0) == _winapi.WAIT_TIMEOUT
        _winapi.CloseHandle(handle)
        return alive
    return os.getppid() == parent
