"""Games between a learner and an opponent that answers by itself: the heart of both Gymnasium environments."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import NDArray

from schotten_env.bots import Agent
from schotten_env.core.observations import Observation, observe_first, observe_movers
from schotten_env.core.refusals import refusal
from schotten_env.core.states import HoldsStates, following_seeds, put_states, results_of, seeds_from, take_states
from schotten_env.engine.calls import ALL_LEGAL, step_games
from schotten_env.engine.state import FORFEIT, OVER, States, blank_states
from schotten_env.envs.opponents import draw_seats, make_opponent
from schotten_env.envs.settings import NO_ACTION, Settings, check_choice, checked_actions, not_reset, position_in
from schotten_env.errors import IllegalMove
from schotten_env.game import Game
from schotten_env.type_aliases import Flags, Integers, Seeds


class Duels(HoldsStates):
    """Between calls, each game is either over or waiting for the learner."""

    def __init__(self, games: int, opponent: str | Agent, seat: int | str, settings: Settings) -> None:
        self.seat = int(seat) if isinstance(seat, numbers.Integral) and not isinstance(seat, bool) else seat
        check_choice("seat", self.seat, (0, 1, "random"))
        self.settings = settings
        self.opponent = make_opponent(opponent, games, settings.rules)
        self.states = blank_states(games, settings.rules)
        self.seeds = seeds_from(None, games)
        self.seats = np.zeros(games, np.int64)
        self.last_actions = np.full(games, NO_ACTION)
        self.begun = False

    def next_seeds(self) -> Seeds:
        return following_seeds(self.seeds)

    def start(self, games: Integers, seeds: Seeds, options: Any = None) -> None:
        """Begin these games, and play up to the learner's first decision."""
        states, last_action = self.settings.start(seeds, options)
        seats = states["to_move"].astype(np.int64)
        if self.seat != "random":
            seats[:] = self.seat
        elif position_in(options) is None:
            draw_seats(seeds, seats)
        put_states(self.states, games, states)
        self.seeds[games], self.seats[games] = seeds, seats
        self.last_actions[games] = NO_ACTION if last_action is None else last_action
        self.begun = True
        self.opponent.begin(games, seeds)
        self._let_opponent_play()

    def play(self, actions: Integers) -> None:
        """Take the learner's action in each game that is not over, and the opponent's answers."""
        if not self.begun:
            raise not_reset()
        playing = ~self.over()
        refused = step_games(self.states, actions, self.settings.forfeits)
        if refused != ALL_LEGAL:
            raise refusal(self.states[refused:], int(actions[refused]), self._where(refused))
        np.copyto(self.last_actions, actions, where=playing & (self.states["ending"] != FORFEIT))
        self._let_opponent_play()

    def over(self) -> Flags:
        return self.states["phase"] == OVER

    def rewards(self) -> NDArray[np.float64]:
        """The learner's reward in each game."""
        return results_of(self.states).rewards[np.arange(len(self.seats)), self.seats].astype(np.float64)

    def observe(self) -> Observation:
        """What the learner knows, in each game."""
        if not self.begun:
            raise not_reset()
        tactics = self.settings.rules.tactics
        stacked = observe_movers(self.states, tactics)
        for game in np.flatnonzero(self.states["to_move"] != self.seats).tolist():  # ended on the opponent's turn
            for key, row in observe_first(self.states[game:], int(self.seats[game]), tactics).items():
                stacked[key][game] = row
        return stacked

    def game(self, index: int) -> Game:
        """One of the games. It shares its state with the environment."""
        if not self.begun:
            raise not_reset()
        return self.settings.game(self.states[index : index + 1], int(self.last_actions[index]))

    def render(self, index: int) -> Any:
        return self.settings.render(self.game(index), int(self.seats[index]))

    def _let_opponent_play(self) -> None:
        while len(games := np.flatnonzero((self.states["to_move"] != self.seats) & ~self.over())):
            states = take_states(self.states, games)
            try:
                self.last_actions[games] = self._opponents_step(games, states)
            except BaseException:
                self.begun = False  # or the learner's next action would be taken for the opponent's
                raise
            put_states(self.states, games, states)

    def _opponents_step(self, games: Integers, states: States) -> Integers:
        """A faulty opponent never forfeits: the learner would be rewarded for nothing."""
        answer = self.opponent.choose(games, states)
        try:
            actions = checked_actions(answer, len(games))
        except IllegalMove as error:
            raise IllegalMove(f"The opponent's answer is not an action. {error}") from None
        refused = step_games(states, actions, False)
        if refused != ALL_LEGAL:
            raise refusal(states[refused:], int(actions[refused]), f" by the opponent{self._where(games[refused])}")
        return actions

    def _where(self, game: int) -> str:
        return f" in game {game}" if len(self.states) > 1 else ""
