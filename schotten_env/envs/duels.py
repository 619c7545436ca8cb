"""Games between a learner and an opponent that answers by itself: the heart of both Gymnasium environments."""

import copy
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schotten_env.compiling import compiled
from schotten_env.core.deals import start_of
from schotten_env.core.observations import Observation, observe_first, observe_movers
from schotten_env.core.refusals import refusal
from schotten_env.core.states import OwnsArrays, following_seeds, put_states, results_of, seeds_from, take_states
from schotten_env.engine.actions import NO_ACTION, PASS, TACTIC_ACTIONS
from schotten_env.engine.calls import FINISHED, REFUSED, step_game
from schotten_env.engine.dealing import begin
from schotten_env.engine.layout import AT
from schotten_env.engine.state import FORFEIT, OVER, States, blank_states
from schotten_env.envs.draws import draw_seat
from schotten_env.envs.opponents import DEFAULT_OPPONENT, Changing, make_opponent
from schotten_env.envs.settings import HasSettings, Settings, not_reset, position_in
from schotten_env.envs.stepping import CountsForfeits, in_view, one_action, one_in_view, take_actions, take_card_actions
from schotten_env.errors import one_of
from schotten_env.features.numbering import NONE
from schotten_env.game import Game
from schotten_env.rules import Rules
from schotten_env.type_aliases import Flags, Floats, Integers, Seeds

SEATS = (0, 1, "random")

_ANY_SEAT = -1
_ALL = slice(None)


class Duels(CountsForfeits, OwnsArrays):
    """Between calls, each game is either over or waiting for the learner."""

    # Defaults, for pickles from before each was added.
    lifted: Integers | None = None
    bonus: Floats | None = None  # [games, player]: earned since the learner's last reward
    wanted: tuple[Any, ...] | None = None  # for each game, its next opponent as the user named it
    trust_code = False

    def __init__(self, games: int, opponent: Any, seat: int | str, settings: Settings, trust_code: bool) -> None:
        self.seat = one_of("'seat'", seat, SEATS)
        self.settings, self.trust_code = settings, trust_code
        self.opponent, self.wanted = make_opponent(opponent, games, settings.rules, trust_code), (opponent,) * games
        self.states = blank_states(games, settings.rules)
        self.seeds = seeds_from(None, games)
        self.seats = np.zeros(games, np.int64)
        self.last_actions = np.full(games, NO_ACTION)
        self.lifted = settings.nothing_lifted(games)
        self.bonus = np.zeros((games, 2), np.float32) if settings.reward == "stones" else None
        self.begun = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"wanted": self.versioned_opponents()}

    def wanted_opponents(self) -> tuple[Any, ...]:
        return self.wanted or (self.opponent,) * len(self.states)

    def versioned_opponents(self) -> tuple[Any, ...]:
        """The same in names that keep their meaning in later releases, and so are fit to be stored."""
        made = self.opponent.waiting if isinstance(self.opponent, Changing) else [self.opponent] * len(self.states)
        pairs = zip(made, self.wanted_opponents(), strict=True)
        return tuple(wanted if one.versioned is None else one.versioned for one, wanted in pairs)

    def set_opponents(self, opponents: dict[int, Any]) -> None:
        """For some games, from their next start on. One that several share is made once."""
        count, wanted = len(self.states), list(self.wanted_opponents())
        keys = {game: one if isinstance(one, str | os.PathLike) else id(one) for game, one in opponents.items()}
        distinct = {key: opponents[game] for game, key in keys.items()}
        made = {key: make_opponent(one, count, self.settings.rules, self.trust_code) for key, one in distinct.items()}
        if not isinstance(self.opponent, Changing):
            self.opponent = Changing(self.opponent, count)
        for game, key in keys.items():
            self.opponent.waiting[game], wanted[game] = made[key], opponents[game]
        self.wanted = tuple(wanted)

    def next_seeds(self, rows: slice = _ALL) -> Seeds:
        return following_seeds(self.seeds[rows])

    def start(self, games: Integers, seeds: Seeds, options: Any = None) -> None:
        """Begin these games, and play up to the learner's first decision."""
        dealing, last_action = position_in(options) is None, None
        if not dealing:
            states, last_action = self.settings.begin(seeds, options)
            put_states(self.states, games, states)
        seat = _ANY_SEAT if self.seat == "random" else self.seat
        mover = _start(self.states, games, seeds, self.seats, dealing, seat, start_of(self.settings.rules))
        self.seeds[games], self.last_actions[games] = seeds, NO_ACTION if last_action is None else last_action
        if self.lifted is not None:
            self.lifted[games] = NONE
        if self.bonus is not None:
            self.bonus[games] = 0
        self.begun = True
        self.opponent.begin(games, seeds)
        if len(self.states) == 1 and self.bonus is None:
            self._let_opponent_play_one(0, self.states, mover)
        else:
            self._let_opponent_play()

    def play(self, actions: Integers, rows: slice = _ALL) -> None:
        """Take the learner's action in each of these games that is not over, and the opponent's answers."""
        self._require_begun()
        states, lifted = self.states[rows], None if self.lifted is None else self.lifted[rows]
        playing = states["phase"] != OVER
        made, bonus = take_actions(self.settings, states, actions, lifted, self._where)
        forfeited = playing & (states["ending"] == FORFEIT)
        np.copyto(self.last_actions[rows], made, where=playing & ~forfeited & (made != NO_ACTION))
        if self.bonus is not None and bonus is not None:
            self.bonus[rows] += bonus
        if forfeited.any():
            self._count_forfeit()
        self._let_opponent_play()

    def play_one(self, game: int, action: int) -> bool:
        """The same for one game that is not over. Returns whether it now is."""
        states = self.states[game : game + 1]
        is_plain = self.begun and self.lifted is None and self.bonus is None and 0 <= action < TACTIC_ACTIONS
        if is_plain and (mover := step_game(states, action)) != REFUSED:
            self.last_actions[game] = action
            return self._let_opponent_play_one(game, states, mover)
        self.play(one_action(self.settings, states, action), slice(game, game + 1))
        return bool(self.over()[game])

    def exchange(self, game: int, action: int) -> Observation | None:
        """`play_one` and the learner's observation, if the opponent can give them in one call. Else nothing is done."""
        settings = self.settings
        if self.begun and self.bonus is None and settings.view == "cards" and 0 <= action < TACTIC_ACTIONS:
            return self.opponent.exchange(self.states, game, action, self.last_actions, settings.rules.tactics)
        return None

    def over(self) -> Flags:
        return self.states["phase"] == OVER

    def collect_rewards(self, rows: slice = _ALL) -> NDArray[np.float64]:
        """The learner's reward in each of these games, for all since the last call."""
        rewards, seats = results_of(self.states[rows]).rewards, self.seats[rows]
        if self.bonus is not None:
            rewards += self.bonus[rows]
            self.bonus[rows] = 0
        return rewards[np.arange(len(seats)), seats].astype(np.float64)

    def observe(self) -> Observation:
        """What the learner knows, in each game. A finished one allows a pass, since a vector asks for an action."""
        self._require_begun()
        tactics = self.settings.rules.tactics
        stacked = observe_movers(self.states, tactics)
        for game in np.flatnonzero(self.states["to_move"] != self.seats).tolist():  # ended on the opponent's turn
            for key, row in observe_first(self.states[game:], int(self.seats[game]), tactics).items():
                stacked[key][game] = row
        stacked = in_view(stacked, self.lifted)
        stacked["action_mask"].T[self._pass] |= self.over()
        return stacked

    def observe_one(self, index: int) -> Observation:
        self._require_begun()
        obs = observe_first(self.states[index:], self.seats.item(index), self.settings.rules.tactics)
        over = obs["observation"].item(AT.game_over)
        if self.lifted is not None:
            obs = one_in_view(obs, self.lifted[index : index + 1])
        if over:
            obs["action_mask"][self._pass] = 1
        return obs

    def game(self, index: int) -> Game:
        """One of the games. It shares its state with the environment."""
        self._require_begun()
        return self.settings.game(self.states[index : index + 1], int(self.last_actions[index]))

    def render(self, index: int, mode: str | None) -> Any:
        return self.settings.render(self.game(index), int(self.seats[index]), mode)

    @property
    def _pass(self) -> int:
        return PASS if self.lifted is None else -1  # the feature view's last action

    def _let_opponent_play(self) -> None:
        while len(games := np.flatnonzero((self.states["to_move"] != self.seats) & ~self.over())):
            states = take_states(self.states, games)
            try:
                self._opponents_step(games, states)
            except BaseException:
                self.begun = False  # or the learner's next action would be taken for the opponent's
                raise
            put_states(self.states, games, states)

    def _let_opponent_play_one(self, game: int, states: States, mover: int) -> bool:
        """The same for one game without a bonus, at a fraction of the cost. Returns whether it is over."""
        try:
            while mover == 1 - self.seats.item(game):
                action = self.opponent.action(game, states)
                if (mover := step_game(states, action)) == REFUSED:
                    raise refusal(states, action, f" by the opponent{self._where(game)}")
                self.last_actions[game] = action
        except BaseException:
            self.begun = False
            raise
        return mover == FINISHED

    def _opponents_step(self, games: Integers, states: States) -> None:
        """A faulty opponent never forfeits: the learner would be rewarded for nothing."""
        actions = self.opponent.actions(games, states)
        bonus = take_card_actions(
            self.settings, states, actions, False, lambda row: f" by the opponent{self._where(games[row])}"
        )
        self.last_actions[games] = actions
        if self.bonus is not None and bonus is not None:
            self.bonus[games] += bonus

    def _require_begun(self) -> None:
        if not self.begun:
            raise not_reset()

    def _where(self, game: int) -> str:
        return f" in game {game}" if len(self.states) > 1 else ""


class HasDuels(HasSettings):
    """The base of both Gymnasium environments."""

    _duels: Duels
    _index = 0  # of its game among the duels, which a vector environment shares among several

    @property
    def opponent(self) -> Any:
        """The next game's opponent, as it was given; in a vector, the first's. Assigning to it is `set_opponent`."""
        return self._duels.wanted_opponents()[self._index]

    @opponent.setter
    def opponent(self, opponent: Any) -> None:
        self.set_opponent(opponent)  # type: ignore[attr-defined]

    @property
    def spec(self) -> Any:
        """Gymnasium's record of how to make the environment as it now is, in names that keep their meaning."""
        if (spec := vars(self).get("spec")) is not None:
            usual = Rules().to_dict() | {"opponent": DEFAULT_OPPONENT, "seat": "random"}
            opponent = _as_json(self._duels.versioned_opponents()[self._index])
            now = self.rules.to_dict() | {"opponent": opponent, "seat": self._duels.seat}
            told = [key for key in now if key in spec.kwargs or now[key] != usual.get(key)]
            spec.kwargs = spec.kwargs | {key: now[key] for key in told}
        return spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        vars(self)["spec"] = copy.copy(spec)


def _as_json(opponent: Any) -> Any:
    """A path begins with a folder, so that it is never taken for a name."""
    if isinstance(opponent, list):
        return [*map(_as_json, opponent)]
    return os.path.join(os.curdir, opponent) if isinstance(opponent, os.PathLike) else opponent


@compiled
def _start(
    states: States, games: Integers, seeds: Seeds, seats: Integers, dealing: bool, seat: int, start: States
) -> int:
    """Deal the games, unless they are at a position, and seat the learner. Returns who moves in the last of them."""
    to_move = 0
    for row in range(len(games)):
        state = states[games[row]]
        if dealing:
            state.seed = seeds[row]
            begin(states, games[row], start)
        to_move = state.to_move + 0
        seats[games[row]] = seat if seat != _ANY_SEAT else draw_seat(seeds[row]) if dealing else to_move
    return to_move
