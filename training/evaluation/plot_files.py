"""The file that a `plot` argument names. Importing this loads no matplotlib."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError


@contextlib.contextmanager
def plot_file(path: str | os.PathLike[str] | None) -> Iterator[Callable[[Any], None] | None]:
    """Gives a function that saves a figure, if there is a path. It is opened first, so a bad one costs no games."""
    if path is None:
        yield None
    elif (kind := Path(path).suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise SchottenError(f"Cannot tell what kind of picture {path} is. End the name with .png, .svg or .pdf.")
    else:
        from training.evaluation.plotting import save_figure

        with saving(path) as file:
            yield lambda figure: save_figure(figure, file, kind)
