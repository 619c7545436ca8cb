"""Arrays of engine states: seeding, copying and describing them, and reading their results."""

import functools
import secrets
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from schotten_env import pickles
from schotten_env.engine.calls import advance_seeds, read_results
from schotten_env.engine.state import FORFEIT, RANDOM_PLAYER, STATE, State, States, blank_states
from schotten_env.errors import SchottenError, whole_number
from schotten_env.rules import Rules
from schotten_env.type_aliases import Floats, Integers, Seeds

SEEDS = 1 << 64
MAX_GAMES = 1 << 20

_PLAIN_BYTES = np.dtype((np.void, STATE.itemsize))  # NumPy copies these whole, and records field by field


def checked_seed(seed: Any) -> int:
    """A user's seed as an `int`. None gives a fresh one, short enough for any JSON reader to keep exactly."""
    return secrets.randbits(52) if seed is None else whole_number("A seed", seed, 0, SEEDS - 1)


def seeds_from(seed: Any, games: int) -> Seeds:
    """`seed`, `seed + 1` and so on."""
    return np.arange(games, dtype=np.uint64) + np.uint64(checked_seed(seed))


def is_seed_list(seed: Any) -> bool:
    return isinstance(seed, list | tuple | range) or (isinstance(seed, np.ndarray) and seed.ndim > 0)


def batch_seeds(seed: Any, games: int) -> Seeds:
    """A seed for each game: from a list of them, or scrambled from one, so that no two batches share a deal."""
    if not is_seed_list(seed):
        return np.random.SeedSequence(checked_seed(seed)).generate_state(games, np.uint64).view(np.uint64)
    if len(seed) != games:
        raise SchottenError(f"Give one seed, or a list of {games}: one for each game.")
    return np.array([checked_seed(own) for own in seed], np.uint64)


def following_seeds(seeds: Seeds) -> Seeds:
    """The seed of the game that comes after each, when nobody gives a new one."""
    following = seeds.copy()
    advance_seeds(following)
    return following


@functools.lru_cache(maxsize=16)
def all_rows(games: int) -> Integers:
    """The indices of all the games. The array is shared, so it must not be changed."""
    return np.arange(games)


def copy_of(states: States) -> States:
    return np.frombuffer(bytearray(states.view(_PLAIN_BYTES)), STATE)


def take_states(states: States, games: Integers) -> States:
    """A copy of some of the games."""
    return np.frombuffer(states.view(_PLAIN_BYTES)[games], STATE)


def put_states(states: States, games: Integers, replacements: States) -> None:
    states.view(_PLAIN_BYTES)[games] = replacements.view(_PLAIN_BYTES)


def fields_of(states: States) -> dict[str, NDArray[Any]]:
    """The games as pickles and saved runs hold them: by name, so that the layout of `STATE` is free to change."""
    return {name: states[name].copy() for name in states.dtype.names or ()}


def states_from(fields: Mapping[str, Any], rules: Rules | None = None) -> States:
    """The reverse of `fields_of`. A field that is missing keeps its value from `blank_states`."""
    states = blank_states(len(fields["seed"]), rules or Rules())
    for name, values in fields.items():
        states[name] = values
    return states


class Pickled:
    """Wraps states in an object's pickle. It is stored as `fields_of` them, and unpickles as the states themselves."""

    def __init__(self, states: States) -> None:
        self.states = states

    def __reduce__(self) -> tuple[Any, ...]:
        return pickles.restore, (pickles.VERSION, "games", fields_of(self.states))

    def __deepcopy__(self, _memo: object) -> States:
        return copy_of(self.states)


def rules_in(state: State) -> Rules:
    """The rule options that a state carries, which include no start."""
    first_player: Any = "random" if state["first_player"] == RANDOM_PLAYER else int(state["first_player"])
    scoring: Any = "publisher" if state["publisher_scoring"] else "stones"
    return Rules(bool(state["tactics"]), bool(state["expert"]), int(state["rounds"]), scoring, first_player)


class Results(NamedTuple):
    """How games stand, finished or not. Everything is a number: some libraries fail on text in `info`."""

    rewards: Floats  # [games, player]
    points: Integers  # [games, player]
    winners: Integers  # -1 for nobody
    endings: Integers  # indices into `ENDING_NAMES`

    def info(self) -> dict[str, NDArray[Any]]:
        return {"winner": self.winners, "ending": self.endings, "forfeit": self.endings == FORFEIT}

    def first_info(self) -> dict[str, Any]:
        """The first game's `info`, as Python values."""
        ending = self.endings.item(0)
        return {"winner": self.winners.item(0), "ending": ending, "forfeit": ending == FORFEIT}


def results_of(states: States) -> Results:
    rewards, points = np.empty((len(states), 2), np.float32), np.empty((len(states), 2), np.int64)
    results = Results(rewards, points, np.empty(len(states), np.int64), np.empty(len(states), np.int64))
    read_results(states, (*results,))  # a plain tuple passes into compiled code faster
    return results
