"""`exec:COMMAND`: an agent in any language. docs/agents.md has the protocol."""

import contextlib
import errno
import functools
import json
import os
import re
import shlex
import shutil
import weakref
from typing import Any

import numpy as np

from schotten_env.bots.base import CheckedAgent, Observation, answer_each, each_observation
from schotten_env.bots.draws import Keys
from schotten_env.bots.specs import AgentSource, AgentSpec
from schotten_env.core.notation import MOVE_TEXTS, parse_move
from schotten_env.core.worlds import visible_position
from schotten_env.errors import IllegalMove, SchottenError, printable, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Integers
from training.agents.processes import LineProcess
from training.public_names import lacks_arguments

PROTOCOL_VERSION = 1
MOVE_SECONDS, MAX_MOVE_SECONDS = 10, 86_400
START_SECONDS = 10.0  # that its first answer gets on top of the limit

_PROGRAM = re.compile(r"exec:(?:(-?[0-9]*\.?[0-9]+):)?(.*)", re.DOTALL)
_ONE_LINE = "Print one move for each request on stdout, and all else on stderr."
_WHY_NOT_STARTED: dict[int | None, str] = {  # for a file that is there
    errno.ENOENT: "the interpreter that its first line names is missing",
    errno.ENOEXEC: "it is no program for this system, or a script that does not begin with #!. Name its interpreter",
}


class ProgramSpec(AgentSpec):
    runs_code = True

    def __init__(self, text: str) -> None:
        [(seconds, self.command)] = _PROGRAM.findall(text)
        self.text, self.seconds = text, float(seconds or MOVE_SECONDS)  # for each move
        if not 0 < self.seconds <= MAX_MOVE_SECONDS:
            raise SchottenError(f"Agent {shown(text)}: the time limit must be above 0 and at most a day, in seconds.")

    def load(self, rules: Rules, trust_code: bool) -> AgentSource:
        _command_of(self)  # so that a bad one is refused now
        return AgentSource(self.text, rules, functools.partial(ProgramAgent, self), runs_code=True)


class ProgramAgent(CheckedAgent):
    """The program starts at the first move. After a late or unreadable answer it is started anew, since its next line
    could belong to either request."""

    is_remote = True
    _exit_seconds = 1.5  # that a crashing program may take to end
    _process: LineProcess | None = None

    def __init__(self, name: ProgramSpec, _seed: int = 0) -> None:
        self._name, self._command = name, _command_of(name)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_process": None}

    def close(self) -> None:
        """End the program. Another move would start it again."""
        if self._process:
            self._process.end()

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        return np.array(answer_each(self._move, each_observation({"observation": observations, "action_mask": masks})))

    def _move(self, obs: Observation) -> int:
        seconds, legal = self._name.seconds, [MOVE_TEXTS[action] for action in np.flatnonzero(obs["action_mask"])]
        request = {"version": PROTOCOL_VERSION, "seconds": seconds, "position": visible_position(obs["observation"])}
        if (process := self._process) is None or not process.is_ours:
            process, seconds = self._start(), seconds + START_SECONDS
        try:
            action = _exchange(process, json.dumps(request | {"legal_moves": legal}), seconds)
        except EOFError:
            raise self._crash(process) from None
        except IllegalMove as error:
            if process.is_crashing(self._exit_seconds):
                raise self._crash(process, f" {error}") from None
            self._exit_seconds = 0.1  # a program that often errs would slow the match
            process.end(patience=0)
            raise IllegalMove(f"{error}{_stderr(process)}") from None
        except BaseException:
            process.end(patience=0)
            raise
        if MOVE_TEXTS[action] not in legal:
            raise IllegalMove(f"The program answered {MOVE_TEXTS[action]}, not one of legal_moves.{_stderr(process)}")
        return action

    def _crash(self, process: LineProcess, last_words: str = "") -> SchottenError:
        status = process.end()
        how = "closed its stdout" if status is None else f"ended with status {status}"
        return SchottenError(f"Agent {shown(self._name.text)} {how} before it answered.{last_words}{_stderr(process)}")

    def _start(self) -> LineProcess:
        try:
            self._process = LineProcess(self._command)
        except OSError as error:
            cause = _WHY_NOT_STARTED.get(error.errno, error.strerror)
            raise SchottenError(f"Agent {shown(self._name.text)} cannot be started: {cause}.") from None
        weakref.finalize(self, self._process.end)
        return self._process


def _exchange(process: LineProcess, request: str, seconds: float) -> int:
    if process.has_spoken_unasked:
        raise IllegalMove(f"The program printed {shown(process.receive(0))} without being asked. {_ONE_LINE}")
    process.send(request)
    try:
        line = process.receive(seconds)
    except TimeoutError:
        raise IllegalMove(
            f"The program gave no answer within its time limit, {seconds:g} s. It must end each answer with a line "
            "break, and flush it. For a longer limit, write exec:SECONDS:COMMAND."
        ) from None
    try:
        return parse_move(line.strip('"'))
    except IllegalMove:
        raise IllegalMove(f"The program printed {shown(line)}, which is no move. {_ONE_LINE}") from None


def _stderr(process: LineProcess) -> str:
    return f" Its stderr ends:\n{printable(process.stderr)}" if process.stderr else ""


def _command_of(name: ProgramSpec) -> list[str]:
    """Split as a shell would split it, though none runs. On Windows a backslash is an ordinary character."""
    if lacks_arguments(name.text):
        raise SchottenError(
            f"Agent {shown(name.text)} lacks its arguments, which only its run's config.yaml holds. "
            "Put that file back, or name the agent in full."
        )
    lexer = shlex.shlex(name.command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", lexer.escape.replace(os.sep, "")
    try:
        words = [os.path.expanduser(word) for word in lexer]
    except ValueError as error:
        raise SchottenError(f"Agent {shown(name.text)}: cannot split the command. {error}.") from None
    if not words:
        raise SchottenError("'exec:' needs a command after it, as in \"exec:node bot.js\".")
    if (program := shutil.which(words[0])) is None:
        advice = "Name one on the PATH, or give its path, as in exec:./bot."
        if os.path.dirname(words[0]) and os.path.isfile(words[0]):
            advice = "That file is not executable. Make it so, or name its interpreter first."
        raise SchottenError(
            f"Agent {shown(name.text)}: there is no program {shown(words[0])} that can be run. {advice}"
        )
    with contextlib.suppress(OSError), open(program, "rb") as file:
        if (line := file.readline(256)).startswith(b"#!") and line.endswith(b"\r\n"):
            raise SchottenError(
                f"Agent {shown(name.text)} cannot be started: the script has Windows line endings (CRLF), which spoil "
                "its #! line. Save it with LF, or name its interpreter first."
            )
    return [program, *words[1:]]
