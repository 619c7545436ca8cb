"""The options that all the environments share, and what follows from them: spaces, starting states and renders."""

import dataclasses
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from schotten_env.core.observations import sizes
from schotten_env.core.states import dealt_states, seeds_from, take_states
from schotten_env.engine.state import States
from schotten_env.errors import IllegalMove, SchottenError, shown, whole_number
from schotten_env.game import Game
from schotten_env.observations import observation_layout
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers, Seeds

MAX_GAMES = 1 << 20
NO_ACTION = -1
RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2


@dataclasses.dataclass(frozen=True)
class Settings:
    """An environment's checked options."""

    rules: Rules
    illegal_action: str
    render_mode: str | None
    reveal: bool

    def __post_init__(self) -> None:
        check_choice("illegal_action", self.illegal_action, ("raise", "forfeit"))
        check_choice("render_mode", self.render_mode, (None, *RENDER_MODES))
        check_choice("reveal", self.reveal, (False, True))

    @property
    def forfeits(self) -> bool:
        return self.illegal_action == "forfeit"

    def action_space(self) -> spaces.Discrete:
        return spaces.Discrete(sizes(self.rules.tactics)[1])

    def observation_space(self) -> spaces.Space[Any]:
        mask = spaces.Box(0, 1, (sizes(self.rules.tactics)[1],), np.int8)
        return spaces.Dict({"observation": self.array_space(hidden=False), "action_mask": mask})

    def array_space(self, hidden: bool) -> spaces.Box:
        """The space of the observation's array or, with `hidden`, of `state()`."""
        parts = observation_layout(hidden=hidden, tactics=self.rules.tactics).values()
        high = np.concatenate([np.full(part.shape, part.high, np.int8).ravel() for part in parts])
        return spaces.Box(np.zeros_like(high), high, dtype=np.int8)

    def start(self, seeds: Seeds, options: Any) -> tuple[States, int | None]:
        """The games that a reset begins, one for each seed, and the action that led to them if there was one."""
        position = position_in(options)
        if position is None:
            return dealt_states(seeds, self.rules), None
        if isinstance(position, Game):
            position = position.to_dict()
        game = self._game_at(position)
        states = take_states(game._states, np.zeros(len(seeds), np.int64))
        states["seed"] = seeds_from(game.seed, len(seeds)) if "seed" in position else seeds
        return states, game._last_action

    def _game_at(self, position: Any) -> Game:
        """A position takes the environment's rules where it names none. Who opened first no longer matters."""
        ours = self.rules.to_dict()
        if isinstance(position, Mapping) and isinstance(position.get("rules", {}), Mapping):
            position = {**position, "rules": {**ours, **position.get("rules", {})}}
        game = Game.from_dict(position)
        for option, value in game.rules.to_dict().items():
            if value != ours[option] and option != "first_player":
                raise SchottenError(
                    f"The position has {option}={value!r}, but the environment has {option}={ours[option]!r}. "
                    "Make the environment with the position's rules."
                )
        if game.is_over:
            raise SchottenError("The position's game is over. Start from one with a move left to make.")
        return Game.from_dict({**game.to_dict(), "rules": ours})

    def game(self, states: States, last_action: int) -> Game:
        """The game in an array of one state, which `NO_ACTION` may have led to."""
        return Game.from_state(states, self.rules, None if last_action == NO_ACTION else last_action)

    def render(self, game: Game, viewer: int) -> Any:
        """Text or an image, as `render_mode` asks. `human` prints, and gives None."""
        if self.render_mode is None:
            raise SchottenError(f"There is no render_mode. Make the environment with one of {RENDER_MODES}.")
        if self.render_mode == "rgb_array":
            from schotten_env.rendering.image import render_image

            return render_image(game, viewer, reveal=self.reveal)
        from schotten_env.rendering.text import render_text

        if self.render_mode == "ansi":
            return render_text(game, viewer, reveal=self.reveal)
        print(render_text(game, viewer, reveal=self.reveal, colour=sys.stdout.isatty()), end="\n\n")
        return None


def position_in(options: Any) -> Any:
    """The position that a reset asks for, or None. Other options are ignored, as the libraries expect."""
    return options.get("position") if isinstance(options, Mapping) else None


def check_choice(option: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not any(type(value) is type(choice) and value == choice for choice in choices):
        raise SchottenError(f"'{option}' must be one of {', '.join(map(repr, choices))}, not {shown(value)}.")


def checked_games(games: Any) -> int:
    return whole_number("The number of games", games, 1, MAX_GAMES)


def checked_actions(actions: Any, games: int) -> Integers:
    """Actions as the one type of array that the engine is compiled for."""
    try:
        array = np.asarray(actions)
    except ValueError:
        array = np.asarray(None)
    if array.shape != (games,) or array.dtype.kind not in "iu":
        raise IllegalMove(f"Give {games} whole numbers, an action for each game, not {array.dtype} {array.shape}.")
    return array.astype(np.int64)


def not_reset() -> SchottenError:
    return SchottenError("No game is in progress. Call reset() first.")
