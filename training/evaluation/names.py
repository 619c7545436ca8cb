"""Agents' names in records and pictures, which people share."""

import hashlib
import os
import re
from pathlib import PureWindowsPath

_ABSOLUTE_PATH = re.compile(r"(?:^|(?<=[:=]))(?:/(?!/)|[A-Za-z]:\\|\\\\).*|^(?:[A-Za-z]:/|//).*", re.DOTALL)


def public_name(name: str) -> str:
    """The name with `/home/ada/runs/a/best.safetensors` as `a/best#1f0c9e`. The digits tell such paths apart."""
    return _ABSOLUTE_PATH.sub(_shortened, name)


def _shortened(found: re.Match[str]) -> str:
    stem = found[0].removesuffix(".safetensors")
    path = PureWindowsPath(stem)  # which reads both kinds of separator
    folder = "" if path.parent == PureWindowsPath(os.path.expanduser("~")) else path.parent.name
    digits = hashlib.sha256(stem.encode(errors="backslashreplace")).hexdigest()[:6]
    return f"{folder}/{path.name}#{digits}".removeprefix("/")
