"""Which move an answer plays: the one on its last line. No prose is read, so no move is played by mistake."""

import contextlib
import json
import re
import unicodedata

import numpy as np

from schotten_env.bots.base import Observation
from schotten_env.core.notation import MOVE_TEXTS, parse_move
from schotten_env.core.refusals import refusal
from schotten_env.core.worlds import some_world
from schotten_env.engine.calls import REFUSED, step_game
from schotten_env.errors import IllegalMove

MAX_ANSWER = 100_000  # characters, after the model's thinking

_THINKING_TAG = re.compile(
    r"<(/?)(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad|analysis)(?: [^<>]*)?>|\[(/?)think\]"
)
_MARKUP = re.compile(
    r"```(?:json|text|plaintext)?|\\(?:text|math)[a-z]*|\\[(),;]|^\s*(?:#+|>|[-=]{3,})|[*_`$\\{}\[\]\"'\u2018\u2019\u201c\u201d]"
    r"|</?(?:b|i|u|em|strong|mark|code|pre|p|h\d|br|span|div|move|action|answer|final_answer)(?: [^<>]*|/)?>"
    r"|<(?=\w+@)|(?<=@\d)>"
)
_BULLET = re.compile(r"^\s*\*\s")
_LABEL = r"(?:(?:my|the) )?(?:(?:final|best|chosen) )?(?:move|answer|action)"
_LABELLED = re.compile(rf"(?:^(?:[-+•] )?|.*[.!?] ){_LABEL} ?[:=](.*?)(?:\([^()@]*\))?")  # and any remark
_BEFORE_A_BOX = re.compile(rf"(?:.*[.!?] ?)?(?:(?:so|thus|therefore),? ?)?(?:{_LABEL}(?: is)?|i (?:play|choose))? ?:?")


def find_move(answer: str, obs: Observation) -> int:
    """The action that an answer plays. `IllegalMove` says why there is none, in words for the one who gave it."""
    legal = {MOVE_TEXTS[action] for action in np.flatnonzero(obs["action_mask"])}
    action = parse_move(_move_on(_last_line(answer)).strip())
    move = MOVE_TEXTS[action]
    if move in legal:
        return action
    if f"move {move}" in legal:  # `Move: G4@5` for the Strategist's `move G4@5`: the label doubles as the verb
        return parse_move(f"move {move}")
    if step_game(world := some_world(obs["observation"]), action) == REFUSED:
        raise refusal(world, action)
    raise IllegalMove(f"{move} is not among the legal moves.")  # a mask may leave some out


def _last_line(answer: str) -> str:
    """The answer's last line, in lower case. A line of mere markup, such as a code fence, does not count."""
    *earlier, reply = _THINKING_TAG.split(unicodedata.normalize("NFKC", answer).lower())
    if earlier and "/" not in earlier[-2:]:
        raise IllegalMove("The answer breaks off in its thinking.")
    if len(reply) > MAX_ANSWER:
        raise IllegalMove(f"The answer is longer than {MAX_ANSWER:,} characters.")
    for line in reversed(reply.splitlines()):
        if line.strip() == "}":  # JSON on several lines counts as one
            return reply[reply.rfind("\n{") + 1 : reply.rfind("}") + 1]
        if _without_markup(line):
            return line
    raise IllegalMove("The answer is empty.")


def _move_on(line: str) -> str:
    """The text that a line gives as its move: as JSON, boxed, labelled or alone."""
    with contextlib.suppress(ValueError, RecursionError, AttributeError):
        [move] = {value for key, value in json.loads(line.strip("` ")).items() if _is_label(key, value)}
        return _without_markup(move)
    if len(parts := line.split(r"\boxed")) == 2 and _BEFORE_A_BOX.fullmatch(_without_markup(parts[0])):
        line = parts[1]
    text = "" if "\n" in line else _without_markup(line).rstrip(".! ")
    if labelled := _LABELLED.fullmatch(text):
        return labelled[1]
    with contextlib.suppress(IllegalMove):
        parse_move(text)
        return text
    raise IllegalMove("The answer's last line must be 'Move:' and then one move, with nothing else on it.")


def _is_label(key: str, value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(_LABEL, _without_markup(key)))


def _without_markup(line: str) -> str:
    """The line as plain text. A bullet stays, since the last of a list of options is not a choice."""
    return " ".join(_MARKUP.sub(" ", _BULLET.sub("- ", line)).split())
