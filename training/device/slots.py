"""The pair network on moves in fixed slots, since compiled PyTorch and CUDA graphs need fixed shapes.

In the base game the slots are a grid of 6 cards by 9 stones. The tactic game has 64, which hold any turn's cards. Where
a Strategist or a Traitor has more choices than that, training sees the 64 that gain most in the chance of the round.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from schotten_env.engine.layout import AT
from schotten_env.engine.state import BASE_HAND, STONES, TACTIC_HAND
from schotten_env.features.columns import MOVE
from schotten_env.features.versions import is_publisher_series
from training.device.games import Described
from training.device.kernels import find_best_slots
from training.device.launching import launch
from training.networks.graph import CARD, STONE, Graph
from training.networks.inputs import LEAST_LOG_PROB
from training.networks.pair.belief import belief_inputs, belief_loss, belief_targets
from training.networks.pair.network import PairNetwork
from training.networks.policy import Output

TACTIC_SLOTS = TACTIC_HAND * STONES + 1


class Slots(NamedTuple):
    """The network's inputs, each `[games, ...]`."""

    game: Tensor
    stones: Tensor
    moves: Tensor  # [games, slots, width]
    critic: Tensor
    mask: Tensor  # [games, slots]: which hold a move
    links: Tensor  # [games, slots, 2]: -1 for an empty slot
    belief_inputs: Tensor
    belief_targets: Tensor


def fill_slots(network: PairNetwork, described: Described) -> tuple[Slots, Tensor]:
    """Also returns the action in each slot."""
    observations, game = described.observations, described.game
    listed = torch.arange(described.actions.shape[1], device=game.device)
    is_legal = listed < described.counts[:, None]
    if network.tactics:
        best = (
            torch.where(is_legal, described.moves[..., MOVE.round_gain], -torch.inf)
            .topk(TACTIC_SLOTS, sorted=False)
            .indices
        )
        source = torch.where(best < described.counts[:, None], best, -1)
    else:  # a pass has no stone, is the only legal move, and takes the first slot
        slot = STONES * described.links[..., CARD] + described.links[..., STONE].clamp(min=0)
        source = torch.where(is_legal[:, None] & (slot[:, None] == listed[:, None]), listed, -1).amax(2)
    mask, source = source >= 0, source.clamp(min=0)
    moves, links = (each.take_along_dim(source[..., None], 1) for each in (described.moves, described.links))
    if network.config.feature_version == 2:
        series = is_publisher_series(observations[:, AT.rounds], observations[:, AT.publisher_scoring])
        game = torch.cat([series[:, None], game], 1)
    dtype = torch.bfloat16 if network.in_bfloat16 else torch.float32
    features = (each.to(dtype) for each in (game, described.stones, moves, described.critic))
    links = torch.where(mask[..., None], links, -1).to(torch.int8)
    slots = Slots._make([*features, mask, links, belief_inputs(observations), belief_targets(described.hidden)])
    return slots, described.actions.gather(1, source)


def run_network(network: PairNetwork, slots: Slots) -> Output:
    """As `network(inputs)`, but with logits `[games, slots]`."""
    graph = _Listed(slots) if network.tactics else _Grid(slots)
    stones, moves, critic = (each.transpose(0, 1).contiguous() for each in (slots.stones, slots.moves, slots.critic))
    with torch.autocast(stones.device.type, torch.bfloat16, enabled=network.in_bfloat16):
        game, stones, moves = network.pass_messages(graph, slots.game, stones, moves)
        _, value, hints, by_value, critic_value = network.read_out(graph, game, stones, moves, critic)
    logits = (moves * network.logit.weight).sum(2).T  # in float32: bfloat16 would round a logit of 20 by 0.06
    guess = network.belief(hints.transpose(0, 1).float(), by_value.float(), slots.belief_inputs)
    logits, hand_loss = torch.where(slots.mask, logits, LEAST_LOG_PROB), belief_loss(guess, slots.belief_targets)
    return Output(logits, value[:, 0].float(), critic_value[:, 0].float(), hand_loss)


class _Listed(Graph):
    """Moves are `[slots, games, width]`, in any order."""

    def __init__(self, slots: Slots) -> None:
        self._links = slots.links

    def mix(self, weights: Tensor, tokens: Tensor) -> Tensor:
        """The network mixes only stones into their lines of three, and back. This sum needs no matrix product."""
        tokens = functional.pad(tokens, (0, 0, 0, 0, 2, 2)) if len(weights) == STONES else tokens
        return (tokens[:-2] + tokens[1:-1] + tokens[2:]) / 2

    def gather(self, tokens: Tensor, link: int) -> Tensor:
        return torch.einsum("gts,tgw->sgw", self._linked(link, len(tokens)).to(tokens.dtype), tokens)

    def scatter_max(self, moves: Tensor, link: int, tokens: int) -> Tensor:
        best = _best_slots(moves.detach(), self._links[..., link], tokens)
        return moves.gather(0, best) * self._linked(link, tokens).any(2).T[..., None]

    def _linked(self, link: int, tokens: int) -> Tensor:
        """[games, tokens, slots]"""
        return self._links[:, None, :, link] == torch.arange(tokens, device=self._links.device)[:, None]


class _Grid(_Listed):
    """A move's slot gives its card and its stone."""

    def __init__(self, slots: Slots) -> None:
        self._mask = slots.mask.T.reshape(BASE_HAND, STONES, -1, 1)
        self._has_stones = slots.links[..., STONE].amax(1, keepdim=True) >= 0  # [games, 1]: false for a pass

    def gather(self, tokens: Tensor, link: int) -> Tensor:
        spread = tokens[:, None] if link == CARD else (tokens * self._has_stones)[None]
        return spread.expand(BASE_HAND, STONES, -1, -1).flatten(0, 1)

    def scatter_max(self, moves: Tensor, link: int, tokens: int) -> Tensor:
        moves = moves.unflatten(0, (BASE_HAND, STONES)) * self._mask
        return moves.amax(1) if link == CARD else moves.amax(0) * self._has_stones


@torch.library.custom_op("schotten::best_slots", mutates_args=())
def _best_slots(moves: Tensor, links: Tensor, tokens: int) -> Tensor:
    """[tokens, games, width]: where each maximum lies. PyTorch's masked `argmax` would take most of a step's time."""
    best = _room_for_best_slots(moves, links, tokens)
    bits = moves.view(torch.int16 if moves.itemsize == 2 else torch.int32)  # which rise as positive floats do
    launch(find_best_slots, best[0].numel(), bits, links, best)
    return best


@_best_slots.register_fake
def _room_for_best_slots(moves: Tensor, links: Tensor, tokens: int) -> Tensor:
    return moves.new_empty(tokens, *moves.shape[1:], dtype=torch.int64)
