"""An agent that decides in the feature view."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from schotten_env.bots.base import CheckedAgent, IllegalAnswers, action_array, checked_arrays
from schotten_env.bots.draws import Keys
from schotten_env.bots.probabilities import probability_array
from schotten_env.core.observations import Observation, list_masked
from schotten_env.engine.actions import action_count
from schotten_env.errors import SchottenError, shown
from schotten_env.features.numbering import NONE, actions_in_observations
from schotten_env.features.view import checked_numbers, feature_view, second_steps
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Doubles, Integers


class FeatureAgent(CheckedAgent):
    """An `Agent` made of a policy in the feature view. Like any agent, it is asked in the card view.

    Args:
        choose: Maps the feature view's `observation` `[games, size]` and `action_mask` `[games, actions]` to
            `[games]` action numbers of that view.
        probabilities: For a stochastic policy, maps the same to `[games, actions]`, so that `nash_conv` can judge it.
    """

    def __init__(
        self,
        choose: Callable[[Observation], Any],
        probabilities: Callable[[Observation], Any] | None = None,
        **rules: Any,
    ) -> None:
        for function in (choose,) if probabilities is None else (choose, probabilities):
            if not callable(function):
                raise SchottenError(f"A FeatureAgent takes a function of observations, not {shown(function)}.")
        self._choose, self.tactics = choose, Rules.of(rules).tactics
        if probabilities is not None:
            self.probabilities = functools.partial(_in_card_view, probabilities, self.tactics)

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        _require_rules(self.tactics, masks)
        actions, lifted = np.full((2, len(masks)), NONE)
        games, illegal = np.arange(len(masks)), dict[int, int]()
        while len(games):  # twice for some ruses
            asked = observations[games], masks[games], lifted[games]
            chosen = action_array(self._choose(feature_view(*asked)), len(games), "FeatureAgent")
            actions[games], lifted[games] = actions_in_observations(*asked, chosen)
            failed = (actions[games] == NONE) & (lifted[games] == NONE)
            illegal |= dict(zip(games[failed], chosen[failed], strict=True))
            games = games[lifted[games] != NONE]
        if illegal:
            number = illegal[min(illegal)]
            raise IllegalAnswers(
                f"A FeatureAgent chose the illegal action {number}. Choose where the mask is 1.", actions.tolist()
            )
        return actions


def _in_card_view(probabilities: Callable[[Observation], Any], tactics: bool, obs: Observation) -> Doubles:
    """A move that takes two steps has the product of their probabilities."""
    observations, masks = checked_arrays(obs)
    _require_rules(tactics, masks)
    counts, games, actions = list_masked(masks)
    numbers = checked_numbers(observations, counts, actions)
    first_view = feature_view(observations, masks, np.full(len(masks), NONE))
    found = _checked(probabilities, first_view)[games, numbers[:, 0]]
    moves, second_view, rows = second_steps(observations, masks, games, numbers)
    if len(moves):
        found[moves] *= _checked(probabilities, second_view)[rows, numbers[moves, 1]]
    spread = np.zeros(masks.shape)
    spread[games, actions] = found
    return spread


def _checked(probabilities: Callable[[Observation], Any], view: Observation) -> Doubles:
    return probability_array(probabilities(view), view["action_mask"].shape, "FeatureAgent")


def _require_rules(tactics: bool, masks: Bytes) -> None:
    if masks.shape[1] != action_count(tactics):
        raise SchottenError(f"This FeatureAgent plays only with tactics={tactics}. Give it the game's rules.")
