"""Keeping a config's absolute paths, and the arguments of its programs, out of its checkpoints, which get shared.

A checkpoint holds a stand-in for each, such as `<3fa2c1d0>/latest.safetensors`. Only the run's config.yaml has them.
"""

import contextlib
import hashlib
import os
import re
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from schotten_env.errors import SchottenError
from schotten_env.files import read_text
from training.config.documents import parse_yaml
from training.public_names import is_program, public_name

_FILES = ("config.yaml", "local-paths.json")  # 0.3.0 also wrote the second
_MAX_BYTES = 2**20
_PATH_START = re.compile(r"""^|:(?!//[^/])|/(?=[A-Za-z]:)|[\s=,;("']""")


def hidden(value: Any) -> Any:
    """The JSON value with a stand-in for each absolute path, and for each program's arguments."""
    return with_texts_changed(value, _hidden)


def revealed(value: Any, folder: Path) -> Any:
    """The JSON value with the paths and arguments that the folder's config has back in their places."""
    texts: set[str] = set()
    for name in _FILES:
        with contextlib.suppress(SchottenError):
            with_texts_changed(parse_yaml(read_text(folder / name, _MAX_BYTES), name).value, texts.add)
    known = {_hidden(secret): secret for text in texts if (secret := text if is_program(text) else _path_in(text))}

    def reveal(text: str) -> str:
        return next((text.removesuffix(name) + secret for name, secret in known.items() if text.endswith(name)), text)

    return with_texts_changed(value, reveal)


def _hidden(text: str) -> str:
    """A stand-in keeps a file's name. A folder's could be the user's own."""
    if is_program(text):
        return public_name(text)
    if not (path := _path_in(text)):
        return text
    name = PurePath(path).name if PurePath(path).suffix else ""
    return f"{text.removesuffix(path)}<{hashlib.sha256(ascii(path).encode()).hexdigest()[:8]}>/{name}"


def _path_in(text: str) -> str:
    """The text from its first absolute path on, as in `sample:/runs/a` or `--data=/a`. `s3://bucket/a` has none."""
    tails = (text[start.end() :] for start in _PATH_START.finditer(text))
    return next((tail for tail in tails if os.path.isabs(tail) and PurePath(tail).name[:1].strip()), "")


def with_texts_changed(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {with_texts_changed(key, change): with_texts_changed(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_texts_changed(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
