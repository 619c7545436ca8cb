"""The options that all the environments share, and what follows from them: spaces, starting states and renders."""

import dataclasses
import inspect
import operator
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from schotten_env.core.deals import as_start, dealt_states, start_of
from schotten_env.core.observations import Observation, sizes
from schotten_env.core.states import OwnsArrays, take_states
from schotten_env.engine.actions import NO_ACTION
from schotten_env.engine.bits import members_of
from schotten_env.engine.calls import start_games
from schotten_env.engine.state import DRAW, RECRUITER_DRAW, RECRUITER_RETURN, States, blank_states, full_hand
from schotten_env.engine.turns import RECRUITER_RETURNS
from schotten_env.errors import IllegalMove, SchottenError, did_you_mean, one_of, shown, warn, whole_number
from schotten_env.features.numbering import NONE
from schotten_env.features.view import LIMIT, hand_too_large, view_sizes
from schotten_env.game import Game
from schotten_env.observations import VIEWS, observation_layout
from schotten_env.rendering.text import render_text
from schotten_env.rules import OPTIONS, Rules
from schotten_env.text.answers import find_move
from schotten_env.text.spaces import Answers, Descriptions
from schotten_env.threads import ONE_THREAD
from schotten_env.type_aliases import Integers, Seeds

MAX_GAMES = 1 << 20
RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2

_CHOICES: dict[str, Sequence[Any]] = {
    "illegal_action": ("raise", "forfeit"),
    "render_mode": (None, *RENDER_MODES),
    "reveal": (False, True),
    "view": VIEWS,
    "reward": ("win", "stones"),
}


@dataclasses.dataclass(frozen=True)
class Settings:
    """An environment's checked options."""

    rules: Rules
    illegal_action: str
    render_mode: str | None
    reveal: bool
    view: str = "cards"
    reward: str = "win"

    def __post_init__(self) -> None:
        for option, choices in _CHOICES.items():
            object.__setattr__(self, option, one_of(f"'{option}'", getattr(self, option), choices))
        if len(start := start_of(self.rules)) and self.view == "features" and _has_overfull_hand(start["state"]):
            raise hand_too_large()

    @property
    def forfeits(self) -> bool:
        return self.illegal_action == "forfeit"

    def refuse_text(self, kind: str) -> None:
        if self.view == "text":
            raise SchottenError(f"{kind} gives arrays. For view='text', use gym.make, gym.make_vec or env().")

    def action_space(self) -> Any:
        if self.view == "text":
            return Answers(self.rules.tactics)
        return spaces.Discrete((view_sizes if self.view == "features" else sizes)(self.rules.tactics)[1])

    def observation_space(self) -> spaces.Space[Any]:
        if self.view == "text":
            return Descriptions()
        features = spaces.Box(-LIMIT, LIMIT, view_sizes(self.rules.tactics)[:1], np.float32)
        array = features if self.view == "features" else self.array_space(hidden=False)
        vars(array)["rules"] = self.rules.to_dict()  # the spaces are all that a library shows its policy of the game
        return spaces.Dict({"observation": array, "action_mask": spaces.Box(0, 1, (self.action_space().n,), np.int8)})

    def array_space(self, hidden: bool) -> spaces.Box:
        """The space of the observation's array or, with `hidden`, of `state()`."""
        parts = observation_layout(hidden=hidden, tactics=self.rules.tactics).values()
        high = np.concatenate([np.full(part.shape, part.high, np.int8).ravel() for part in parts])
        return spaces.Box(np.zeros_like(high), high, dtype=np.int8)

    def action_in(self, answer: Any, obs: Observation) -> int:
        """For the text view. Where illegal actions forfeit, an answer without one legal move gives `NO_ACTION`."""
        if not isinstance(answer, str):
            raise IllegalMove(f"In the text view an action is text, such as 'R7@3', not {shown(answer)}.")
        try:
            return find_move(answer, obs)
        except IllegalMove:
            if self.forfeits:
                return NO_ACTION
            raise

    def nothing_lifted(self, games: int) -> Integers | None:
        """What the feature view keeps between the two steps of a ruse. The card view keeps nothing."""
        return np.full(games, NONE) if self.view == "features" else None

    def begin(self, seeds: Seeds, options: Any) -> tuple[States, int | None]:
        """The games that a reset begins, one for each seed, and the action that led to them if there was one."""
        position = position_in(options)
        if position is None:
            return dealt_states(seeds, self.rules), None
        game = self._game_at(position)
        states = take_states(game._states, np.zeros(len(seeds), np.int64))
        if not (isinstance(position, Game) or "seed" in position):
            states["seed"] = seeds
            start_games(states, False, as_start(game._states, position))
        return states, game._last_action

    def _game_at(self, position: Any) -> Game:
        """A position takes the environment's rules where it names none. Who opened first no longer matters."""
        ours = self.rules.without_start().to_dict()
        if isinstance(position, Mapping) and isinstance(position.get("rules", {}), Mapping):
            position = {**position, "rules": {**ours, **position.get("rules", {})}}
        game = position if isinstance(position, Game) else Game.from_dict(position)
        for option, value in game.rules.without_start().to_dict().items():
            if value != ours[option] and option != "first_player":
                raise SchottenError(
                    f"The position has {option}={value!r}, but the environment has {option}={ours[option]!r}. "
                    "Make the environment with the position's rules."
                )
        if game.is_over:
            raise SchottenError("The position's game is over. Start from one with a move left to make.")
        states = game.get_state()
        if self.view == "features" and _has_overfull_hand(states):
            raise hand_too_large()
        states["first_player"] = blank_states(1, self.rules)["first_player"]
        return Game.from_state(states, self.rules, game._last_action)

    def game(self, states: States, last_action: int) -> Game:
        """The game in an array of one state, which `NO_ACTION` may have led to."""
        return Game.from_state(states, self.rules, None if last_action == NO_ACTION else last_action)

    def render(self, game: Game, viewer: int, mode: str | None) -> Any:
        """Text or an image, as the environment's `render_mode` now asks. `human` prints, and gives None."""
        if one_of("'render_mode'", mode, _CHOICES["render_mode"]) is None:
            warn(f"There is no render_mode, so nothing is drawn. Make the environment with one of {RENDER_MODES}.")
            return None
        if mode == "rgb_array":
            from schotten_env.rendering.image import render_image

            return render_image(game, viewer, reveal=self.reveal)
        if mode == "ansi":
            return render_text(game, viewer, reveal=self.reveal)
        print(render_text(game, viewer, reveal=self.reveal, colour=sys.stdout.isatty()), end="\n\n")
        return None


class _Fixed:
    """An option that can be read from an environment, but not changed."""

    def __init__(self, home: str) -> None:
        self.home = operator.attrgetter(home)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, env: Any, owner: type | None = None) -> Any:
        return self if env is None else getattr(self.home(env), self.name)

    def __set__(self, env: Any, value: Any) -> None:
        if not hasattr(env, self.name) or value != self.__get__(env):
            raise SchottenError(f"An environment's '{self.name}' cannot be changed. Make a new one with that option.")


class HasSettings(OwnsArrays):
    """The base of every environment."""

    _settings: Settings
    _threads = ONE_THREAD
    rules, illegal_action, reveal, view, reward = (_Fixed("_settings") for _ in range(5))
    tactics, expert, rounds, scoring, first_player, start = (_Fixed("_settings.rules") for _ in range(6))

    @property
    def threads(self) -> int:
        return self._threads.count

    @threads.setter
    def threads(self, count: int) -> None:
        if count != self.threads:
            raise SchottenError("An environment's 'threads' cannot be changed. Make a new one with that option.")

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


class UnexpectedKeyword(SchottenError, TypeError):
    """Libraries try keywords of their own, and know by Python's words for this that they must do without."""


class NotReset(SchottenError, ResetNeeded):
    """A call that needs a game in progress."""


def _has_overfull_hand(states: States) -> bool:
    """Counting the cards that the mover has yet to draw and return in this turn."""
    state = states.view(np.recarray)[0]
    held = [len(members_of(hand)) for hand in state.hands]
    to_come = {RECRUITER_DRAW: state.pending - RECRUITER_RETURNS, RECRUITER_RETURN: -state.pending, DRAW: 1}
    held[state.to_move] += to_come.get(state.phase, 0)
    return max(held) > full_hand(state)


def position_in(options: Any) -> Any:
    """The position that a reset asks for, or None. Other options are ignored, as the libraries expect."""
    return options.get("position") if isinstance(options, Mapping) else None


def checked_games(games: Any) -> int:
    return whole_number("The number of games", games, 1, MAX_GAMES)


def checked_actions(actions: Any, games: int) -> Integers:
    """Actions as the one type of array that the engine is compiled for."""
    try:
        array = np.asarray(actions)
        array = np.asarray(array.tolist()) if array.dtype == object else array
    except ValueError:
        array = np.asarray(None)
    if array.shape != (games,) or array.dtype.kind not in "iu":
        raise IllegalMove(f"Give {games} whole numbers, an action for each game, not {array.dtype} {array.shape}.")
    return array.astype(np.int64)


def not_reset() -> SchottenError:
    return NotReset("No game is in progress, or a step was interrupted. Call reset() first.")
