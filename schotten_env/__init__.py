"""Schotten Totten as a reinforcement-learning environment.

Importing the package registers its environments. Each name below loads its module, and Numba, on first use.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from schotten_env.errors import IllegalMove, SchottenError
from schotten_env.rules import Rules

if TYPE_CHECKING:
    from schotten_env.bots import make_bot
    from schotten_env.bots.feature_agent import FeatureAgent
    from schotten_env.core.formations import Formation, formation
    from schotten_env.core.notation import move_text, parse_move
    from schotten_env.engine.state import ENDING_NAMES
    from schotten_env.envs.aec import env
    from schotten_env.envs.batch import BatchEnv
    from schotten_env.game import Game
    from schotten_env.observations import observation_layout

__all__ = [
    "ENDING_NAMES",
    "BatchEnv",
    "FeatureAgent",
    "Formation",
    "Game",
    "IllegalMove",
    "Rules",
    "SchottenError",
    "env",
    "formation",
    "make_bot",
    "move_text",
    "observation_layout",
    "parse_move",
]

_HOMES = {
    "ENDING_NAMES": "engine.state",
    "BatchEnv": "envs.batch",
    "FeatureAgent": "bots.feature_agent",
    "Formation": "core.formations",
    "Game": "game",
    "env": "envs.aec",
    "formation": "core.formations",
    "make_bot": "bots",
    "move_text": "core.notation",
    "observation_layout": "observations",
    "parse_move": "core.notation",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("schotten-totten-rl")
    if name not in _HOMES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    globals()[name] = getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


pettingzoo.register("aec", "schotten/schotten_totten-v0", entry_point="schotten_env.envs.aec:env")
gymnasium.register(
    "SchottenTotten-v0",
    entry_point="schotten_env.envs.single:SchottenTottenEnv",
    vector_entry_point="schotten_env.envs.vector:SchottenTottenVectorEnv",
    # No wrappers, which would keep what is assigned to themselves. The environment checks the order of calls.
    order_enforce=False,
    disable_env_checker=True,
)
