"""Agents' names in records, checkpoints and pictures, which people share."""

import hashlib
import os
import re
from pathlib import PureWindowsPath

_ABSOLUTE_PATH = re.compile(r"(?:^|(?<=[:=]))(?:/(?!/)|[A-Za-z]:\\|\\\\).*|^(?:[A-Za-z]:/|//).*", re.DOTALL)
_PROGRAM = re.compile(r"((?:noisy:[^:]*:)?exec:(?:[\d.]+:)?)(.*)", re.DOTALL)
_WORD = re.compile(r""""[^"]*"|'[^']*'|(?:\\ |\S)+""")


def is_program(name: str) -> bool:
    return bool(_PROGRAM.fullmatch(name))


def lacks_arguments(name: str) -> bool:
    """Whether this is a program's public name, which cannot be run."""
    return is_program(name) and bool(re.search(r"#[0-9a-f]{6}$", name))


def public_name(name: str) -> str:
    """The name with `/home/ada/runs/a/best.safetensors` as `a/best#1f0c9e`. The digits tell such paths apart."""
    if not (program := _PROGRAM.fullmatch(name)):
        return _ABSOLUTE_PATH.sub(_shortened, name)
    # A command's arguments may hold a key, so only the program and its script are kept.
    words = [PureWindowsPath(word.strip("'\"")).name for word in _WORD.findall(program[2])[:2]]
    short = " ".join(words[:1] + [word for word in words[1:] if re.fullmatch(r"\w[\w-]*\.\w{1,4}(#\w{6})?", word)])
    return name if short == program[2] else f"{program[1]}{short}#{_digits(name)}"


def _shortened(found: re.Match[str]) -> str:
    stem = found[0].removesuffix(".safetensors")
    path = PureWindowsPath(stem)  # which reads both kinds of separator
    folder = "" if path.parent == PureWindowsPath(os.path.expanduser("~")) else path.parent.name
    return f"{folder}/{path.name}#{_digits(stem)}".removeprefix("/")


def _digits(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:6]
