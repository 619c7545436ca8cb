"""An environment's games: their options, how they begin, and what they pay."""

import copy
import dataclasses
import sys
from collections.abc import Mapping
from typing import Any, Self

from gymnasium.error import ResetNeeded

from schotten_env import pickles
from schotten_env.core.deals import as_start, dealt_states, start_of
from schotten_env.core.states import Results, fields_of, put_states, results_of, states_from
from schotten_env.engine.calls import start_games
from schotten_env.engine.state import States, blank_states
from schotten_env.errors import SchottenError, one_of, warn
from schotten_env.game import Game
from schotten_env.games import Games
from schotten_env.rendering.text import render_text
from schotten_env.rules import Rules
from schotten_env.threads import ONE_THREAD, Threads
from schotten_env.type_aliases import Integers, Seeds
from schotten_env.views import VIEWS

RENDER_MODES = ["ansi", "human", "rgb_array"]
STONE_REWARD = 0.25  # for a claim under `reward="stones"`; the opponent loses as much
FORFEITS_TO_WARN = 16  # steps with one: more than the libraries' checkers cause, which act without the mask


@dataclasses.dataclass(frozen=True)
class Options:
    illegal_action: str
    reveal: bool
    view: str
    reward: str

    def __post_init__(self) -> None:
        choices = ("raise", "forfeit"), (False, True), list(VIEWS), ("win", "stones")
        for (option, value), allowed in zip(vars(self).items(), choices, strict=True):
            vars(self)[option] = one_of(f"'{option}'", value, allowed)


class NotReset(SchottenError, ResetNeeded):
    def __init__(self, message: str = "No game is in progress, or a step was interrupted. Call reset() first.") -> None:
        super().__init__(message)


class Episodes:
    """The games of one environment, which restart from a chain of seeds.

    `seeds` has each game's seed, from which the next game's follows. A position's own `seed` does not enter the chain.
    """

    KIND = "episodes"
    STORED: tuple[str, ...] = ("seeds", "is_ready")
    threads = ONE_THREAD
    _forfeits = 0

    def __init__(self, seeds: Seeds, rules: Rules, options: Options) -> None:
        self._hold(dealt_states(seeds, rules), rules, options)
        self.view.check_start(start_of(rules)["state"])
        self.seeds, self.is_ready = seeds, False

    def _hold(self, states: States, rules: Rules, options: Options) -> None:
        self.games, self.rules, self.options = Games.of(states, rules), rules, options
        self.view, self.forfeit = VIEWS[options.view], options.illegal_action == "forfeit"
        self._start = start_of(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.restore, (pickles.VERSION, self.KIND, self.describe())

    def describe(self) -> dict[str, Any]:
        """What a pickle holds."""
        stored = {name: copy.copy(getattr(self, name)) for name in self.STORED}
        options = {"rules": self.rules.to_dict(), "options": dict(vars(self.options)), "threads": self.threads.count}
        return stored | options | {"games": fields_of(self.games.states)}

    @classmethod
    def restored(cls, description: dict[str, Any]) -> Self:
        episodes, rules = cls.__new__(cls), Rules(**description["rules"])
        episodes._hold(states_from(description["games"], rules), rules, Options(**description["options"]))
        vars(episodes).update({name: copy.copy(description[name]) for name in cls.STORED})
        episodes.threads = Threads(description["threads"])
        return episodes

    def start(self, rows: Integers, seeds: Seeds | None = None, options: Any = None) -> None:
        """Begin these games from these seeds, or from those that follow their last. `options` are a reset's."""
        states, position = self.games.states, position_in(options)
        given = None if position is None else self._states_at(position)
        if seeds is not None:
            self.seeds[rows] = seeds
        has_own_seed = isinstance(position, Game) or "seed" in (position or ())
        start = self._start if given is None or has_own_seed else as_start(given, position)
        start_games(states, rows, self.seeds, seeds is None, start)
        if given is not None and has_own_seed:
            put_states(states, rows, given)
        self.is_ready = True

    def step(self, actions: Any) -> None:
        self.require_ready()
        if self.view.step(self.games.states, actions, self.forfeit):
            self.count_forfeit()

    def collect_results(self, rows: slice = slice(None)) -> Results:
        """How the games stand. Under `reward="stones"`, the rewards include the claims since the last call."""
        results = results_of(states := self.games.states[rows])
        if self.options.reward == "stones":
            claims = states["claims"]
            results.rewards[:] += STONE_REWARD * (claims - claims[:, ::-1])
            claims[:] = 0
        return results

    def count_forfeit(self) -> None:
        """Warn once of a learner that seems to have forgotten the mask."""
        self._forfeits += 1
        if self._forfeits == FORFEITS_TO_WARN:
            warn(
                "The learner keeps forfeiting games by illegal actions. It must choose where obs['action_mask'] is 1. "
                "illegal_action='raise' shows each one."
            )

    def require_ready(self) -> None:
        if not self.is_ready:
            raise NotReset

    def game(self, row: int) -> Game:
        """One of the games. It shares its state with the environment."""
        self.require_ready()
        return Game.from_state(self.games.states[row : row + 1], self.rules)

    def render(self, row: int, viewer: int, mode: str | None) -> Any:
        """Text or an image, as the environment's `render_mode` now asks. `human` prints, and gives None."""
        game, reveal = self.game(row), self.options.reveal
        if checked_render_mode(mode) is None:
            warn(f"There is no render_mode, so nothing is drawn. Make the environment with one of {RENDER_MODES}.")
            return None
        if mode == "rgb_array":
            from schotten_env.rendering.image import render_image

            return render_image(game, viewer, reveal=reveal)
        if mode == "ansi":
            return render_text(game, viewer, reveal=reveal)
        print(render_text(game, viewer, reveal=reveal, colour=sys.stdout.isatty()), end="\n\n")
        return None

    def _states_at(self, position: Any) -> Any:
        """The state at a reset's position, which takes the environment's rules where it names none."""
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
        self.view.check_start(states := game.get_state())
        states["first_player"], states["claims"], states["lifted"] = blank_states(1, self.rules)["first_player"], 0, -1
        return states


def position_in(options: Any) -> Any:
    """The position that a reset asks for, or None. Other options are ignored, as the libraries expect."""
    return options.get("position") if isinstance(options, Mapping) else None


def checked_render_mode(mode: Any) -> str | None:
    return one_of("'render_mode'", mode, (None, *RENDER_MODES))
