"""The feature view: a row of features for each action, and two steps for a Strategist's or a Traitor's choice."""

from typing import Any

import numpy as np
from gymnasium import spaces

from schotten_env.core.notation import action_number
from schotten_env.core.observations import Observation, observe_states
from schotten_env.core.stepping import checked_actions, in_game, step_states
from schotten_env.engine.bits import members_of
from schotten_env.engine.state import DRAW, OVER, RECRUITER_DRAW, RECRUITER_RETURN, States, full_hand
from schotten_env.engine.turns import RECRUITER_RETURNS
from schotten_env.errors import IllegalMove, shown
from schotten_env.features.numbering import NONE, actions_in_games
from schotten_env.features.view import LIMIT, features_in_parts, hand_too_large, view_sizes
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers
from schotten_env.views.base import View, masked_space


class FeatureView(View):
    pass_action = -1  # the last

    def observation_space(self, rules: Rules) -> spaces.Space[Any]:
        size, actions = view_sizes(rules.tactics)
        return masked_space(spaces.Box(-LIMIT, LIMIT, (size,), np.float32), actions, rules)

    def action_space(self, rules: Rules) -> spaces.Space[Any]:
        return spaces.Discrete(view_sizes(rules.tactics)[1])

    def observe(self, states: States, tactics: bool, players: Integers) -> Observation:
        def cards(rows: slice) -> Any:  # so that each thread observes its own games
            return observe_states(states[rows], tactics, players[rows] if len(players) > 1 else players).values()

        return features_in_parts(cards, states["lifted"].astype(np.int64), tactics)

    def step(self, states: States, actions: Any, forfeit: bool) -> bool:
        numbers = checked_actions(actions, len(states))
        made, lifted = actions_in_games(states, numbers)
        moving = (lifted == NONE).nonzero()[0]
        for row in () if forfeit else moving[(made[moving] == NONE) & (states["phase"][moving] != OVER)]:
            raise _illegal(int(numbers[row]), in_game(row, states))
        states["lifted"] = lifted
        return step_states(states, made[moving], True, moving)

    def step_one(self, states: States, action: Any, forfeit: bool) -> int:
        if abs(number := action_number(action)) >> 62 and not forfeit:  # too large for an array
            raise _illegal(number)
        return super().step_one(states, NONE if abs(number) >> 62 else number, forfeit)

    def check_start(self, states: States) -> None:
        """A hand must fit, with the cards that the mover has yet to draw and return in this turn."""
        for state in states.view(np.recarray):
            held = [len(members_of(hand)) for hand in state.hands]
            to_come = {RECRUITER_DRAW: state.pending - RECRUITER_RETURNS, RECRUITER_RETURN: -state.pending, DRAW: 1}
            held[state.to_move] += to_come.get(state.phase, 0)
            if max(held) > full_hand(state):
                raise hand_too_large()


def _illegal(number: int, where: str = "") -> IllegalMove:
    return IllegalMove(
        f"Illegal action {shown(number)}{where}: in the feature view, choose where obs['action_mask'] is 1."
    )
