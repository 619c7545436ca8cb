"""Reading text files, with limits and with errors that say where."""

import json
import os
import re
from typing import Any, NoReturn, TypeAlias

from schotten_env.errors import SchottenError, shown

PathLike: TypeAlias = str | os.PathLike[str]

MAX_NESTING = 32
MAX_POSITION_BYTES = 1 << 20

_STRING_OR_BRACKET = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[\[\]{}]')


def read_text(path: PathLike, max_bytes: int) -> str:
    """A file's text, without a byte-order mark and with every line ending as a line feed."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > max_bytes
            data = b"" if too_large else file.read(max_bytes + 1)
    except FileNotFoundError:
        raise SchottenError(f"{path}: no such file. Check the path.") from None
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", None) or error
        raise SchottenError(f"{path}: cannot be read ({cause}). Name a readable file.") from None
    if too_large or len(data) > max_bytes:
        raise too_large_error(path, max_bytes)
    return decode_text(data, path)


def too_large_error(path: PathLike, max_bytes: int) -> SchottenError:
    return SchottenError(f"{path}: larger than the limit of {max_bytes:,} bytes. Is it the right file?")


def parse_json(text: str, where: str, finite: bool = True) -> Any:
    """The value of a JSON text. `where` begins each error: a file's name, with a line number if `text` is one line."""

    def refuse_constant(name: str) -> NoReturn:
        raise SchottenError(f"{where}: {name} is not a JSON number. Write a finite one.")

    if not text.strip():
        raise SchottenError(f"{where}: empty, where JSON was expected.")
    try:
        value = json.loads(text, parse_constant=refuse_constant if finite else None)
    except SchottenError:
        raise
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise SchottenError(f"{_place(text, error.pos, where)}: not valid JSON ({cause}).") from None
    except RecursionError:
        raise SchottenError(f"{where}: nested more than {MAX_NESTING} deep. Is it the right file?") from None
    except ValueError:
        raise SchottenError(f"{where}: a number has too many digits. Is it the right file?") from None
    _check_structure(text, where)
    return value


def without_point(value: Any) -> Any:
    """Some JSON writers give 7 as 7.0. From 2**53 on that may have lost digits, so it stays a float."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value


def decode_text(data: bytes, path: PathLike) -> str:
    """As `read_text` gives a file with these contents."""
    try:
        text = data.decode(json.detect_encoding(data))  # right for any text that begins in ASCII, as our formats do
    except UnicodeDecodeError as error:
        if error.encoding == "utf-8" and b"\0" in data:
            raise _not_text(path) from None
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise SchottenError(f"{path}, line {line}: not {error.encoding.upper()} text. Save it as UTF-8.") from None
    if "\0" in text:
        raise _not_text(path)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _not_text(path: PathLike) -> SchottenError:
    return SchottenError(f"{path}: not a text file, so no record, position or config. Is it the right file?")


def _check_structure(text: str, where: str) -> None:
    """Refuse deep nesting and repeated keys in valid JSON. The standard parser cannot say where they are."""
    open_keys: list[set[str]] = []
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[2]:
            key = json.loads(token[1])
            if key in open_keys[-1]:
                raise SchottenError(f"{_place(text, token.start(), where)}: key {shown(key)} is repeated. Keep one.")
            open_keys[-1].add(key)
        elif token[0] in ("]", "}"):
            open_keys.pop()
        elif not token[1]:
            open_keys.append(set())
            if len(open_keys) > MAX_NESTING:
                place = _place(text, token.start(), where)
                raise SchottenError(f"{place}: nested more than {MAX_NESTING} deep. Is it the right file?")


def _place(text: str, offset: int, where: str) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"{where}, line {line}" if "\n" in text.rstrip() else where
