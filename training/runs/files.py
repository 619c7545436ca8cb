"""Writing files so that a crash or a full disk never leaves half of one."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from schotten_env.errors import SchottenError


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write `path` into a message."""
    try:
        yield
    except OSError as error:
        advice = "Check the free space, and that the folder can be written to"
        raise SchottenError(f"Cannot write {path}: {error.strerror or error}. {advice}.") from None


def write_atomically(path: Path, content: bytes) -> None:
    """Afterwards `path` holds either all of `content` or what it held before."""
    partial = path.with_name(f".{path.name}.partial")
    with writing(path):
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            os.replace(partial, path)
        finally:
            with contextlib.suppress(OSError):
                partial.unlink()
