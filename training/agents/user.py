"""Agents that users write: `py:my_module:make_agent`, or with an argument `py:my_module:make_agent:TEXT`."""

import contextlib
import functools
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from schotten_env.bots.base import (
    CheckedAgent,
    IllegalAnswers,
    Observation,
    action_array,
    answer_each,
    each_observation,
    is_remote,
    is_stateful,
)
from schotten_env.bots.draws import Keys
from schotten_env.bots.specs import USER_DEALS, AgentSource, AgentSpec
from schotten_env.errors import IllegalMove, SchottenError, shown
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Integers
from training import user_code


class UserSpec(AgentSpec):
    runs_code = True

    def load(self, rules: Rules, trust_code: bool) -> AgentSource:
        brings_rules = hasattr(find_factory(self.text), "trained_rules")
        return AgentSource(
            self.text, rules, functools.partial(UserAgent, self.text, rules), USER_DEALS, brings_rules, True
        )

    def trained_rules(self, rules: Rules) -> dict[str, Any]:
        """What the factory's own `trained_rules(argument)` gives, if it has one."""
        tell = getattr(find_factory(self.text), "trained_rules", None)
        with _blaming(self.text):
            return vars(tell("".join(self.text.split(":", 3)[3:]))) if tell else {}


class UserAgent(CheckedAgent):
    """A user's agent, with `act_batch` if it has none and with its name on its errors. All else is passed through."""

    def __init__(self, text: str, rules: Rules, seed: int) -> None:
        self._text = text
        factory = find_factory(text)
        argument = dict(zip(["argument"], text.split(":", 3)[3:], strict=False))
        with _blaming(text):
            self._agent = factory(seed, **argument, **rules.to_dict())
        if not callable(getattr(self._agent, "act", None)):
            raise SchottenError(f"Agent '{text}' must return an object with act(obs), not {shown(self._agent)}.")
        self.is_remote = is_remote(self._agent)

    def act(self, obs: Observation, /) -> int:
        with _blaming(self._text):
            answer = self._agent.act(obs)
        return int(action_array([answer], 1, self._text)[0])

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        obs, count = {"observation": observations, "action_mask": masks}, len(masks)
        if count > 1 and is_stateful(self._agent):
            raise SchottenError(
                f"Agent '{self._text}' has reset(), so one instance cannot play several games at once. "
                "Load an instance for each game, and use act()."
            )
        if is_stateful(self._agent) or not hasattr(self._agent, "act_batch"):
            return action_array(answer_each(self.act, each_observation(obs)), count, self._text)
        with _blaming(self._text):
            answers = self._agent.act_batch(obs)
        return action_array(answers, count, self._text)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # copy and pickle ask for their hooks before there is an agent
            raise AttributeError(name)
        found = getattr(self._agent, name)
        return _blaming(self._text)(found) if name in ("probabilities", "reset") and callable(found) else found


def find_factory(text: str) -> Callable[..., Any]:
    """The function or class that `py:module:name` names. The module is installed, or in the current folder."""
    if text.count(":") < 2:
        raise SchottenError(f"Agent {shown(text)} must look like py:my_module:make_agent.")
    try:
        return user_code.import_named(":".join(text.split(":")[1:3]))
    except SchottenError as error:
        if not isinstance(error.__cause__, Exception):
            raise
        raise _failure(text, error.__cause__) from error.__cause__


@contextlib.contextmanager
def _blaming(text: str) -> Iterator[None]:
    try:
        yield
    except IllegalAnswers:
        raise
    except Exception as error:
        raise _failure(text, error) from error


def _failure(text: str, error: Exception) -> SchottenError:
    """One line for an error in a user's code, which points at the deepest line of their own module."""
    module = sys.modules.get(text.split(":")[1])
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "importlib" not in frame.filename]
    theirs = [frame for frame in frames if frame.filename == getattr(module, "__file__", None)]
    theirs = theirs or [
        frame for frame in frames if frame.filename not in (__file__, user_code.__file__, contextlib.__file__)
    ]
    place = f" at {theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else ""
    kind = IllegalMove if isinstance(error, IllegalMove) else SchottenError
    return kind(f"Agent '{text}' failed{place}: {type(error).__name__}: {error!s:.300}")
