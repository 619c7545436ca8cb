"""Text files as editors and other systems really save them, read with limits and with errors that say where."""

import codecs
import json
import os
import re
from typing import Any, NoReturn, TypeAlias

from schotten_env.errors import SchottenError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_NESTING = 32

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRING_OR_BRACKET = re.compile(r'("(?:[^"\\]|\\.)*+")(\s*:)?|[\[\]{}]')


def read_text(path: PathLike, max_bytes: int) -> str:
    """A file's text, without a byte-order mark and with every line ending as a line feed."""
    try:
        with open(os.fspath(path), "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > max_bytes
            data = b"" if too_large else file.read(max_bytes + 1)
    except FileNotFoundError:
        raise SchottenError(f"{path}: no such file. Check the path.") from None
    except (OSError, ValueError) as error:
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", None) or error
        raise SchottenError(f"{path}: cannot be read ({cause}). Name a readable file.") from None
    if too_large or len(data) > max_bytes:
        raise SchottenError(f"{path}: larger than the limit of {max_bytes:,} bytes. Is it the right file?")
    return _decode(data, path).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def parse_json(text: str, where: str) -> Any:
    """The value of a JSON text. `where` begins each error: a file's name, with a line number if `text` is one line."""

    def refuse_constant(name: str) -> NoReturn:
        raise SchottenError(f"{where}: {name} is not a JSON number. Write a finite one.")

    if not text.strip():
        raise SchottenError(f"{where}: empty, where JSON was expected.")
    try:
        value = json.loads(text, parse_constant=refuse_constant)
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


def _decode(data: bytes, path: PathLike) -> str:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and data[:2].count(0) == 1:  # UTF-16 without a mark: our formats all begin in ASCII
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise SchottenError(f"{path}, line {line}: not {encoding.upper()} text. Save the file as UTF-8.") from None
    if "\0" in text:
        raise SchottenError(f"{path}: not a text file. Is it the right file?")
    return text


def _check_structure(text: str, where: str) -> None:
    """Refuse deep nesting and repeated keys in valid JSON. The standard parser cannot say where they are."""
    open_keys: list[set[str]] = []
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[2]:
            key = json.loads(token[1])
            if key in open_keys[-1]:
                raise SchottenError(f"{_place(text, token.start(), where)}: key {key!r:.40} is repeated. Keep one.")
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
