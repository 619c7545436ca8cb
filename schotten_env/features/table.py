"""A table of named columns. It gives the width of a row, and the place and meaning of each number."""

from collections import namedtuple
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

Entries: TypeAlias = Mapping[str, "str | tuple[str, Table]"]  # a column's meaning, or a heading and a block of columns


class Column(NamedTuple):
    name: str
    meaning: str


class Table:
    """The tactic game's columns follow the base game's. Compiled code reads `places` as constants."""

    def __init__(self, base: Entries, tactic: Entries | None = None) -> None:
        self.base, self.tactic = base, tactic
        starts: dict[str, int] = {}
        self._columns: list[Column] = []
        for name, entry in (*base.items(), *(tactic or {}).items()):
            starts[name] = len(self._columns)
            self._columns += _expand(name, entry)
        self._base_width = starts[next(iter(tactic))] if tactic else len(self._columns)
        self.places: Any = namedtuple("Places", starts)(**starts)

    def columns(self, tactics: bool) -> list[Column]:
        return self._columns[: self.width(tactics)]

    def width(self, tactics: bool) -> int:
        return len(self._columns) if tactics else self._base_width


def _expand(name: str, entry: "str | tuple[str, Table]") -> Iterator[Column]:
    if isinstance(entry, str):
        yield Column(name, entry)
    else:
        heading, block = entry
        yield from (Column(f"{name}_{part.name}", f"{heading} {part.meaning}") for part in block.columns(False))
