"""Ending with the process that started this one. An orphan would work on unseen, and keep its folder locked."""

import contextlib
import threading
import time
from collections.abc import Callable

import psutil

POLL_SECONDS = 0.2


def follow(parent: int, when_gone: Callable[[], object]) -> None:
    """Call `when_gone` from a thread once that process has ended."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        when_gone()

    threading.Thread(target=watch, daemon=True).start()
