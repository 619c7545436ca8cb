"""Running under torchrun, and ending with it."""

import functools
import os
import signal
import socket
import time

from schotten_env.errors import SchottenError
from training.orphans import follow

SECONDS_TO_SAVE = 60


def under_torchrun() -> bool:
    """Whether torchrun or a like launcher started this. Containers set its variables for a lone process too."""
    has_ranks = all(name in os.environ for name in ("RANK", "WORLD_SIZE", "MASTER_ADDR"))
    return has_ranks and (os.environ["WORLD_SIZE"].strip() not in ("", "1") or "TORCHELASTIC_RUN_ID" in os.environ)


@functools.cache
def follow_torchrun() -> None:
    """torchrun passes some signals on. SIGKILL and SIGUSR1 only end it, and its processes must notice."""
    if "TORCHELASTIC_RUN_ID" not in os.environ:  # another launcher has set the ranks
        return
    parent = os.getppid()
    if os.environ.get("TORCHELASTIC_USE_AGENT_STORE") == "True":  # it may have ended before we could ask who it was
        address = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        try:
            socket.create_connection(address, SECONDS_TO_SAVE).close()
        except OSError as error:
            raise SchottenError(f"Cannot reach torchrun at {address[0]}, port {address[1]}: {error}.") from None
    follow(parent, _save_and_end)


def _save_and_end() -> None:
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(SECONDS_TO_SAVE)
    os._exit(1)
