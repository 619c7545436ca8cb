"""Opening the pickles of 0.1.0 to 0.3.0, which hold private classes and the engine's records.

An old class that has gone unpickles as a `Remnant`, a bag of its attributes, and is turned into a description here.
"""

import functools
import pkgutil
import sys
import types
from collections.abc import Mapping
from typing import Any

from schotten_env.pickles import restore

_OPPONENTS = ("_Random", "_Noisy", "_Mixture", "Changing", "_Shared", "_SeededBots", "_Remembering")

# By module and name: where it now is, as `module:name`, or None for a `Remnant`.
_GONE: dict[str, dict[str, str | None]] = {
    "schotten_env.formations": {"Formation": "schotten_env.core.formations:Formation"},
    "schotten_env.envs.duels": {"Duels": None},
    "schotten_env.envs.settings": {"Settings": None},
    "schotten_env.envs.opponents": dict.fromkeys(_OPPONENTS),
}


class Remnant:
    def get(self, name: str, default: Any = None) -> Any:
        """For an attribute that a later release added."""
        return vars(self).get(name, default)


def answer_to_old_names() -> None:
    """Stand in for modules that have gone. Nothing is imported until a pickle asks."""
    for module, names in _GONE.items():
        vars(sys.modules.setdefault(module, types.ModuleType(module)))["__getattr__"] = functools.partial(find, names)


def find(names: Mapping[str, str | None], name: str) -> Any:
    if name not in names:
        raise AttributeError(name)
    return type(name, (Remnant,), {}) if (home := names[name]) is None else pkgutil.resolve_name(home)


def upgraded_game(attributes: dict[str, Any]) -> dict[str, Any]:
    if "_last_action" not in attributes:
        return attributes
    old = dict(attributes)
    last = {"last_action": -1 if (action := old.pop("_last_action")) is None else action}
    return old | {"_states": restore(1, "games", fields_in(old["_states"]) | last)}


def upgraded_environment(attributes: dict[str, Any]) -> dict[str, Any]:
    if "_episodes" in attributes:
        return attributes
    old = {name: value for name, value in attributes.items() if name not in ("rules", "_is_plain", "_forfeits")}
    settings, threads = old.pop("_settings", None), getattr(old.pop("_threads", None), "count", 1)
    if "_vector" in old:  # one game of a vector has no episodes of its own
        return {name: value for name, value in old.items() if name != "_duels"}
    kind, settings = "single-agent episodes" if "_duels" in old else "episodes", settings or old["_duels"].settings
    episodes = _single_agent(old) if "_duels" in old else _aec(old) if "_game" in old else _batch(old)
    options = {"illegal_action": settings.illegal_action, "reveal": settings.reveal}
    options |= {"view": settings.get("view", "cards"), "reward": settings.get("reward", "win")}
    episodes["games"] = {name: values for name, values in episodes["games"].items() if values is not None}
    episodes |= {"rules": settings.rules.to_dict(), "options": options, "threads": threads}
    return old | {"_episodes": restore(1, kind, episodes)}


def fields_in(states: Any) -> dict[str, Any]:
    return {name: states[name] for name in states.dtype.names}


def _aec(old: dict[str, Any]) -> dict[str, Any]:
    game, seeds, lifted = old.pop("_game"), old.pop("_seeds"), old.pop("_lifted", None)
    if game is None:  # its first reset replaces these
        return {"seeds": seeds, "is_ready": False, "games": {"seed": seeds}}
    return {"seeds": seeds, "is_ready": True, "games": fields_in(game._states) | {"lifted": lifted}}


def _batch(old: dict[str, Any]) -> dict[str, Any]:
    games = fields_in(old.pop("states")) | {"last_action": old.pop("_last_actions"), "lifted": old.pop("_lifted", None)}
    seeds = games["seed"].copy()
    for row, seed in (old.pop("_own_seeds", None) or {}).items():
        seeds[row] = seed
    return {"seeds": seeds, "is_ready": True, "games": games}


def _single_agent(old: dict[str, Any]) -> dict[str, Any]:
    duels, members = old.pop("_duels"), dict[Any, int]()
    games = fields_in(duels.states) | {"last_action": duels.last_actions, "lifted": duels.get("lifted")}
    if (bonus := duels.get("bonus")) is not None:  # a quarter for each stone of a lead
        games["claims"] = 4 * bonus.clip(min=0)

    def choice(opponent: Any) -> Any:
        inner = opponent.get("members")
        return [*map(choice, inner)] if inner else members.setdefault(opponent, len(members))

    def playing(opponent: Any, row: int) -> Any:
        return playing(opponent.playing[row], row) if opponent.get("playing") else opponent

    rows, zeros = range(len(duels.seats)), 0 * duels.seats
    now = [playing(duels.opponent, row) for row in rows]
    lineup = {"playing": [*map(choice, now)], "trust_code": duels.get("trust_code", False)}
    lineup["choices"] = [*map(choice, duels.opponent.get("waiting") or [duels.opponent] * len(rows))]
    lineup["members"] = {number: _opponent(member) for member, number in members.items()}
    ended = old.pop("_ended") if "_ended" in old else (zeros == 0) & (not old.pop("_playing"))
    return {"seeds": duels.seeds, "is_ready": duels.begun, "games": games, "lineup": lineup} | {
        "seat": duels.seat,
        "seats": duels.seats,
        "opponent_moves": zeros + [opponent.get("moves_made", zeros)[row] for row, opponent in enumerate(now)],
        "ended": ended,
        "steps": old.pop("_steps", zeros),
        "max_steps": old.pop("_max_steps", 0),
    }


def _opponent(old: Any) -> dict[str, Any]:
    """Before 0.3.0 an opponent did not keep its name, which its class or its agent's source then gives."""
    kind, agent, instances, name = (
        type(old).__name__,
        old.get("agent"),
        old.get("agents", {}),
        old.get("name", "random"),
    )
    if kind == "_Noisy":
        inner = _opponent(old.inner)
        noisy = functools.partial(pkgutil.resolve_name("schotten_env.bots.noisy:NoisyAgent"), share=old.share)
        agent, name = inner["agent"] and noisy(inner["agent"]), f"noisy:{old.share}:{inner['pinned']}"
        instances = {row: noisy(each) for row, each in inner["instances"].items()}
    elif kind in ("_Fresh", "_Sampling"):
        name = (agent := agent or old.source.make(0))._source.name
    elif kind in ("_Shared", "_Remembering"):
        name = agent = instances[0] if instances else agent
    stateful = {row: each for row, each in instances.items() if hasattr(each, "reset")}
    pinned = name if old.get("versioned") is None else old.versioned
    return {"pinned": pinned, "agent": agent, "instances": stateful, "spare": old.get("spare")}
