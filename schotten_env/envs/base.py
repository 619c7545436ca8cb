"""What all the environments share: options that cannot change, threads, and pickles."""

import copy
import functools
import inspect
import operator
from typing import Any, Self, cast

from schotten_env.core.states import MAX_GAMES
from schotten_env.envs.episodes import RENDER_MODES, Episodes
from schotten_env.errors import SchottenError, did_you_mean, shown, whole_number
from schotten_env.legacy import upgraded_environment
from schotten_env.rules import OPTIONS, Rules
from schotten_env.threads import Method, Threads, with_own_threads

METADATA = {"render_modes": RENDER_MODES, "render_fps": 2}


class UnexpectedKeyword(SchottenError, TypeError):
    """An unknown option. Libraries try keywords of their own, and retry without them on Python's usual `TypeError`."""


class _Fixed:
    """An option that can be read from an environment, but not changed."""

    def __init__(self, path: str) -> None:
        self.path = path

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.read = name, operator.attrgetter(self.path.format(name))

    def __get__(self, env: Any, owner: type | None = None) -> Any:
        return self if env is None else self.read(env)

    def __set__(self, env: Any, value: Any) -> None:
        if not hasattr(env, self.name) or value != self.read(env):
            raise SchottenError(f"An environment's '{self.name}' cannot be changed. Make a new one with that option.")


class Environment:
    """All of an environment's own state is in `_episodes`. Its other attributes are the library's, or a user's."""

    _episodes: Episodes
    rules, threads = _Fixed("_episodes.rules"), _Fixed("_threads.count")
    illegal_action, reveal, view, reward = (_Fixed("_episodes.options.{}") for _ in range(4))
    tactics, expert, rounds, scoring, first_player, start = (_Fixed("_episodes.rules.{}") for _ in range(6))

    @property
    def _threads(self) -> Threads:
        return self._episodes.threads

    def __copy__(self) -> Self:
        """Even a shallow copy has games of its own."""
        env = object.__new__(type(self))
        vars(env).update(vars(self), _episodes=copy.copy(self._episodes))
        vars(env).pop("envs", None)  # a vector's, which belong to the original
        return env

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(upgraded_environment(attributes))

    def _rules_among(self, keywords: dict[str, Any]) -> Rules:
        """The rules that the constructor's remaining keywords name."""
        for unknown in (keyword for keyword in keywords if keyword not in OPTIONS):
            known = [name for name in inspect.signature(type(self)).parameters if name != "rules"] + OPTIONS
            advice = did_you_mean(unknown, known, f"The options are {', '.join(known)}.")
            if unknown == "threads":
                advice = "Threads share the games of a BatchEnv, or of gym.make_vec in its default mode."
            raise UnexpectedKeyword(
                f"{type(self).__name__}.__init__() got an unexpected keyword argument {shown(unknown)}. {advice}"
            )
        return Rules.of(keywords)

    def _require_arrays(self, kind: str) -> None:
        if not self._episodes.view.gives_arrays:
            raise SchottenError(f"{kind} gives arrays. For view={self.view!r}, use gym.make, gym.make_vec or env().")


def checked_games(games: Any) -> int:
    return whole_number("The number of games", games, 1, MAX_GAMES)


def whole_step(step: Method) -> Method:
    """Decorate a step of many games: it uses the environment's threads, and needs a reset if Ctrl-C interrupts it."""

    @functools.wraps(step)
    def run(self: Environment, actions: Any) -> Any:
        try:
            return step(self, actions)
        except BaseException as error:
            self._episodes.is_ready &= isinstance(error, SchottenError)  # a refusal changes nothing
            raise

    return with_own_threads(cast(Method, run))
