"""Reading text files, with limits and with errors that say where."""

import collections
import json
import os
from typing import Any, TypeAlias

from schotten_env.errors import SchottenError, shown

PathLike: TypeAlias = str | os.PathLike[str]

MAX_POSITION_BYTES = 1 << 20


def read_text(path: PathLike, max_bytes: int, errors: str = "strict") -> str:
    """A file's text, without a byte-order mark and with line feeds. `errors` is that of `bytes.decode`."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise SchottenError(f"{path}: no such file. Check the path.") from None
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", None) or error
        raise SchottenError(f"{path}: cannot be read ({cause}). Name a readable file.") from None
    if len(data) > max_bytes:
        raise SchottenError(f"{path}: larger than the limit of {max_bytes:,} bytes. Is it the right file?")
    return decode_text(data, path, errors)


def parse_json(text: str, where: str) -> Any:
    """The value of a JSON text. `where` begins each error: a file's name, with a line number if `text` is one line."""
    if not text.strip():
        raise SchottenError(f"{where}: empty, where JSON was expected.")
    try:
        return json.loads(text, object_pairs_hook=_with_each_key_once)
    except json.JSONDecodeError as error:
        place = f"{where}, line {error.lineno}" if "\n" in text.rstrip() else where
        raise SchottenError(
            f"{place}: not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})."
        ) from None
    except RecursionError:
        raise SchottenError(f"{where}: nested too deeply. Is it the right file?") from None
    except ValueError as error:
        raise SchottenError(f"{where}: {error!s:.100}") from None


def _with_each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        [(repeated, _)] = collections.Counter(key for key, _ in pairs).most_common(1)
        raise SchottenError(f"key {shown(repeated)} is repeated. Keep one.")
    return found


def without_point(value: Any) -> Any:
    """A whole float as an `int`, since some JSON writers give 7 as 7.0. A float of 2**53 or more stays one."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def decode_text(data: bytes, path: PathLike, errors: str = "strict") -> str:
    """The text of a file with these contents, as `read_text` gives it."""
    try:
        text = data.decode(json.detect_encoding(data), errors)  # our formats all begin in ASCII, as that needs
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        advice = "Is it the right file? If so, save it as UTF-8."
        raise SchottenError(f"{path}, line {line}: not {error.encoding.upper()} text. {advice}") from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
