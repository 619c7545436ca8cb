"""What an agent is: something that turns observations into actions."""

import abc
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from schotten_env.engine.actions import BASE_ACTIONS, TACTIC_ACTIONS
from schotten_env.engine.layout import BASE_SIZE, TACTIC_SIZE
from schotten_env.errors import SchottenError, whole_number
from schotten_env.type_aliases import Bytes, Integers

Observation: TypeAlias = Mapping[str, Any]  # "observation" and "action_mask"; a batch has a leading axis on both

_WIDTHS = ((BASE_SIZE, BASE_ACTIONS), (TACTIC_SIZE, TACTIC_ACTIONS))


@runtime_checkable
class Agent(Protocol):
    """Anything that plays. It is given observations and never a game, so it cannot see hidden cards."""

    def act(self, obs: Observation, /) -> int:
        """The action to take, given the mover's observation."""


class BatchAgent(abc.ABC):
    """An agent that decides for many games at once, and for one game as a batch of one."""

    @abc.abstractmethod
    def act_batch(self, obs: Observation, /) -> Integers:
        """One action for each of the stacked observations."""

    def act(self, obs: Observation, /) -> int:
        """The action to take, given the mover's observation."""
        observation, mask = _parts(obs)
        if observation.ndim != 1:
            raise SchottenError(f"act() takes one observation, not shape {observation.shape}. Use act_batch().")
        return int(self.act_batch({"observation": observation[None], "action_mask": mask[None]})[0])


def batch_arrays(obs: Observation) -> tuple[Bytes, Bytes]:
    """The observations and masks of a batch of movers, checked, since compiled code does not check its bounds."""
    observations, masks = _parts(obs)
    if observations.ndim != 2 or masks.ndim != 2 or len(observations) != len(masks):
        raise SchottenError(
            f"act_batch() takes stacked observations and masks, not shapes {observations.shape} and {masks.shape}. "
            "Use act() for one observation."
        )
    if (observations.shape[1], masks.shape[1]) not in _WIDTHS:
        raise SchottenError(
            f"An observation of {observations.shape[1]} numbers with a mask of {masks.shape[1]} is not from this game. "
            "Give the agent what the environment returns, unchanged."
        )
    if not masks.any(axis=1).all():
        raise SchottenError("The action mask allows no move. Ask only the player to move, in a game that is not over.")
    return np.ascontiguousarray(observations, np.int8), np.ascontiguousarray(masks, np.int8)


def seeded_generator(seed: int | None) -> np.random.Generator:
    """An agent's own random numbers. `None` seeds them from the system."""
    return np.random.default_rng(None if seed is None else whole_number("An agent's seed", seed, 0))


def _parts(obs: Observation) -> tuple[Bytes, Bytes]:
    try:
        return np.asarray(obs["observation"]), np.asarray(obs["action_mask"])
    except (KeyError, IndexError, TypeError):
        raise SchottenError(
            "An agent takes a dict with the keys 'observation' and 'action_mask', as game.observe(player) returns."
        ) from None
