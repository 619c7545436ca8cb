"""What the trainer and the agents need of a network."""

import abc
from typing import ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from schotten_env.engine.cards import CLAN_CARDS
from schotten_env.rules import Rules
from schotten_env.type_aliases import Bytes, Floats
from training.config.schema import NetworkConfig
from training.networks.inputs import Inputs


class Output(NamedTuple):
    logits: Tensor  # [moves]
    value: Tensor  # [games]: the mover's expected return, from the observation alone
    critic_value: Tensor  # [games]: the same, from the hidden cards too where the inputs and the network allow
    belief_loss: Tensor | None = None  # [games], while a network that guesses the opponent's hand is trained


class Policy(nn.Module, abc.ABC):
    """A network with its encoding of observations. It was built from `config`, for the game that `tactics` says."""

    feature_versions: ClassVar[tuple[int, ...]] = (1,)  # those that `config.feature_version` may ask it to read
    plays_for_points = False  # its checkpoint says that it was trained on series, so its value weighs the points
    trained_rules, trained_steps = Rules(), 0  # as its checkpoint says
    is_private = False  # no user holds it, so nothing but its weights can change, and a tape may run it

    def __init__(self, config: NetworkConfig, tactics: bool) -> None:
        super().__init__()
        self.config, self.tactics = config, tactics
        self.in_bfloat16 = False  # set by the trainer; weights and answers stay float32

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def as_private(self) -> Self:
        self.is_private = True
        return self

    def weights_for(self, feature_version: int) -> dict[str, Tensor]:
        """Weights that play as these do on that version of the features, or none if there are no such weights."""
        return self.state_dict() if feature_version == self.config.feature_version else {}

    @abc.abstractmethod
    def encode(self, observations: Bytes, masks: Bytes, hidden: Bytes | None = None) -> Inputs:
        """Inputs on the CPU. `hidden`, the end of the env's `state()`, may inform the critic and nothing else."""

    @abc.abstractmethod
    def forward(self, inputs: Inputs) -> Output: ...

    def guess_hand(self, observations: Bytes, masks: Bytes) -> Floats:
        """[games, clan cards]: log-odds that the opponent holds each, against an average card. Zeros know nothing."""
        return np.zeros((len(observations), CLAN_CARDS), np.float32)
