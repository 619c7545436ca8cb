"""The belief head: guessing the opponent's hand from what they have played. Search determinizes by the guess."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from schotten_env.engine.cards import CLAN_CARDS, VALUES
from schotten_env.engine.layout import AT
from schotten_env.engine.state import STONES

_SIDES = STONES * CLAN_CARDS


def belief_inputs(observations: Tensor) -> Tensor:
    """The opponent's sides: [games, stones, clan cards]."""
    return observations[:, AT.table + _SIDES : AT.table + 2 * _SIDES].reshape(-1, STONES, CLAN_CARDS).clone()


def belief_targets(hidden: Tensor) -> Tensor:
    """For each clan card, 1 if the opponent holds it, -1 if the deck does, and 0 if it is in sight."""
    in_hand, depth = hidden.chunk(2, 1)
    return (in_hand - depth.sign())[:, :CLAN_CARDS]


class Belief(nn.Module):
    """Each stone says how much its cards hint at their relatives: the next in the colour, the same value, and so on."""

    relations: Tensor  # [relations * played card, guessed card]

    def __init__(self, width: int) -> None:
        super().__init__()
        cards = torch.arange(CLAN_CARDS)
        same_colour = cards[:, None] // VALUES == cards // VALUES
        gap = (cards[:, None] % VALUES - cards % VALUES).abs()
        relations = [same_colour & (gap == 1), same_colour & (gap == 2), same_colour, gap == 0, gap == 1]
        self.register_buffer("relations", torch.cat(relations).float(), persistent=False)
        self.hints = nn.Linear(width, len(relations))
        self.by_value = nn.Linear(width, VALUES)

    def forward(self, hints: Tensor, by_value: Tensor, their_sides: Tensor) -> Tensor:
        """[games, clan cards]: how much likelier, in log-odds, each is to be in their hand than an average card.

        The two layers have given `hints`, [games, stones, relations], and `by_value`, [games, values].
        """
        by_relation = hints.transpose(1, 2) @ their_sides.float()
        return by_relation.flatten(1) @ self.relations + by_value.repeat(1, CLAN_CARDS // VALUES)


def belief_loss(belief_logits: Tensor, targets: Tensor) -> Tensor:
    """[games]: the cross-entropy of picking a card of their hand among the unseen, above that of a blind pick."""
    held, unseen = (targets > 0).float(), targets != 0
    log_probs = (
        functional.log_softmax(belief_logits.masked_fill(~unseen, -1e4), 1) + unseen.sum(1, True).clamp(min=1).log()
    )
    return -(held * log_probs).sum(1) / held.sum(1).clamp(min=1)
