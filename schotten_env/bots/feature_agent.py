"""An agent that decides in the feature view."""

from collections.abc import Callable
from typing import Any

import numpy as np

from schotten_env.bots.base import CheckedAgent, IllegalAnswers, action_array
from schotten_env.core.observations import Observation
from schotten_env.engine.actions import action_count
from schotten_env.errors import SchottenError, shown
from schotten_env.features.numbering import NONE, actions_in_observations
from schotten_env.features.view import feature_view
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Integers


class FeatureAgent(CheckedAgent):
    """Makes an ordinary agent of a function from stacked observations in the feature view to their action numbers."""

    def __init__(self, choose: Callable[[Observation], Any], **rules: Any) -> None:
        if not callable(choose):
            raise SchottenError(f"A FeatureAgent takes a function from observations to actions, not {shown(choose)}.")
        self._choose, self.tactics = choose, Rules.of(rules).tactics

    def _decide(self, observations: Bytes, masks: Bytes) -> Integers:
        if masks.shape[1] != action_count(self.tactics):
            raise SchottenError(f"This FeatureAgent plays only with tactics={self.tactics}. Give it the game's rules.")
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
