"""Schotten Totten for OpenSpiel. Importing this registers the game `python_schotten_totten`."""

import importlib.util

if importlib.util.find_spec("pyspiel") is None:
    raise ImportError("schotten_env.openspiel needs OpenSpiel: pip install 'schotten-totten-rl[openspiel]'")

from schotten_env.openspiel.agents import as_bot, as_policy
from schotten_env.openspiel.game import load_game

__all__ = ["as_bot", "as_policy", "load_game"]
