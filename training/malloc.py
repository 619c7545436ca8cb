"""Keeping freed memory in the process. This cannot be undone, so only processes that are wholly ours ask for it."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_KEPT_BYTES = 1 << 29


def keep_freed_memory() -> None:
    """Stop glibc from handing large blocks back to the system. Every rollout would fault the same pages in again."""
    if platform.libc_ver()[0] == "glibc":
        for setting in (_TRIM_THRESHOLD, _MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(setting, _KEPT_BYTES)
