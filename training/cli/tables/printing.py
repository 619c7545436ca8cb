"""Printing lines, tables and JSON."""

import json
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from schotten_env import __version__
from schotten_env.errors import printable
from schotten_env.rules import Rules
from schotten_env.starts import start_name


def print_json(results: Mapping[str, object], **settings: object) -> None:
    """The results, with the settings and the version that reproduce them."""
    print(json.dumps({**results, **settings, "version": __version__}, indent=2))


def describe_rules(rules: Rules, face_up: bool = False) -> str:
    usual = Rules(tactics=rules.tactics).to_dict()
    options = rules.to_dict() | ({} if rules.start is None else {"start": start_name(rules.start)})
    changes = [f"{name}={str(value).lower()}" for name, value in options.items() if value != usual.get(name)]
    return ", ".join(["tactic game" if rules.tactics else "base game", *changes, *["named cards face up"] * face_up])


def print_line(line: str) -> None:
    print(printable(line))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """The first column names things and wraps if it must. The others are numbers, and are never cut."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column(headers[0], overflow="fold")
    for header in headers[1:]:
        table.add_column(header, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    print()
    Console().print(table)
