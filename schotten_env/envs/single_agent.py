"""Games between a learner and an opponent that answers by itself: what both Gymnasium environments stand on."""

import copy
import os
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots.draws import SEAT
from schotten_env.compiling import compiled_kernel
from schotten_env.core.observations import MOVERS, Observation, observe_states
from schotten_env.core.states import seeds_from
from schotten_env.core.stepping import step_states
from schotten_env.engine.rng import randint
from schotten_env.engine.state import OVER, States
from schotten_env.envs.base import Environment
from schotten_env.envs.episodes import Episodes, Options, position_in
from schotten_env.envs.lineup import Lineup
from schotten_env.errors import one_of
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Flags, Integers, Seeds

DEFAULT_OPPONENT = "heuristic-v1"

_AT_RANDOM, _THE_MOVERS = -1, -2  # in place of a seat


class SingleAgentEpisodes(Episodes):
    """Between calls, each game is either over or waiting for the learner."""

    KIND = "single-agent episodes"
    STORED = (*Episodes.STORED, "seat", "seats", "opponent_moves", "ended", "steps", "max_steps")

    def __init__(self, games: int, rules: Rules, options: Options, opponent: Any, seat: Any, trust_code: bool) -> None:
        super().__init__(seeds_from(None, games), rules, options)
        self.set_seat(seat)
        self.lineup = Lineup(games, rules, trust_code)
        self.lineup.change(dict.fromkeys(range(games), opponent))
        self.seats, self.opponent_moves, self.steps = (np.zeros(games, np.int64) for _ in range(3))
        self.ended = np.zeros(games, bool)  # whether a step has reported the game's end
        self.max_steps = 0  # of an episode, or 0 for no limit

    def _hold(self, states: States, rules: Rules, options: Options) -> None:
        super()._hold(states, rules, options)
        self.phases = states["phase"]
        self._rows, self._keys = np.empty(len(states), np.int64), np.empty((len(states), 2), np.uint64)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"lineup": self.lineup.describe()}

    @classmethod
    def restored(cls, description: dict[str, Any]) -> Self:
        episodes = super().restored(description)
        episodes.lineup = Lineup.restored(description["lineup"], episodes.rules)
        return episodes

    def set_seat(self, seat: Any) -> None:
        self.seat: int | str = one_of("'seat'", seat, (0, 1, "random"))

    def start(self, rows: Integers, seeds: Seeds | None = None, options: Any = None) -> None:
        """Begin these games, and play up to the learner's first decision."""
        super().start(rows, seeds, options)
        seat = self.seat if self.seat != "random" else _AT_RANDOM if position_in(options) is None else _THE_MOVERS
        _take_seats(
            self.games.states, rows, self.seeds, int(seat), self.seats, self.opponent_moves, self.steps, self.ended
        )
        self.let_opponent_play(rows)

    def let_opponent_play(self, begun: Integers | None = None) -> None:
        """Step until each game is over or waits for the learner. `begun` lists any games that are new.

        An opponent's illegal move raises and never forfeits: the learner would be rewarded for nothing.
        """
        states, waiting, keys = self.games.states, self._rows, self._keys
        try:
            if begun is not None:
                self.lineup.begin(begun, self.seeds)
            while count := _opponents_turns(states, self.seats, self.seeds, self.opponent_moves, waiting, keys):
                obs = observe_states(states, self.rules.tactics, MOVERS, rows := waiting[:count])
                step_states(states, self.lineup.choose(obs, rows, keys[:count]), False, rows, " by the opponent")
        except BaseException:
            self.is_ready = False  # or the learner's next action would be taken for the opponent's
            raise

    def observe(self) -> Observation:
        """What the learner knows, in each game. A finished one allows a pass, since a vector asks for an action."""
        self.require_ready()
        obs = self.view.observe(self.games.states, self.rules.tactics, self.seats)
        obs["action_mask"].T[self.view.pass_action] |= self.phases == OVER
        return obs

    def observe_one(self, row: int) -> Observation:
        self.require_ready()
        obs = self.view.observe_one(self.games.states[row : row + 1], self.seats.item(row), self.rules.tactics)
        if self.phases.item(row) == OVER:
            obs["action_mask"][self.view.pass_action] = 1
        return obs

    def mask_one(self, row: int) -> Bytes:
        self.require_ready()
        mask = self.view.mask_one(self.games.states[row : row + 1], self.seats.item(row), self.rules.tactics)
        mask[self.view.pass_action] |= self.phases.item(row) == OVER
        return mask


class SingleAgentEnvironment(Environment):
    """The base of both Gymnasium environments."""

    _episodes: SingleAgentEpisodes
    _index = 0  # of its game among the episodes, which a vector environment shares among several

    @property
    def opponent(self) -> Any:
        """The next game's opponent, as it was given; in a vector, the first's. Assigning to it is `set_opponent`."""
        return self._episodes.lineup.given[self._index]

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)  # type: ignore[attr-defined]

    @property
    def spec(self) -> Any:
        """Gymnasium's record of how to make the environment as it now is, in names that keep their meaning."""
        if (spec := vars(self).get("spec")) is not None:
            usual, lineup = Rules().to_dict() | {"opponent": DEFAULT_OPPONENT, "seat": "random"}, self._episodes.lineup
            opponent = _as_json(lineup.pinned(lineup.choices[self._index]))
            now = self.rules.to_dict() | {"opponent": opponent, "seat": self._episodes.seat}
            told = [key for key in now if key in spec.kwargs or now[key] != usual.get(key)]
            spec.kwargs = spec.kwargs | {key: now[key] for key in told}
        return spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        vars(self)["spec"] = copy.copy(spec)


def _as_json(opponent: Any) -> Any:
    """An opponent for the `spec`. A path is given a leading folder, so that it is never taken for a name."""
    if isinstance(opponent, list):
        return [*map(_as_json, opponent)]
    return os.path.join(os.curdir, opponent) if isinstance(opponent, os.PathLike) else opponent


@compiled_kernel
def _take_seats(
    states: States,
    rows: Integers,
    seeds: Seeds,
    seat: int,
    seats: Integers,
    moves: Integers,
    steps: Integers,
    ended: Flags,
) -> None:
    """Seat the learner in these games, and clear their counts."""
    for row in rows:
        moves[row] = steps[row] = ended[row] = False
        drawn = randint(seeds[row], SEAT, 2)
        seats[row] = drawn if seat == _AT_RANDOM else states[row].to_move if seat == _THE_MOVERS else seat


@compiled_kernel
def _opponents_turns(
    states: States, seats: Integers, seeds: Seeds, moves: Integers, rows: Integers, keys: NDArray[np.uint64]
) -> int:
    """List the games that wait for the opponent, with their keys, and count those moves. Returns how many there are."""
    count = 0
    for row in range(len(states)):
        if states[row].phase != OVER and states[row].to_move != seats[row]:
            rows[count], keys[count, 0], keys[count, 1] = row, seeds[row], moves[row]
            moves[row] += 1
            count += 1
    return count
