"""The probability with which an agent plays each action."""

import abc
import contextlib
from typing import Any

import numpy as np

from schotten_env.bots.base import (
    CheckedAgent,
    Observation,
    action_array,
    ask,
    checked_arrays,
    is_stateful,
    seeded_generator,
)
from schotten_env.bots.draws import SAMPLING, Keys, uniform
from schotten_env.errors import SchottenError, shown
from schotten_env.type_aliases import Bytes, Doubles, Integers

_SLACK = 1e-3  # for rounding, in a sum that should be 1 or 0


class StochasticAgent(CheckedAgent):
    """The base of our agents that sample their moves from probabilities, which they can report."""

    def __init__(self, seed: int = 0) -> None:
        self._generator = seeded_generator(seed)

    @abc.abstractmethod
    def _probabilities(self, observations: Bytes, masks: Bytes) -> Any: ...

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        return sampled(self._probabilities(observations, masks), uniform(keys, SAMPLING, self._generator, len(masks)))

    def probabilities(self, obs: Observation) -> Doubles:
        """For stacked observations, the probability of each action `[games, actions]`. A finished game gets zeros."""
        observations, masks = checked_arrays(obs)
        weights, playing = np.zeros(masks.shape), masks.any(axis=1)
        if playing.any():
            weights[playing] = self._probabilities(observations[playing], masks[playing])
        return weights


def sampled(probabilities: Any, draws: Doubles) -> Integers:
    """An action for each row of `[games, actions]`, by a draw from 0 up to 1."""
    totals = probabilities.cumsum(1, np.float64)
    return (totals > draws[:, None] * totals[:, -1:]).argmax(1)


def certain(actions: Integers, masks: Bytes) -> Doubles:
    return (np.arange(masks.shape[1]) == actions[:, None]).astype(np.float64)


def probabilities_of(agent: Any, obs: Observation, name: str) -> Doubles:
    """Any agent's `[games, actions]` probabilities: those that it reports, or else 1 for the move that it plays."""
    masks = obs["action_mask"].copy()  # the agent may change what it is given
    if not callable(getattr(agent, "probabilities", None)):
        actions = action_array(ask(agent, obs), len(masks), name)
        weights = certain(actions, masks) * masks
        for action in actions[~weights.any(axis=1)]:
            raise SchottenError(f"Agent '{name}' chose the illegal action {action}. Choose where the mask is 1.")
        return weights
    weights = probability_array(agent.probabilities(obs), masks.shape, name)
    legal = weights * masks
    totals = np.stack([weights.sum(axis=1), legal.sum(axis=1)])
    if not ((weights >= 0).all() and (abs(totals - 1) < _SLACK).all()):
        raise SchottenError(f"Agent '{name}' must give probabilities that add up to 1 over the legal actions.")
    return legal / totals[1, :, None]


def probability_array(answer: Any, shape: tuple[int, ...], name: str) -> Doubles:
    with contextlib.suppress(TypeError, ValueError, RuntimeError):
        if (array := np.asarray(answer, np.float64)).shape == shape:
            return array
    raise SchottenError(f"Agent '{name}' must give probabilities of shape {shape}, not {shown(answer)}.")


def probabilities_after(agent: Any, game: Observation, name: str) -> Doubles:
    """`[actions]` probabilities for the last of one player's observations in a game. A stateful agent sees them all."""
    if is_stateful(agent):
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
