"""How the game, its stones, its cards and its moves pass messages to each other, in plain PyTorch.

Stones, lines and cards are tokens: `[tokens, games, width]`. The game is `[games, width]`, and the legal moves of all
games are one list, `[moves, width]`. Each move is linked to a stone and to a card. A link of -1 leads nowhere.
"""

from torch import Tensor
from torch.nn import functional

STONE, CARD = range(2)  # the links of a move
POOL_SCALE = 1 / 6  # keeps a sum over tokens near 1


class Graph:
    """`links` is `[moves, 2]`, and `game_of_move` is `[moves]`."""

    def __init__(self, links: Tensor, game_of_move: Tensor, games: int) -> None:
        self._games = games
        self._rows = (links.T * games + game_of_move + 1).clamp(min=0)  # row 0 stands for nowhere

    def mix(self, weights: Tensor, tokens: Tensor) -> Tensor:
        """New tokens, each a sum of the old ones with constant `weights[new, old]`."""
        return (weights @ tokens.flatten(1)).view(weights.shape[0], *tokens.shape[1:])

    def pool(self, tokens: Tensor) -> Tensor:
        """From tokens to their game."""
        return tokens.sum(0) * POOL_SCALE

    def gather(self, tokens: Tensor, link: int) -> Tensor:
        """For each move, its stone's or its card's token."""
        return functional.pad(tokens.flatten(0, 1), (0, 0, 1, 0)).index_select(0, self._rows[link])

    def scatter_max(self, moves: Tensor, link: int, tokens: int) -> Tensor:
        """For each stone or card, the maximum over its moves, or 0 if it has none. No number may be negative."""
        index = self._rows[link, :, None].expand_as(moves)
        zeros = moves.new_zeros(tokens * self._games + 1, moves.shape[1])
        return zeros.scatter_reduce(0, index, moves, "amax")[1:].unflatten(0, (tokens, self._games))
