"""A network as a player."""

import numpy as np

from schotten_env.bots.base import Observation, checked_arrays
from schotten_env.bots.draws import Keys
from schotten_env.bots.probabilities import StochasticAgent, certain
from schotten_env.engine.actions import action_count
from schotten_env.errors import SchottenError
from schotten_env.type_aliases import Bytes, Doubles, Floats, Integers
from training.networks.choosing import Decisions
from training.networks.policy import Policy

CHUNK = 256  # observations at a time: enough to hide PyTorch's overhead, and few enough to stay in the CPU's cache


class HasPolicy:
    """The base of the agents that have a network. The package itself reads `_policy`."""

    @property
    def policy(self) -> Policy:
        """The network, to inspect or to edit. Once it has been taken PyTorch runs it, which is slower on a CPU."""
        self._policy.is_private = False
        return self._policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        vars(self)["policy"] = policy

    @property
    def _policy(self) -> Policy:
        return vars(self)["policy"]


class NetworkAgent(HasPolicy, StochasticAgent):
    """Plays its policy's best move or, with `sample`, draws one."""

    def __init__(self, policy: Policy, sample: bool = False, seed: int = 0) -> None:
        super().__init__(seed)
        self.policy, self.sample = policy, sample

    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        if self.sample and keys is not None:
            return super()._decide(observations, masks, keys)
        decisions = decide(self._policy, observations, masks)
        moves = decisions.draw(self._generator) if self.sample else decisions.best()
        return decisions.actions[moves]

    def _probabilities(self, observations: Bytes, masks: Bytes) -> Floats | Doubles:
        if not self.sample:
            return certain(self._decide(observations, masks, None), masks)
        return _spread(decide(self._policy, observations, masks), masks)

    def assess(self, obs: Observation) -> tuple[Floats, Floats]:
        """The network's policy and value for stacked observations.

        Args:
            obs: `observation` `[games, size]` and `action_mask` `[games, actions]`, in the card view.

        Returns:
            Each action's probability `[games, actions]`, all zero in a finished game; and the value `[games]`: the
            mover's expected result, from -1 to 1, if the network plays on for both sides.
        """
        observations, masks = checked_arrays(obs)
        decisions = decide(self._policy, observations, masks)
        return _spread(decisions, masks), decisions.values.clip(-1, 1)


def _spread(decisions: Decisions, masks: Bytes) -> Floats:
    probabilities = np.zeros(masks.shape, np.float32)
    probabilities[np.nonzero(masks)] = np.exp(decisions.log_probs)
    return probabilities


def require_same_game(policy: Policy, masks: Bytes) -> None:
    if masks.shape[1] != action_count(policy.tactics):
        raise SchottenError(
            f"This network plays only with tactics={policy.tactics}. Give the game's rules to load_agent as well."
        )


def decide(policy: Policy, observations: Bytes, masks: Bytes) -> Decisions:
    """Run the policy on any number of observations."""
    require_same_game(policy, masks)
    parts = []
    for start in range(0, max(len(masks), 1), CHUNK):
        rows = slice(start, start + CHUNK)
        parts.append(Decisions.of(policy, policy.encode(observations[rows], masks[rows])))
    return parts[0] if len(parts) == 1 else Decisions(*map(np.concatenate, zip(*parts, strict=True)))
