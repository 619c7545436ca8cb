"""The errors that a user can fix, and the wording that they share. The command line shows them without a traceback."""

import difflib
import numbers
import reprlib
import sys
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

_LONGEST_SHOWN = 60
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = _LONGEST_SHOWN


class SchottenError(ValueError):
    """Bad input of any kind. The message names the thing, the cause and the way out."""


class IllegalMove(SchottenError):
    """A move that the rules do not allow now. The game is unchanged."""


def shown(value: object) -> str:
    """A user's value for a message: quoted, short, and with nothing in it that a terminal would act on."""
    try:
        return printable(_BRIEF.repr(value))[:_LONGEST_SHOWN]
    except ValueError:  # Python refuses to print very long integers
        return "a huge number"


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot command a terminal. Line breaks stay."""
    return "".join(letter if _is_plain(letter) else ascii(letter)[1:-1] for letter in text)


def _is_plain(letter: str) -> bool:
    return letter.isprintable() or letter == "\n" or unicodedata.category(letter) == "Zs"  # a space of any width


def clipped(name: str, longest: int) -> str:
    """The end of a long name, which is the part that tells paths apart."""
    return name if len(name) <= longest else f"...{name[3 - longest :]}"


def did_you_mean(word: object, choices: Iterable[str], otherwise: str) -> str:
    """A sentence that suggests the choice nearest to a mistyped word, or `otherwise` if none is near."""
    return suggestion(nearest(word, choices), otherwise)


def nearest(word: object, choices: Iterable[str], cutoff: float = 0.6) -> list[str]:
    return difflib.get_close_matches(str(word)[:_LONGEST_SHOWN].lower(), list(choices), 1, cutoff)


def suggestion(near: list[str], otherwise: str) -> str:
    return f"Did you mean '{near[0]}'?" if near else otherwise


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """An integer of any type, but no boolean, as an `int` within the limits."""
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if is_whole and low <= int(value) and (high is None or int(value) <= high):
        return int(value)
    wanted = f"a whole number from {low}"
    if high is not None:
        wanted = {low: f"{low}", low + 1: f"{low} or {high}"}.get(high, f"{wanted} to {high:,}")
    raise SchottenError(f"{name} must be {wanted}, not {shown(value)}.")


def one_of(name: str, value: Any, choices: Sequence[Any], wanted: str = "") -> Any:
    """The value in Python's own type, checked to be one of the choices. `True` does not count as 1."""
    plain = value.item() if getattr(value, "shape", None) == () else value
    plain = int(plain) if isinstance(plain, numbers.Integral) and not isinstance(plain, bool) else plain
    if not any(type(plain) is type(choice) and plain == choice for choice in choices):
        raise SchottenError(
            f"{name} must be {wanted or 'one of ' + ', '.join(map(repr, choices))}, not {shown(value)}."
        )
    return plain


def warn(message: str) -> None:
    """Warn of something that is allowed but is seldom meant, at the line of the user's code that led to it."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("schotten_env", "training", "gymnasium")):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)
