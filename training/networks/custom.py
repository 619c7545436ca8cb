"""A user's own network: any module from raw observations to logits and a value."""

import numpy as np
import torch
from torch import nn

from schotten_env.core.observations import sizes
from schotten_env.errors import SchottenError
from schotten_env.type_aliases import Bytes
from training.config.schema import NetworkConfig
from training.networks.inputs import Inputs
from training.networks.policy import Output, Policy
from training.user_code import import_named


class CustomPolicy(Policy):
    """Builds `Class(observation_size, actions, **options)`, and calls it with float observations `[games, size]`."""

    def __init__(self, config: NetworkConfig, tactics: bool) -> None:
        super().__init__(config, tactics)
        size, actions = sizes(tactics)
        network_class = import_named(str(config.custom))
        try:
            self.network = network_class(size, actions, **config.options)
            answers_well = _answers_well(self.network, size, actions)
        except (TypeError, ValueError, RuntimeError) as error:
            call = f"{config.custom}({size}, {actions}, **options)"
            raise SchottenError(f"Cannot build and run the network {call}: {error}") from error
        if not answers_well:
            raise SchottenError(
                f"The network {config.custom} must be a torch.nn.Module with weights that turns observations "
                f"[games, {size}] into logits [games, {actions}] and a value [games]."
            )

    def encode(self, observations: Bytes, masks: Bytes, hidden: Bytes | None = None) -> Inputs:
        inputs = Inputs.from_masks(masks)
        inputs.per_game["observations"] = torch.from_numpy(np.array(observations, np.int8))
        return inputs

    def forward(self, inputs: Inputs) -> Output:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            logits, value = self.network(inputs.per_game["observations"].float())
        legal = inputs.game_of_move * logits.shape[1] + inputs.per_move["actions"]
        value = value.reshape(-1).float()
        return Output(logits.reshape(-1).gather(0, legal).float(), value, value)


def _answers_well(network: object, size: int, actions: int) -> bool:
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        return False
    with torch.no_grad():
        answer = network.eval()(torch.zeros(3, size))
    network.train()
    return isinstance(answer, tuple) and len(answer) == 2 and answer[0].shape == (3, actions) and answer[1].numel() == 3
