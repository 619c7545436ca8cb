"""Scratch memory for compiled code to appraise positions in."""

import threading
from typing import Any, TypeAlias

import numpy as np

from schotten_env.engine.state import STATE, STONES
from schotten_env.odds.effects import EFFECT
from schotten_env.odds.forecasts import FORECAST
from schotten_env.odds.outlook import OUTLOOK

Workspace: TypeAlias = tuple[Any, Any, Any, Any]  # a state, an outlook, the forecasts `[player, stone]` and an effect
Scratch: TypeAlias = tuple[Any, Any, Any, Any]  # the same with each record in an array, which Python passes far faster


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.scratch = np.zeros(1, STATE), np.zeros(1, OUTLOOK), np.zeros((2, STONES), FORECAST), np.zeros(1, EFFECT)


_per_thread = _PerThread()


def own_scratch() -> Scratch:
    """This thread's scratch memory, which is not cleared between uses."""
    return _per_thread.scratch
