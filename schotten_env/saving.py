"""Writing a file whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from schotten_env.errors import SchottenError


@contextlib.contextmanager
def saving(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended well. Until then, what was there stays."""
    try:
        target = Path(path)
        if target.exists() and not target.is_file():  # a pipe or a device is written to, never replaced
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        if not target.parent.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{target.name}.{os.getpid()}.partial")
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise write_error(path, error) from None


def write_error(path: str | os.PathLike[str], error: OSError) -> SchottenError:
    """The message for a file that the system would not let us write."""
    return SchottenError(f"Cannot write {path}: {error.strerror or error}. Make room, or choose another place.")
