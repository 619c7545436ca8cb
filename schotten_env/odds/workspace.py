"""Scratch memory for compiled code to appraise positions in."""

from typing import Any, TypeAlias

import numpy as np

from schotten_env.engine.state import STATE, STONES
from schotten_env.odds.effects import EFFECT
from schotten_env.odds.forecasts import FORECAST
from schotten_env.odds.outlook import OUTLOOK

Workspace: TypeAlias = tuple[Any, Any, Any, Any]


def new_workspace() -> Workspace:
    """A state, an outlook, the forecasts `[player, stone]` and an effect.

    Python makes them, since in compiled code a record does not keep its array alive.
    """
    return np.zeros(1, STATE)[0], np.zeros(1, OUTLOOK)[0], np.zeros((2, STONES), FORECAST), np.zeros(1, EFFECT)[0]
