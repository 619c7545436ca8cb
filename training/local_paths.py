"""Keeping a config's absolute paths, and the arguments of its programs, out of its checkpoints, which get shared.

A checkpoint holds a stand-in for each, such as `<3fa2c1d0>/latest.safetensors`. The paths stay in a file beside it.
The arguments, which may hold a key, stay in config.yaml alone.
"""

import contextlib
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath
from typing import Any

from schotten_env.errors import SchottenError
from schotten_env.files import parse_json, read_text
from training.config.documents import parse_yaml
from training.public_names import is_program, public_name

LOCAL_PATHS = "local-paths.json"

_FORMAT_VERSION = 1
_MAX_BYTES = 2**20
_PATH_START = re.compile(r"""^|:(?!//[^/])|[\s=,;("']""")


def hidden(value: Any) -> Any:
    """The JSON value with a stand-in for each absolute path, and for each program's arguments."""

    def hide(text: str) -> str:
        if is_program(text):
            return public_name(text)
        return text.removesuffix(path) + _stand_in(path) if (path := _path_in(text)) else text

    return with_texts_changed(value, hide)


def revealed(value: Any, folder: Path) -> Any:
    """The JSON value with the paths and arguments that the folder knows back in their places."""
    texts = _texts_in(_read(folder))
    known = {_stand_in(path): path for text in texts if (path := _path_in(text))}
    programs = {public_name(text): text for text in texts if is_program(text)}

    def reveal(text: str) -> str:
        if text in programs:
            return programs[text]
        return next((text.removesuffix(name) + path for name, path in known.items() if text.endswith(name)), text)

    return with_texts_changed(value, reveal)


def paths_in(value: Any) -> set[str]:
    return {_path_in(text) for text in _texts_in(value) if not is_program(text)} - {""}


def known_paths(folder: Path) -> set[str]:
    """A run's config has its present paths too, so either file will do."""
    return paths_in(_read(folder))


def _read(folder: Path) -> list[Any]:
    found = []
    with contextlib.suppress(SchottenError):
        found.append(parse_json(read_text(folder / LOCAL_PATHS, _MAX_BYTES), LOCAL_PATHS))
    with contextlib.suppress(SchottenError):
        found.append(parse_yaml(read_text(folder / "config.yaml", _MAX_BYTES), "config.yaml").value)
    return found


def _texts_in(value: Any) -> set[str]:
    found: set[str] = set()
    with_texts_changed(value, found.add)
    return found


def paths_file(paths: Iterable[str]) -> bytes:
    return json.dumps({"version": _FORMAT_VERSION, "paths": sorted(paths)}, indent=1).encode()


def _path_in(text: str) -> str:
    """The text from its first absolute path on, as in `sample:/runs/a` or `--data=/a`. `s3://bucket/a` has none."""
    tails = (text[start.end() :] for start in _PATH_START.finditer(text))
    return next((tail for tail in tails if os.path.isabs(tail) and PurePath(tail).name[:1].strip()), "")


def _stand_in(path: str) -> str:
    """It keeps a file's name. A folder's could be the user's own."""
    name = PurePath(path).name if PurePath(path).suffix else ""
    return f"<{hashlib.sha256(ascii(path).encode()).hexdigest()[:8]}>/{name}"


def with_texts_changed(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {with_texts_changed(key, change): with_texts_changed(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_texts_changed(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
