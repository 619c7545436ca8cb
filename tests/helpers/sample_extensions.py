"""A new view and a new prefix, as docs/architecture.md shows them."""

import functools

from gymnasium import spaces

from schotten_env.bots.specs import AgentSource, AgentSpec
from schotten_env.core.observations import observe_states
from schotten_env.core.stepping import checked_actions, step_states
from schotten_env.engine.actions import action_count
from schotten_env.views.base import View, masked_space


class HandView(View):
    """Only the clan cards in hand."""

    def observation_space(self, rules):
        return masked_space(spaces.Box(0, 1, (54,), "int8"), action_count(rules.tactics), rules)

    def action_space(self, rules):
        return spaces.Discrete(action_count(rules.tactics))

    def observe(self, states, tactics, players):
        cards = observe_states(states, tactics, players)
        return cards | {"observation": cards["observation"][:, :54]}

    def step(self, states, actions, forfeit):
        return step_states(states, checked_actions(actions, len(states)), forfeit)


class NthSpec(AgentSpec):
    """`nth:2` plays its third legal move, or its last."""

    def load(self, rules, trust_code):
        return AgentSource(self.text, rules, functools.partial(NthAgent, int(self.text.removeprefix("nth:"))))


class NthAgent:
    def __init__(self, place, seed):
        self.place = place

    def act(self, obs):
        return obs["action_mask"].nonzero()[0][: self.place + 1][-1]
