"""A network of your own. From the folder that holds this file:

    schotten train smoke --out runs/mine --set network.custom=my_network:StoneByStone --set network.options.width=32
    schotten eval runs/mine --trust-code

It plays the base game, and shares its weights among the nine stones. What it looks at is chosen here, in `forward`,
so the choice travels with the checkpoint.
"""

import torch
from torch import Tensor, nn

import schotten_env

CARDS, STONES = 54, 9


class StoneByStone(nn.Module):
    def __init__(self, observation_size: int, actions: int, width: int = 64) -> None:
        super().__init__()
        if actions != CARDS * STONES + 1:
            raise ValueError("StoneByStone plays the base game only")
        layout = schotten_env.observation_layout()
        self.table, self.hand = layout["table"].slice, layout["hand"].slice
        self.stone = nn.Sequential(nn.Linear(3 * CARDS, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.cards = nn.Linear(width, CARDS)
        self.value = nn.Linear(width, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """From float observations [games, size] to logits [games, actions] and a value [games]. The trainer masks."""
        mine, theirs = observations[:, self.table].reshape(-1, 2, STONES, CARDS).unbind(1)
        hand = observations[:, None, self.hand].expand(-1, STONES, -1)
        stones = self.stone(torch.cat([mine, theirs, hand], dim=2))  # [games, stones, width]
        plays = self.cards(stones).transpose(1, 2).flatten(1)  # action 9 * card + stone
        logits = nn.functional.pad(plays, (0, 1))  # the last action passes
        return logits, self.value(stones.mean(dim=1)).squeeze(1)
