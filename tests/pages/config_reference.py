"""The reference's table of every config key."""

import json
import typing
from typing import Any, Literal

from pydantic.fields import FieldInfo

from training.config.loading import settings_of

_COLUMNS = "| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n"
_LIMITS = {"gt": "above {}", "ge": "from {}", "lt": "to below {}", "le": "to {}", "multiple_of": "in steps of {}"}


def keys() -> str:
    rows = [
        f"| `{key}` | `{_yaml(field.default)}` | {_allowed(field)} | {field.description} |\n"
        for key, field in settings_of()
    ]
    return "".join(["## Config keys\n\n", _COLUMNS, *rows])


def _yaml(value: Any) -> str:
    if type(value) is int and value >= 100_000:
        return f"{value:_}"
    return value if isinstance(value, str) else json.dumps(value)


def _allowed(field: FieldInfo) -> str:
    if typing.get_origin(field.annotation) is Literal:
        return ", ".join(f"`{choice}`" for choice in typing.get_args(field.annotation))
    if field.annotation is bool:
        return "`true`, `false`"
    limits = {
        name: getattr(rule, name) for rule in field.metadata for name in (*_LIMITS, "max_length") if hasattr(rule, name)
    }
    if "max_length" in limits:
        return f"a list of up to {limits['max_length']}"
    return " ".join(words.format(_number(limits[name])) for name, words in _LIMITS.items() if name in limits)


def _number(number: float) -> str:
    if number > 2**32 and number == 2 ** (int(number).bit_length() - 1):
        return f"2^{int(number).bit_length() - 1}"
    return f"{number:,}" if number < 1e9 else f"{number:.0e}".replace("+", "")
