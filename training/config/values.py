"""The settings whose values have a grammar of their own: code, members of a pool, starts and devices."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from schotten_env.starts import find_start

MAX_WEIGHT = 1e6

_CODE_NAME = r"^[\w.]+:[\w.]+$"


def code_parts(code: Any) -> tuple[str, dict[str, Any]]:
    """The name and the keyword arguments in `module:Name`, or in `{module:Name: {option: value}}`."""
    [(name, options)] = code.items() if isinstance(code, dict) and len(code) == 1 else [(code, None)]
    if not (isinstance(name, str) and re.fullmatch(_CODE_NAME, name) and isinstance(options, dict | None)):
        raise ValueError("should look like module:Name, or like {module:Name: {option: value}}")
    return name, options or {}


def _checked_code(code: Any) -> Any:
    name, options = code_parts(code)
    return {name: options} if options else name


def member_parts(member: Any) -> tuple[str, float]:
    """The agent and its weight in `agent`, or in `{agent: weight}`."""
    [(name, weight)] = member.items() if isinstance(member, dict) and len(member) == 1 else [(member, 1)]
    if not (isinstance(name, str) and type(weight) in (int, float) and 0 <= weight <= MAX_WEIGHT):
        raise ValueError(f"should be an agent's name, or {{name: weight}} with a weight from 0 to {MAX_WEIGHT:,.0f}")
    return name, weight


def _checked_member(member: Any) -> Any:
    name, weight = member_parts(member)
    return name if weight == 1 else {name: weight}


def _listed(members: Any) -> Any:
    return [{name: weight} for name, weight in members.items()] if isinstance(members, dict) else members


def _checked_device(device: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9][0-9]?))?", device):
        raise ValueError("should be 'auto', 'cpu', 'cuda', or a numbered GPU such as 'cuda:1'")
    return device


def _checked_start(start: Any) -> Any:
    if start in (None, "none"):
        return None
    find_start(start)
    return start


CodeName = Annotated[str, Field(pattern=_CODE_NAME)]
Code = Annotated[Any, AfterValidator(_checked_code)]
Members = Annotated[tuple[Annotated[Any, AfterValidator(_checked_member)], ...], BeforeValidator(_listed)]
Start = Annotated[str | dict[str, Any] | None, AfterValidator(_checked_start)]
Device = Annotated[str, AfterValidator(_checked_device)]
