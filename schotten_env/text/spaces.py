"""The spaces of `view="text"`."""

import functools
import string
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory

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


class Descriptions(spaces.Text):
    def __init__(self) -> None:
        super().__init__(_LONGEST_DESCRIPTION, charset=string.printable)


class _SharedTexts(Sequence[str]):
    """`AsyncVectorEnv` reads its shared memory once, and takes the result for a view. For a `Text` that is a copy."""

    def __init__(self, space: Descriptions, memory: Any, n: int = 1) -> None:
        self._read = functools.partial(read_from_shared_memory.dispatch(spaces.Text), space, memory, n)

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __len__(self) -> int:
        return len(self._read())

    def __deepcopy__(self, _memo: object) -> Any:
        return self._read()


read_from_shared_memory.register(Descriptions, _SharedTexts)  # type: ignore[arg-type]
