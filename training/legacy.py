"""Opening what 0.1.0 to 0.3.0 stored: the agents in their pickles, and the games in their saved runs."""

import functools
import sys
import types
from typing import Any, NamedTuple

_NETWORK_AGENT, _SOURCE = "training.agents.networks:network_agent", "schotten_env.bots.specs:AgentSource"

# As in schotten_env/legacy.py. A module that is still there takes `finder(__name__)` as its `__getattr__`.
_GONE: dict[str, dict[str, Any]] = {
    "training.user_agents": {"UserAgent": "training.agents.user:UserAgent"},
    "training.networks.belief": {"Belief": "training.networks.pair.belief:Belief"},
    "training.agents.names": {name: f"{__name__}:{name}" for name in ("NetworkName", "ProgramName")},
    "training.agents.sources": {
        "AgentSource": _SOURCE,
        "network_agent": _NETWORK_AGENT,
        "_noisy_agent": "schotten_env.bots.noisy:noisy_agent",
    },
}
_OLD_NAMES: dict[str, dict[str, Any]] = {
    **_GONE,
    "training.agents": {
        "AgentSource": _SOURCE,
        "_Network": f"{__name__}:NetworkName",
        "_network_agent": _NETWORK_AGENT,
    },
    "training.agents.opponents": dict.fromkeys(["_Fresh", "_Sampling"]),
    "training.networks.pair": {
        name: f"training.networks.pair.network:{name}" for name in ("Block", "Lines", "ValueHead")
    },
}

# The engine's record of a game, as those releases laid it out.
_STATE = """
seed=u8 hands=2i8 sides=(2,9)i8 discard=i8 on_table=i8 owned=2i2 complete=2i2 completed_first=2i2 blind=i2 mud=i2
points=2i2 play_order=64i1 decks=(2,54)i1 deck_sizes=2i1 buried=(2,2)i1 tactics_played=2i1 joker_played=2i1 to_move=i1
phase=i1 pending=i1 quiet_passes=i1 claimed_this_turn=i1 opener=i1 rounds_played=i1 winner=i1 ending=i1 tactics=i1
expert=i1 rounds=i1 publisher_scoring=i1 first_player=i1
"""


class NetworkName(NamedTuple):
    style: str | None
    worlds: int | None
    checkpoint: str


class ProgramName(NamedTuple):
    text: str
    seconds: float
    command: str


def answer_to_old_names() -> None:
    for module in _GONE:
        vars(sys.modules.setdefault(module, types.ModuleType(module)))["__getattr__"] = finder(module)


def finder(module: str) -> Any:
    return functools.partial(_find, _OLD_NAMES[module])


def _find(names: dict[str, Any], name: str) -> Any:
    if name not in names:
        raise AttributeError(name)
    from schotten_env.legacy import find  # not sooner, since `schotten --help` must stay quick

    return find(names, name)


def games_in(data: Any) -> Any:
    """The records of the games that a run saved as an array of bytes."""
    import numpy as np

    return data.view(np.dtype([tuple(field.split("=")) for field in _STATE.split()], align=True))
