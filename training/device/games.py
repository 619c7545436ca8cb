"""Training games that live on the GPU."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from schotten_env.core.observations import sizes
from schotten_env.engine.layout import HIDDEN_SIZE
from schotten_env.engine.state import BASE_HAND, STATE, STONES, States
from schotten_env.features.columns import GAME_COLUMNS, MOVE_COLUMNS, STONE_COLUMNS
from training.device.kernels import describe_game, step_game
from training.device.launching import launch
from training.networks.pair.critic_features import CRITIC_COLUMNS

MOST_MOVES = (BASE_HAND * STONES, 256)  # by `tactics`. The most is a Traitor's: 28 cards, each to any of 9 stones


class Described(NamedTuple):
    """Each game as its mover has it, with version 1 of the features. Past a game's count, its moves are stale."""

    observations: Tensor  # [games, size]
    hidden: Tensor  # [games, size]
    counts: Tensor  # [games]: of the legal moves
    actions: Tensor  # [games, moves]
    game: Tensor  # [games, width]
    stones: Tensor  # [games, stones, width]
    moves: Tensor  # [games, moves, width]
    links: Tensor  # [games, moves, 2]
    critic: Tensor  # [games, stones, width]


class DeviceGames:
    """The same games as a `BatchBackend` that holds these states would play."""

    def __init__(self, states: States, device: torch.device) -> None:
        games, tactics = len(states), bool(states["tactics"][0])
        moves = MOST_MOVES[tactics]

        def zeros(dtype: torch.dtype, *shape: int) -> Tensor:
            """Games come last in memory, so that neighbouring threads write to neighbouring addresses."""
            return torch.zeros(*shape, games, dtype=dtype, device=device).movedim(-1, 0)

        self._states = torch.zeros(games, STATE.itemsize, dtype=torch.uint8, device=device)
        self._described = Described(
            observations=zeros(torch.int8, sizes(tactics)[0]),
            hidden=zeros(torch.int8, HIDDEN_SIZE),
            counts=zeros(torch.int64),
            actions=zeros(torch.int64, moves),
            game=zeros(torch.float32, GAME_COLUMNS.width(tactics)),
            stones=zeros(torch.float32, STONES, STONE_COLUMNS.width(tactics)),
            moves=zeros(torch.float32, moves, MOVE_COLUMNS.width(tactics)),
            links=zeros(torch.int64, moves, 2),
            critic=zeros(torch.float32, STONES, CRITIC_COLUMNS.width(tactics)),
        )
        self.restore(states)

    def describe(self) -> Described:
        """The next call writes over the same tensors."""
        launch(describe_game, 2 * len(self._states), self._states, *self._described)
        return self._described

    def step(self, actions: Tensor, seats: Tensor, rewards: Tensor, done: Tensor) -> None:
        """Take actions that are known to be legal, and fill the other three. A game that ends starts again."""
        launch(step_game, len(self._states), self._states, actions, seats, rewards, done)

    def snapshot(self) -> States:
        return self._states.to("cpu", copy=True).numpy().view(STATE)[:, 0]

    def restore(self, states: States) -> None:
        self._states.copy_(torch.from_numpy(states.view(np.uint8).reshape(len(states), -1)))
