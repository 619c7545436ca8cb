"""One game, for people, tests and tools. The environments run on the same engine."""

from typing import Any

import numpy as np

from schotten_env.atomic import saving
from schotten_env.core.deals import dealt_states
from schotten_env.core.notation import MOVE_TEXTS, action_number, parse_move
from schotten_env.core.observations import Observation, observe_first
from schotten_env.core.position import position_of, position_text
from schotten_env.core.position_checks import warn_of_stopping_slips
from schotten_env.core.position_reader import read_position
from schotten_env.core.refusals import refusal
from schotten_env.core.states import Pickled, copy_of, seeds_from
from schotten_env.core.stepping import step_states
from schotten_env.core.worlds import determinized
from schotten_env.engine.actions import NO_ACTION, TACTIC_ACTIONS
from schotten_env.engine.bits import members_of
from schotten_env.engine.calls import REFUSED, claimable, step_game
from schotten_env.engine.state import ENDING_NAMES, NOBODY, OVER, PHASE_NAMES, States
from schotten_env.errors import whole_number
from schotten_env.files import MAX_POSITION_BYTES, PathLike, parse_json, read_text
from schotten_env.legacy import upgraded_game
from schotten_env.rendering.scene import scene_of
from schotten_env.rendering.text import render_text
from schotten_env.rules import Rules


class Game:
    """One game, or a series of rounds, from the deal to the end.

    Args:
        seed: Decides every deal, or the unknown cards of a `start`. None picks a seed.

    >>> game = Game(seed=7)
    >>> game.play(game.legal_moves()[0])
    >>> game.to_move
    1
    """

    _stopping_slips: tuple[str, ...] = ()  # of the position that it was read from

    def __init__(self, seed: int | None = None, **rules: Any) -> None:
        self._rules = Rules.of(rules)
        self._states = dealt_states(seeds_from(seed, 1), self._rules)

    @classmethod
    def from_state(cls, states: States, rules: Rules) -> "Game":
        """Internal: the game that lives in an array of one engine state. The array is shared, not copied."""
        game = cls.__new__(cls)
        game._rules, game._states = rules, states
        return game

    @classmethod
    def from_dict(cls, position: dict[str, Any]) -> "Game":
        """The game at `position`: what `to_dict` gave, or a puzzle. docs/reference.md has the format."""
        return cls._read(position, "Position")

    @classmethod
    def load(cls, path: PathLike) -> "Game":
        """The game at the position in the JSON file `path`."""
        return cls._read(parse_json(read_text(path, MAX_POSITION_BYTES), str(path)), str(path))

    @classmethod
    def _read(cls, position: Any, source: str) -> "Game":
        game = cls.from_state(*read_position(position, source))
        game._stopping_slips = warn_of_stopping_slips(game._states, position, source)
        return game

    @property
    def rules(self) -> Rules:
        """The rule options."""
        return self._rules

    @property
    def seed(self) -> int:
        """The number that decides every deal."""
        return int(self._states["seed"][0])

    @property
    def to_move(self) -> int:
        """The player whose decision it is: 0 or 1."""
        return int(self._states["to_move"][0])

    @property
    def phase(self) -> str:
        """The decision being asked: `play`, a later part of a tactic turn, or `over`."""
        return PHASE_NAMES[self._states["phase"][0]]

    @property
    def is_over(self) -> bool:
        """Whether the last round has ended."""
        return bool(self._states["phase"][0] == OVER)

    @property
    def winner(self) -> int | None:
        """0 or 1; None for a draw, or before the end."""
        winner = int(self._states["winner"][0])
        return None if winner == NOBODY else winner

    @property
    def ending(self) -> str:
        """`unfinished`, or how the game ended: `adjacent`, `five`, `stalemate`, `points` (a series) or `forfeit`."""
        return ENDING_NAMES[self._states["ending"][0]]

    @property
    def points(self) -> list[int]:
        """Each player's points from finished rounds."""
        return list(self._states["points"][0].tolist())

    @property
    def last_move(self) -> str | None:
        """The latest move, if there is one. A `return` names a card that only its player saw."""
        return None if (action := self._states["last_action"][0]) == NOBODY else MOVE_TEXTS[action]

    def legal_moves(self) -> list[str]:
        """What the player to move may do, in the order of the action numbers."""
        return [MOVE_TEXTS[action] for action in self.legal_actions()]

    def legal_actions(self) -> list[int]:
        """The legal moves as action numbers, in rising order."""
        return list(np.flatnonzero(self.observe(self.to_move)["action_mask"]).tolist())

    def play(self, move: str | int) -> None:
        """Make `move`, a text or an action number. An illegal one raises `IllegalMove` and changes nothing."""
        action = parse_move(move) if isinstance(move, str) else action_number(move)
        if not 0 <= action < TACTIC_ACTIONS or step_game(self._states, action) == REFUSED:
            raise refusal(self._states, action)

    def observe(self, player: int) -> Observation:
        """What `player` knows and may do: `observation` `[size]` and `action_mask` `[actions]`, in the card view."""
        return observe_first(self._states, whole_number("A player", player, 0, 1), self._rules.tactics)

    def claimable(self, player: int) -> list[int]:
        """The stones, from 0, that the table proves to be `player`'s and that nobody has claimed yet."""
        return members_of(claimable(self._states, whole_number("A player", player, 0, 1)))

    def copy(self) -> "Game":
        """An independent game that would go on in the same way."""
        game = object.__new__(type(self))
        vars(game).update(vars(self), _states=copy_of(self._states))
        return game

    def determinize(self, player: int, seed: int | None = None) -> "Game":
        """Sample a copy that a player cannot tell from this game. It does not depend on the cards that were hidden.

        Args:
            player: 0 or 1. All that this player has not seen is dealt anew.
            seed: Decides that deal, and the later rounds of a series. None picks a seed.
        """
        players = np.array([whole_number("A player", player, 0, 1)])
        return Game.from_state(determinized(self._states, players, seeds_from(seed, 1)), self._rules)

    def forfeit(self) -> None:
        """Internal: end the game as a loss for the player to move."""
        step_states(self._states, np.array([NO_ACTION]), forfeit=True)

    def round_alone(self) -> "Game":
        """Internal: a copy in which this round is the whole game, so that its end leaves the table to be seen."""
        game = self.copy()
        game._states["rounds"] = 1
        return game

    def get_state(self) -> States:
        """Internal: a copy of the engine's state, in an array of one."""
        return copy_of(self._states)

    def set_state(self, states: States) -> None:
        """Internal: go on from what `get_state` gave under the same rules."""
        self._states[:], self._stopping_slips = states, ()

    def to_dict(self) -> dict[str, Any]:
        """The whole position, hidden cards included, as plain JSON values."""
        return position_of(self._states, self._rules)

    def save(self, path: PathLike) -> None:
        """Write the position to the JSON file `path`."""
        with saving(path) as file:
            file.write(position_text(self.to_dict()).encode())

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_states": Pickled(self._states)}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(upgraded_game(attributes))

    def __repr__(self) -> str:
        status = f"over: {self.ending}, winner {self.winner}" if self.is_over else f"player {self.to_move} to move"
        return f"<Game seed={self.seed}, {status}>"

    def __str__(self) -> str:
        """The board as the player to move sees it."""
        return render_text(self, self.to_move)

    def _repr_png_(self) -> bytes | None:
        """The same view as a picture, for notebooks."""
        from schotten_env.rendering.image import draw_image

        return draw_image(scene_of(self, self.to_move))._repr_png_()
