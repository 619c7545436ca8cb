"""Players' names as the page shows them."""

import itertools
import operator
import re
from collections.abc import Sequence
from pathlib import PurePath

from schotten_env.errors import clipped, printable
from training.checkpoint import LATEST, SUFFIX

_LONGEST = 80
_SHORT = 14  # a name that fits anywhere
_PART = re.compile(r".+?(?:[-_/]|(?<!step) |$)", re.DOTALL)


def spelt(name: str) -> str:
    """A checkpoint's path becomes its run's name and its own."""
    if (path := re.sub(r"#[0-9a-f]{6}$", SUFFIX, name)).endswith(SUFFIX):
        style, _, path = re.sub(r"(^|:)[A-Za-z]:(?=[/\\])", r"\1", path).rpartition(":")  # without a drive
        run, file = PurePath(path).parent.name, PurePath(path).stem
        name = f"{style}: " * bool(style) + f"{run} " * bool(run) + checkpoint_title(file)
    return clipped(printable(name), _LONGEST)


def checkpoint_title(stem: str) -> str:
    step = re.fullmatch(r"step-([0-9]{1,18})", stem)
    return f"step {int(step[1]):,}" if step else "latest" if stem + SUFFIX == LATEST else stem


def told_apart(names: Sequence[str]) -> list[str]:
    """Two long names without the start that they share. What differs then comes first, where it is never cut off."""
    one, other = parts = [_PART.findall(name) for name in names]
    shared = len([*itertools.takewhile(bool, map(operator.eq, one[:-1], other[:-1]))])
    if not shared or max(map(len, names)) <= _SHORT:
        return list(names)
    lead = "" if one[shared - 1].endswith(" ") else "…"
    return [lead + "".join(each[shared:]) for each in parts]
