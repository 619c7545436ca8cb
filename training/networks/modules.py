"""Networks for the feature view as plain `torch.nn.Module`s, for any library to train."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from schotten_env.engine.state import STONES
from schotten_env.errors import SchottenError, whole_number
from schotten_env.features.columns import GAME
from schotten_env.features.versions import is_publisher_series
from schotten_env.features.view import LAYOUTS, LINK_COLUMNS, LINK_SCALE, view_sizes
from schotten_env.rules import Rules
from training.networks.graph import Graph
from training.networks.pair.network import PairNetwork

MASKED = -1e8  # the logit of an illegal action: finite, so that an entropy gives no NaN


class Parts(NamedTuple):
    game: Tensor  # [games, width]
    stones: Tensor  # [games, stones, width]
    moves: Tensor  # [games, actions, width], without the columns that follow
    legal: Tensor  # [games, actions]
    stone: Tensor  # [games, actions]: from 1, or 0 for none
    card_group: Tensor  # [games, actions]


class FeatureModule(nn.Module):
    """A network for the feature view. `MoveScorer` says how it is called. `rules` are those that it was made for."""

    rules: Rules | None = None  # version 0.2.0 pickled none

    def __init__(self, rules: Rules) -> None:
        super().__init__()
        self.rules, self.tactics = rules, rules.tactics

    def forward(self, observation: Any, action_mask: Any = None) -> tuple[Tensor, Tensor]:
        """From `[..., size]` and a mask `[..., actions]` to masked logits `[..., actions]` and a value `[...]`."""
        weight, (size, actions), layout = next(self.parameters()), view_sizes(self.tactics), LAYOUTS[self.tactics]
        observation = torch.as_tensor(observation).to(weight)
        if observation.shape[-1:] != (size,):
            raise SchottenError(
                f"This module takes the {size:,} numbers of view='features' with tactics={self.tactics}, "
                f"and not shape {tuple(observation.shape)}."
            )
        rows = observation.reshape(-1, size)
        game, stones, moves = (rows[:, part.slice].reshape(-1, *part.shape) for part in layout.values())
        links = (moves[..., : len(LINK_COLUMNS)] * LINK_SCALE).round().long()
        legal = links[..., 0] != 0
        idle = ~legal.any(1, keepdim=True)  # a finished game has no move to score, but its mask allows the pass
        if action_mask is None:
            allowed = torch.cat([legal[:, :-1], legal[:, -1:] | idle], 1)
        else:  # a cast, since onnxruntime 1.20 cannot compare int8
            allowed = torch.as_tensor(action_mask).to(weight.device, torch.bool).reshape(-1, actions)
        # Clamped, because checkers feed any point of the space.
        stone, card_group = links[..., 1].clamp(0, STONES), links[..., 2].clamp(min=0)
        parts = Parts(game, stones, moves[..., len(LINK_COLUMNS) :], allowed & ~idle, stone, card_group)
        logits, value = self._score(parts)
        stacked = observation.shape[:-1]
        logits = logits.to(torch.promote_types(logits.dtype, torch.float32))  # float16 cannot hold `MASKED`
        return logits.masked_fill(~allowed, MASKED).reshape(*stacked, actions), value.reshape(stacked)

    def use_rules(self, rules: Rules) -> None:
        self.rules = rules

    def _score(self, parts: Parts) -> tuple[Tensor, Tensor]:
        raise NotImplementedError


class MoveScorer(FeatureModule):
    """A small, untrained network for the feature view. One set of weights scores every move, given its stone.

    `logits, value = module(observation, action_mask)` takes arrays or tensors `[games, size]` and `[games, actions]`,
    and gives `[games, actions]` and `[games]`. The `games` axis may be left out. An illegal action's logit is -1e8.
    Without a mask, the observation's own `legal` column serves.

    The policy starts uniform, and the value starts at the view's own `round_chance`, scaled to run from -1 to 1.

    Args:
        width: The size of its hidden layers, from 1 to 4,096.
    """

    def __init__(self, *, width: int = 32, **rules: Any) -> None:
        super().__init__(Rules.of(rules))
        width = whole_number("width", width, 1, 4096)
        game, stone, move = (part.shape[-1] for part in LAYOUTS[self.tactics].values())
        self.game = nn.Linear(game, width)
        self.stone = nn.Linear(stone, width, bias=False)
        self.context = nn.Linear(width, width, bias=False)
        self.move = nn.Linear(move - len(LINK_COLUMNS), width)
        self.logit = nn.Linear(width, 1, bias=False)
        self.logit.weight.data *= 0.01  # all moves start equally likely
        self.stone_value = nn.Linear(stone, width)  # the value shares no weights, so its loss cannot steer the policy
        self.value = nn.Sequential(nn.Linear(game + width, width), nn.ReLU(), nn.Linear(width, 1))
        for weights in self.value[-1].parameters():
            weights.data *= 0.01

    def _score(self, parts: Parts) -> tuple[Tensor, Tensor]:
        stones = (self.stone(parts.stones) + self.game(parts.game)[:, None]).relu()  # [games, stones, width]
        own_stone = parts.stone[..., None] == torch.arange(1, STONES + 1, device=stones.device)
        moves = (self.move(parts.moves) + own_stone.to(stones) @ self.context(stones)).relu()  # [games, actions, width]
        summary = torch.cat([parts.game, self.stone_value(parts.stones).relu().mean(1)], 1)
        # Until its first wins a learner has only the value to follow. One that starts as noise can teach it to lose.
        value = parts.game[:, GAME.round_chance] / 2 + self.value(summary)[:, 0]  # the column runs from -2 to 2
        return self.logit(moves)[..., 0], value


class ScorerNetwork(MoveScorer):
    """A `MoveScorer` that is built as a `network.custom` class is. Checkpoints name it."""

    def __init__(self, observation_size: int, _actions: int, width: int = 32) -> None:
        super().__init__(width=width, tactics=observation_size == view_sizes(True)[0])


class PairModule(FeatureModule):
    """The pair network's policy and value. It takes the network over, and sets aside its other heads."""

    set_aside: Mapping[str, Tensor] = MappingProxyType({})  # their weights, for `save_module`

    def __init__(self, network: PairNetwork, rules: Rules) -> None:
        super().__init__(rules)
        weights = network.state_dict()
        del network.critic_from_stone, network.critic_from_foresight, network.critic, network.belief
        self.set_aside = {name: weights[name] for name in weights.keys() - network.state_dict().keys()}
        self.network = network
        self.use_rules(rules)

    def use_rules(self, rules: Rules) -> None:
        super().use_rules(rules)
        self._publisher_series = float(is_publisher_series(rules.rounds, rules.scoring == "publisher"))

    def _score(self, parts: Parts) -> tuple[Tensor, Tensor]:
        network, games = self.network, parts.game.shape[0]
        last_group = network.features.card_groups[self.tactics] - 1
        places = torch.stack([parts.stone - 1, parts.card_group.clamp(max=last_group)], 2)  # [games, actions, 2]
        owners = torch.arange(games, device=places.device)[:, None].expand_as(parts.legal)
        graph = Graph(torch.where(parts.legal[..., None], places, -1).flatten(0, 1), owners.flatten(), games)
        game, stones, moves = parts.game, parts.stones.transpose(0, 1), parts.moves.flatten(0, 1)
        if network.config.feature_version == 2:
            game = nn.functional.pad(game, (1, 0), value=self._publisher_series)
        game, stones, moves = network.pass_messages(graph, game[:, : network.embed_game.in_features], stones, moves)
        return network.logit(moves).view(parts.legal.shape), network.value_of(graph, game, stones)[:, 0]
