"""The text view: a description for an observation, and an answer for an action."""

from typing import Any

import numpy as np
from gymnasium import spaces

from schotten_env.bots.base import each_observation
from schotten_env.core.observations import Observation, observe_first, observe_states
from schotten_env.core.stepping import step_states
from schotten_env.engine.actions import NO_ACTION
from schotten_env.engine.state import OVER, States
from schotten_env.errors import IllegalMove, shown
from schotten_env.rules import Rules
from schotten_env.text.answers import find_move
from schotten_env.text.describing import describe
from schotten_env.text.spaces import Answers, Description, Descriptions
from schotten_env.type_aliases import Bytes, Integers
from schotten_env.views.base import View


class TextView(View):
    gives_arrays = False

    def observation_space(self, rules: Rules) -> spaces.Space[Any]:
        return Descriptions()

    def action_space(self, rules: Rules) -> spaces.Space[Any]:
        return Answers(rules.tactics)

    def observe(self, states: States, tactics: bool, players: Integers) -> Observation:
        cards = observe_states(states, tactics, players)
        return cards | {"observation": tuple(Description(describe(obs)) for obs in each_observation(cards))}

    def mask_one(self, states: States, player: int, tactics: bool) -> Bytes:
        return observe_first(states, player, tactics)["action_mask"]

    def step(self, states: States, actions: Any, forfeit: bool) -> bool:
        if not (isinstance(actions, list | tuple) or getattr(actions, "ndim", 0) > 0) or len(actions) != len(states):
            raise IllegalMove(f"Give a list of {len(states)} texts, an action for each game, not {shown(actions)}.")
        made = [_action_in(answer, states, row, forfeit) for row, answer in enumerate(actions)]
        return step_states(states, np.array(made, np.int64), forfeit)


def _action_in(answer: Any, states: States, row: int, forfeit: bool) -> int:
    if (state := states[row])["phase"] == OVER:
        return NO_ACTION
    if not isinstance(answer, str):
        raise IllegalMove(f"In the text view an action is text, such as 'R7@3', not {shown(answer)}.")
    try:
        return find_move(answer, observe_first(states[row:], int(state["to_move"]), bool(state["tactics"])))
    except IllegalMove as error:
        if forfeit:
            return NO_ACTION
        raise IllegalMove(f"{f'Game {row}: ' * (len(states) > 1)}{error}") from None
