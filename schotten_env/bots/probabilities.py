"""The chance with which an agent plays each action."""

import abc
from typing import Any

import numpy as np

from schotten_env.bots.base import CheckedAgent, Observation, act_unchecked, action_array, checked_arrays, remembers
from schotten_env.errors import SchottenError, shown
from schotten_env.type_aliases import Bytes, Doubles, Integers

_SLACK = 1e-3  # for rounding, in a sum that should be 1 or 0


class StochasticAgent(CheckedAgent):
    """One of our agents that may draw its moves, and can tell from what."""

    @abc.abstractmethod
    def _probabilities(self, observations: Bytes, masks: Bytes) -> Any: ...

    def probabilities(self, obs: Observation) -> Doubles:
        """For stacked observations, the chance of each action `[games, actions]`. A finished game gets zeros."""
        observations, masks = checked_arrays(obs)
        chances, playing = np.zeros(masks.shape), masks.any(axis=1)
        if playing.any():
            chances[playing] = self._probabilities(observations[playing], masks[playing])
        return chances


def certain(actions: Integers, masks: Bytes) -> Doubles:
    return (np.arange(masks.shape[1]) == actions[:, None]).astype(np.float64)


def probabilities_of(agent: Any, obs: Observation, name: str) -> Doubles:
    """Any agent's, for movers' observations from the engine: those that it tells, or else 1 for the move it plays."""
    masks = obs["action_mask"].copy()  # the agent may change what it is given
    if not callable(getattr(agent, "probabilities", None)):
        actions = action_array(act_unchecked(agent, obs), len(masks), name)
        chances = certain(actions, masks) * masks
        for action in actions[~chances.any(axis=1)]:
            raise SchottenError(f"Agent '{name}' chose the illegal action {action}. Choose where the mask is 1.")
        return chances
    answer = agent.probabilities(obs)
    try:
        chances = np.asarray(answer, np.float64)
    except (TypeError, ValueError, RuntimeError):
        chances = np.empty(0)
    if chances.shape != masks.shape:
        raise SchottenError(f"Agent '{name}' must give probabilities of shape {masks.shape}, not {shown(answer)}.")
    legal = chances * masks
    totals = np.stack([chances.sum(axis=1), legal.sum(axis=1)])
    if not ((chances >= 0).all() and (abs(totals - 1) < _SLACK).all()):
        raise SchottenError(f"Agent '{name}' must give probabilities that add up to 1 over the legal actions.")
    return legal / totals[1, :, None]


def probabilities_after(agent: Any, game: Observation, name: str) -> Doubles:
    """The same for the last of one player's observations in a game. An agent that remembers is shown all of them."""
    if remembers(agent):
        agent.reset()
        for observation, mask in zip(game["observation"][:-1], game["action_mask"][:-1], strict=True):
            agent.act({"observation": observation.copy(), "action_mask": mask.copy()})
    return probabilities_of(agent, {key: rows[-1:].copy() for key, rows in game.items()}, name)[0]


def refuse_varying(first: Doubles, again: Doubles, name: str) -> None:
    if not np.allclose(first, again, rtol=0, atol=_SLACK):
        raise SchottenError(
            f"Agent '{name}' answers differently when it is asked again. An agent that draws its moves needs a method "
            "probabilities(obs), which gives [games, actions] for stacked observations."
        )
