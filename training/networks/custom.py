"""A user's own network: any module from observations, in either view, to logits and a value."""

import numpy as np
import torch
from torch import Tensor, nn

from schotten_env.core.observations import sizes
from schotten_env.engine.layout import BASE_SIZE
from schotten_env.errors import SchottenError
from schotten_env.features.numbering import NONE, number_moves
from schotten_env.features.view import LAYOUTS, feature_view, second_steps, view_sizes
from schotten_env.type_aliases import Bytes, Floats, Integers
from training.config.schema import NetworkConfig
from training.networks.inputs import Inputs
from training.networks.policy import Output, Policy
from training.user_code import import_named

TRIAL_ROWS = 3  # of the batches that a network is tried on


class CustomPolicy(Policy):
    """Builds `Class(observation_size, actions, **options)`, and calls it with float observations `[games, size]`."""

    def __init__(self, config: NetworkConfig, tactics: bool) -> None:
        super().__init__(config, tactics)
        size, actions = (view_sizes if config.view == "features" else sizes)(tactics)
        network_class = import_named(str(config.custom))
        try:
            self.network = network_class(size, actions, **config.options)
            answers_well = _answers_well(self.network, size, actions)
        except Exception as error:
            call = f"{config.custom}({size}, {actions}, **options)"
            raise SchottenError(f"Cannot build and run the network {call}: {error}") from error
        if not answers_well:
            raise SchottenError(
                f"The network {config.custom} must be a torch.nn.Module with weights that turns observations "
                f"[games, {size}] into logits [games, {actions}] and a value [games]."
            )

    def encode(self, observations: Bytes, masks: Bytes, hidden: Bytes | None = None) -> Inputs:
        inputs = Inputs.from_masks(masks)
        observations = np.array(observations, np.int8)
        if self.config.view == "features":
            _add_feature_view(inputs, observations, np.ascontiguousarray(masks, np.int8))
        else:
            inputs.per_game["observations"] = torch.from_numpy(observations)
        return inputs

    def forward(self, inputs: Inputs) -> Output:
        logits, value = self._run(inputs.per_game["observations"].float())
        if "numbers" not in inputs.per_move:
            return Output(_pick(logits, inputs.game_of_move, inputs.per_move["actions"]), value, value)
        logits = _pick(logits, inputs.game_of_move, inputs.per_move["numbers"][:, 0])
        return Output(logits + self._second_steps(inputs) if self.tactics else logits, value, value)

    def _run(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            logits, value = self.network(observations)
        return logits, value.reshape(-1).float()

    def _second_steps(self, inputs: Inputs) -> Tensor:
        """[moves]: for a move that takes two steps, the log-probability of its second given its first. Else 0."""
        layout, (first, second) = LAYOUTS[True], inputs.per_move["numbers"].T
        actions, result = layout["moves"].shape[0], torch.zeros_like(first, dtype=torch.float32)
        (moves,) = (second != NONE).nonzero(as_tuple=True)
        if not len(moves):
            return result
        lifts, lift_of_move = (inputs.game_of_move[moves] * actions + first[moves]).unique(return_inverse=True)
        observations = inputs.per_game["observations"][lifts // actions]  # one for each card that can be lifted
        observations[:, layout["game"].slice.stop - 1] = 1
        rows = observations[:, layout["moves"].slice].unflatten(1, layout["moves"].shape).zero_()
        rows[lift_of_move, second[moves]] = inputs.per_move["rows"][moves]
        log_probs = self._run(observations)[0].float().masked_fill(rows[..., 0] == 0, -torch.inf).log_softmax(1)
        return result.index_put((moves,), _pick(log_probs, lift_of_move, second[moves]))


def _add_feature_view(inputs: Inputs, observations: Bytes, masks: Bytes) -> None:
    view = feature_view(observations, masks, np.full(len(masks), NONE))
    numbers = number_moves(observations, inputs.counts, inputs.per_move["actions"].numpy())
    inputs.per_game["observations"] = torch.from_numpy(view["observation"])
    inputs.per_move["numbers"] = torch.from_numpy(numbers)
    if observations.shape[1] > BASE_SIZE:
        inputs.per_move["rows"] = torch.from_numpy(
            _second_rows(observations, masks, inputs.game_of_move.numpy(), numbers)
        )


def _second_rows(observations: Bytes, masks: Bytes, game_of_move: Integers, numbers: Integers) -> Floats:
    """[moves, width]: for a move that takes two steps, its row in the view of the second. Else zeros."""
    part, (moves, view, lifts) = LAYOUTS[True]["moves"], second_steps(observations, masks, game_of_move, numbers)
    rows = np.zeros((len(numbers), part.shape[1]), np.float32)
    rows[moves] = view["observation"][:, part.slice].reshape(-1, *part.shape)[lifts, numbers[moves, 1]]
    return rows


def _pick(logits: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    return logits.reshape(-1).gather(0, rows * logits.shape[1] + columns).float()


def _answers_well(network: object, size: int, actions: int) -> bool:
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        return False
    with torch.no_grad():
        answer = network.eval()(torch.zeros(TRIAL_ROWS, size))
    network.train()
    is_pair = isinstance(answer, tuple) and len(answer) == 2
    return is_pair and answer[0].shape == (TRIAL_ROWS, actions) and answer[1].numel() == TRIAL_ROWS
