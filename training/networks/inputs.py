"""A batch of decisions, ready for a network. Only legal moves are kept, in one list for the whole batch."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from schotten_env.core.observations import list_masked
from schotten_env.type_aliases import Bytes, Integers

LEAST_LOG_PROB = -1e4  # finite, so that an entropy is never NaN


@dataclasses.dataclass(frozen=True)
class Inputs:
    counts: Integers  # [games]: how many legal moves each has. It stays on the CPU, so that no GPU is waited for.
    game_of_move: Tensor  # [moves]
    per_game: dict[str, Tensor]  # each [games, ...]
    per_move: dict[str, Tensor]  # each [moves, ...]; "actions" is always there

    @classmethod
    def from_masks(cls, masks: Bytes) -> "Inputs":
        counts, games, actions = list_masked(np.asarray(masks))
        return cls(counts, torch.from_numpy(games), {}, {"actions": torch.from_numpy(actions)})

    @classmethod
    def join(cls, parts: Sequence["Inputs"]) -> "Inputs":
        counts = np.concatenate([part.counts for part in parts])
        games = torch.from_numpy(np.repeat(np.arange(len(counts)), counts)).to(parts[0].game_of_move.device)
        per_game = {name: torch.cat([part.per_game[name] for part in parts]) for name in parts[0].per_game}
        per_move = {name: torch.cat([part.per_move[name] for part in parts]) for name in parts[0].per_move}
        return cls(counts, games, per_game, per_move)

    @property
    def first_moves(self) -> Integers:
        """Where each game's moves start."""
        return np.cumsum(self.counts) - self.counts

    def to(self, device: torch.device) -> "Inputs":
        if device == self.game_of_move.device:
            return self
        sent = iter(send_together([self.game_of_move, *self.per_game.values(), *self.per_move.values()], device))
        game_of_move, per_game = next(sent), {name: next(sent) for name in self.per_game}
        return Inputs(self.counts, game_of_move, per_game, dict(zip(self.per_move, sent, strict=True)))

    def minibatches(self, batches: Sequence[Integers]) -> Iterator["Inputs"]:
        """The games of each batch in turn. The indices of them all go to the device in one transfer."""
        first_moves, indices = self.first_moves, []
        for games in batches:
            counts = self.counts[games]
            game_of_move = np.repeat(np.arange(len(games)), counts)
            shift = first_moves[games] - (np.cumsum(counts) - counts)
            indices += [games, game_of_move, np.arange(len(game_of_move)) + shift[game_of_move]]
        sent = torch.from_numpy(np.concatenate(indices)).to(self.game_of_move.device).split([*map(len, indices)])
        for games, rows, owners, moves in zip(batches, sent[0::3], sent[1::3], sent[2::3], strict=True):
            per_game = {name: tensor.index_select(0, rows) for name, tensor in self.per_game.items()}
            per_move = {name: tensor.index_select(0, moves) for name, tensor in self.per_move.items()}
            yield Inputs(self.counts[games], owners, per_game, per_move)

    def sum_by_game(self, values: Tensor) -> Tensor:
        return values.new_zeros(len(self.counts)).scatter_add(0, self.game_of_move, values)

    def log_softmax(self, logits: Tensor) -> Tensor:
        """Log-probabilities of the moves, within each game."""
        peaks = logits.new_zeros(len(self.counts))
        peaks.scatter_reduce_(0, self.game_of_move, logits.detach(), "amax", include_self=False)
        shifted = (logits - peaks.gather(0, self.game_of_move)).clamp(min=LEAST_LOG_PROB)
        # Every sum holds its peak's 1, but for that of a game without moves.
        return shifted - self.sum_by_game(shifted.exp()).clamp(min=0.5).log().gather(0, self.game_of_move)


def send_together(tensors: Sequence[Tensor], device: torch.device) -> list[Tensor]:
    """The tensors on the device, by one transfer."""
    order = sorted(range(len(tensors)), key=lambda index: -tensors[index].element_size())  # keeps each one aligned
    flat = [tensors[index].reshape(-1, 1).view(torch.uint8).flatten() for index in order]  # empty ones too
    sent = dict(zip(order, torch.cat(flat).to(device).split([*map(len, flat)]), strict=True))
    return [sent[index].view(tensor.dtype).view(tensor.shape) for index, tensor in enumerate(tensors)]
