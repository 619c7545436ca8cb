"""The spaces of `view="text"`."""

import string
from typing import Any

import numpy as np
from gymnasium import spaces

from schotten_env.core.notation import MOVE_TEXTS
from schotten_env.engine.actions import action_count
from schotten_env.text.answers import MAX_ANSWER

_LONGEST_DESCRIPTION = 16_000  # a puzzle may put every card in one hand


class Description(str):
    """PettingZoo's checker wants every observation to have the `dtype` of its space."""

    dtype = np.dtype(str)


class Answers(spaces.Text):
    """Any text is an action. A sample is a move: given an action mask, a legal one."""

    def __init__(self, tactics: bool) -> None:
        super().__init__(MAX_ANSWER, min_length=0, charset=string.printable)
        self._actions = action_count(tactics)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return MOVE_TEXTS[spaces.Discrete(self._actions, seed=self.np_random).sample(mask, probability)]

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length


def descriptions() -> spaces.Text:
    return spaces.Text(_LONGEST_DESCRIPTION, charset=string.printable)
