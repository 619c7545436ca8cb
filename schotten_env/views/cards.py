"""The card view: the engine's own observations and action numbers."""

from typing import Any

import numpy as np
from gymnasium import spaces

from schotten_env.core.notation import action_number
from schotten_env.core.observations import Observation, observe_first, observe_states
from schotten_env.core.refusals import refusal
from schotten_env.core.stepping import checked_actions, step_states
from schotten_env.engine.actions import NO_ACTION, TACTIC_ACTIONS, action_count
from schotten_env.engine.calls import REFUSED, step_game
from schotten_env.engine.state import States
from schotten_env.observations import observation_layout
from schotten_env.rules import Rules
from schotten_env.type_aliases import Integers
from schotten_env.views.base import View, masked_space


class CardView(View):
    """A single game takes the engine's scalar calls, as `Game` does, since arrays would cost more than its step."""

    def observation_space(self, rules: Rules) -> spaces.Space[Any]:
        return masked_space(array_space(rules, hidden=False), action_count(rules.tactics), rules)

    def action_space(self, rules: Rules) -> spaces.Space[Any]:
        return spaces.Discrete(action_count(rules.tactics))

    def observe(self, states: States, tactics: bool, players: Integers) -> Observation:
        return observe_states(states, tactics, players)

    def step(self, states: States, actions: Any, forfeit: bool) -> bool:
        return step_states(states, checked_actions(actions, len(states)), forfeit)

    observe_one = staticmethod(observe_first)

    def step_one(self, states: States, action: Any, forfeit: bool) -> int:
        number = action if type(action) is int else action_number(action)
        if (is_action := 0 <= number < TACTIC_ACTIONS) and (mover := step_game(states, number)) != REFUSED:
            return mover
        if not (is_action or forfeit):
            raise refusal(states, number)
        return super().step_one(states, number if is_action else NO_ACTION, forfeit)


def array_space(rules: Rules, hidden: bool) -> spaces.Box:
    """The space of the observation's array or, with `hidden`, of an environment's `state()`."""
    parts = observation_layout(hidden=hidden, tactics=rules.tactics).values()
    high = np.concatenate([np.full(part.shape, part.high, np.int8).ravel() for part in parts])
    return spaces.Box(np.zeros_like(high), high, dtype=np.int8)
