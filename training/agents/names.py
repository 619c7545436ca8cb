"""The one parser of the texts that name agents. It opens no file. docs/evaluation.md has the table of names."""

import os
import re
from typing import NamedTuple, TypeAlias

from schotten_env.bots import is_bot_name
from schotten_env.bots.noisy import split_noisy
from schotten_env.errors import SchottenError, shown

CHAMPION_NAMES = ("champion", "champion-v1", "champion-v2")
NASH, NASH_FACE_UP = NASH_NAMES = "nash", "nash:face-up"
MOVE_SECONDS, MAX_MOVE_SECONDS = 10, 86_400  # for a program

_PROGRAM = re.compile(r"exec:(?:(-?[0-9]*\.?[0-9]+):)?(.*)", re.DOTALL)
_STYLED = re.compile(r"(sample|search):(?:(-?\d{1,12}):)?(.*)", re.DOTALL)


class BotName(NamedTuple):
    text: str


class UserName(NamedTuple):
    text: str  # py:module:function, and perhaps :ARGUMENT


class ProgramName(NamedTuple):
    text: str
    seconds: float  # for each move
    command: str


class NetworkName(NamedTuple):
    style: str | None  # "sample", "search", or None for the best move
    worlds: int | None
    checkpoint: str

    @property
    def text(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


class NoisyName(NamedTuple):
    share: float
    agent: "PlainName"


PlainName: TypeAlias = BotName | UserName | ProgramName | NetworkName
AgentName: TypeAlias = PlainName | NoisyName


def parse_agent(text: str | os.PathLike[str]) -> AgentName:
    """What a text asks for. Names are tried before paths, and a path object is always a path."""
    if not isinstance(text, str):
        return NetworkName(None, None, os.path.abspath(text) if str(text) in CHAMPION_NAMES else os.fspath(text))
    share, text = split_noisy(text)
    return _parse_plain(text) if share is None else NoisyName(share, _parse_plain(text))


def _parse_plain(text: str) -> PlainName:
    if _is_bot(text):
        return BotName(text)
    if text.startswith("py:"):
        return UserName(text)
    if program := _PROGRAM.fullmatch(text):
        if not 0 < (seconds := float(program[1] or MOVE_SECONDS)) <= MAX_MOVE_SECONDS:
            raise SchottenError(f"Agent {shown(text)}: the time limit must be above 0 and at most a day, in seconds.")
        return ProgramName(text, seconds, program[2])
    if (styled := _STYLED.fullmatch(text)) is None:
        return NetworkName(None, None, text)
    style, worlds, checkpoint = styled.groups()
    if not checkpoint or _is_bot(checkpoint) or checkpoint.startswith(("py:", "exec:", "noisy:", "sample:", "search:")):
        raise SchottenError(f"Agent {shown(text)}: '{style}:' needs a checkpoint after it, as in {style}:champion.")
    if worlds is not None and style == "sample":
        raise SchottenError(f"Agent {shown(text)}: only 'search:' takes a count. Use sample:{checkpoint:.80}.")
    return NetworkName(style, None if worlds is None else int(worlds), checkpoint)


def _is_bot(text: str) -> bool:
    return is_bot_name(text) or text in NASH_NAMES


def without_noise(name: AgentName) -> PlainName:
    return name.agent if isinstance(name, NoisyName) else name


def checkpoint_of(text: str | os.PathLike[str]) -> str | None:
    """The checkpoint in an agent's text, if it has one."""
    name = without_noise(parse_agent(text))
    return name.checkpoint if isinstance(name, NetworkName) else None
