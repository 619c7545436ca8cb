"""What a view must do."""

import abc
from typing import Any

import numpy as np
from gymnasium import spaces

from schotten_env.core.observations import Observation
from schotten_env.engine.actions import PASS
from schotten_env.engine.calls import FINISHED
from schotten_env.engine.state import OVER, States
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Integers


class View(abc.ABC):
    """A form of observations and actions. It is stateless: a ruse's half-made choice is kept in the game's state."""

    gives_arrays = True  # if not, an environment gives the `observation` alone, and the mask in `info`
    pass_action = PASS

    @abc.abstractmethod
    def observation_space(self, rules: Rules) -> spaces.Space[Any]: ...

    @abc.abstractmethod
    def action_space(self, rules: Rules) -> spaces.Space[Any]: ...

    @abc.abstractmethod
    def observe(self, states: States, tactics: bool, players: Integers) -> Observation:
        """An `observation` and an `action_mask` with a row for each game. `players` is as for `observe_states`."""

    @abc.abstractmethod
    def step(self, states: States, actions: Any, forfeit: bool) -> bool:
        """Check a user's action for each game, and take it as `step_states` does."""

    def check_start(self, states: States) -> None:  # noqa: B027 - most views can show any position
        """Refuse a position that would lead to one that the view cannot show."""

    def observe_one(self, states: States, player: int, tactics: bool) -> Observation:
        """For an array of one game."""
        return {key: rows[0] for key, rows in self.observe(states, tactics, np.array([player])).items()}

    def mask_one(self, states: States, player: int, tactics: bool) -> Bytes:
        """The mask of `observe_one` alone."""
        return self.observe_one(states, player, tactics)["action_mask"]

    def step_one(self, states: States, action: Any, forfeit: bool) -> int:
        """For an array of one game. Returns who moves next, or `FINISHED`."""
        self.step(states, [action], forfeit)
        return FINISHED if states["phase"][0] == OVER else states["to_move"].item()


def masked_space(array: spaces.Box, actions: int, rules: Rules) -> spaces.Dict:
    vars(array)["rules"] = rules.to_dict()  # the spaces are all that a library shows its policy of the game
    return spaces.Dict({"observation": array, "action_mask": spaces.Box(0, 1, (actions,), np.int8)})
