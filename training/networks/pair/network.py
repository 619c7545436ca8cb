"""The default network. It scores each legal move, a pair of a card and a stone, with the same weights."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from schotten_env.engine.state import STONES
from schotten_env.features.versions import FEATURE_SETS, FeatureSet
from schotten_env.odds.workspace import new_workspace
from schotten_env.type_aliases import Bytes, Floats
from training.config.schema import NetworkConfig
from training.networks.inputs import Inputs
from training.networks.pair.belief import Belief, belief_inputs, belief_loss, belief_targets
from training.networks.pair.critic_features import CRITIC_COLUMNS, fill_critic_features
from training.networks.pair.scatter import FASTEST, Operations
from training.networks.policy import Output, Policy
from training.networks.precision import halved

_GAMES_AT_A_TIME, _MOVES_AT_A_TIME = 32, 1024  # in bfloat16
_OPTION_COLUMNS = ("expert", "points_lead", "last_round_nearness")  # always zero without `expert` and `rounds`

# Shapes: stones are [9, games, width], cards [groups, games, width], moves [moves, width], the game [games, width].


class Lines(nn.Module):
    """Describes the seven lines of three adjacent stones, any of which wins."""

    membership: Tensor  # [lines, stones]

    def __init__(self, stone_width: int, width: int) -> None:
        super().__init__()
        self.layer = nn.Linear(stone_width, width)
        self.register_buffer("membership", torch.ones(STONES - 2, STONES).triu().tril(2) / 2, persistent=False)

    def forward(self, stones: Tensor) -> Tensor:
        return self.layer(_mix(self.membership, stones)).relu()

    def back_to_stones(self, lines: Tensor) -> Tensor:
        return _mix(self.membership.T, lines)


class Block(nn.Module):
    """One round of message passing.

    Each stone and each card takes the maximum over its moves' embeddings. The stones exchange messages through their
    lines of three and through the game's embedding. Each move then adds those of its stone, its card and the game.
    """

    def __init__(self, width: int, move_width: int) -> None:
        super().__init__()
        self.stone_from_stone = nn.Linear(width, width)
        self.stone_from_moves = nn.Linear(move_width, width, bias=False)
        self.lines = Lines(width, width // 2)
        self.game = nn.Linear(2 * width + width // 2 + move_width, width)
        self.stone_from_lines = nn.Linear(width // 2, width, bias=False)
        self.stone_from_game = nn.Linear(width, width, bias=False)
        self.move_from_move = nn.Linear(move_width, move_width, bias=False)
        self.move_from_stone = nn.Linear(width, move_width, bias=False)
        self.move_from_card = nn.Linear(move_width, move_width, bias=False)
        self.move_from_game = nn.Linear(width, move_width)

    def forward(
        self, game: Tensor, stones: Tensor, moves: Tensor, links: Tensor, card_groups: int, ops: Operations
    ) -> tuple[Tensor, Tensor, Tensor]:
        games = game.shape[0]
        by_stone = ops.scatter_max(moves, links[0], STONES * games).unflatten(0, (STONES, games))
        cards = ops.scatter_max(moves, links[1], card_groups * games).unflatten(0, (card_groups, games))
        local = (self.stone_from_stone(stones) + self.stone_from_moves(by_stone)).relu_()
        lines = self.lines(local)
        game = game + self.game(torch.cat([game, _pool(local), _pool(lines), _pool(cards)], 1)).relu()
        context = self.stone_from_lines(self.lines.back_to_stones(lines)) + self.stone_from_game(game)
        stones = stones + (local + context).relu_()
        moves = ops.add_and_relu(
            torch.addmm(moves, moves, self.move_from_move.weight.T),
            self.move_from_stone(stones).flatten(0, 1),
            (self.move_from_card(cards) + self.move_from_game(game)).flatten(0, 1),
            links,
        )
        return game, stones, moves


class ValueHead(nn.Module):
    """From the stones and the game to an expected return."""

    def __init__(self, stone_width: int, game_width: int, width: int) -> None:
        super().__init__()
        self.lines = Lines(stone_width, width // 2)
        self.hidden = nn.Linear(game_width + stone_width + width // 2, width)
        self.out = nn.Linear(width, 1)

    def forward(self, game: Tensor, stones: Tensor) -> Tensor:
        summary = torch.cat([game, _pool(stones), _pool(self.lines(stones))], 1)
        return self.out(self.hidden(summary).relu()).squeeze(1)


class PairNetwork(Policy):
    """The names of the layers are keys in checkpoints, and their order numbers the optimiser's saved state."""

    feature_versions = (1,)

    def __init__(self, config: NetworkConfig, tactics: bool) -> None:
        super().__init__(config, tactics)
        width, move_width = config.stone_width, config.move_width
        self.embed_game = nn.Linear(self.features.game.width(tactics), width)
        options = [getattr(self.features.game.places, name) for name in _OPTION_COLUMNS]
        self.embed_game.weight.data[:, options] = 0  # so that rules it has never met do not disturb it
        self.embed_stones = nn.Linear(self.features.stones.width(tactics), width, bias=False)
        self.embed_moves = nn.Linear(self.features.moves.width(tactics), move_width, bias=False)
        self.move_from_stone = nn.Linear(width, move_width)
        self.blocks = nn.ModuleList(Block(width, move_width) for _ in range(config.blocks))
        self.logit = nn.Linear(move_width, 1, bias=False)
        self.value = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
        self.critic_from_stone = nn.Linear(width, width // 2)
        # From the critic's features.
        self.critic_from_foresight = nn.Linear(CRITIC_COLUMNS.width(tactics), width // 2, bias=False)
        self.critic = ValueHead(width // 2, width, width)
        self.belief = Belief(width)

    @property
    def features(self) -> FeatureSet:
        return FEATURE_SETS[self.config.feature_version]

    def encode(self, observations: Bytes, masks: Bytes, hidden: Bytes | None = None) -> Inputs:
        observations = np.ascontiguousarray(observations, np.int8)
        inputs = Inputs.from_masks(masks)
        features = self.features.compute(observations, inputs.counts, inputs.per_move["actions"].numpy())
        game, stones, moves, links = map(torch.from_numpy, features)
        inputs.per_game.update(game=game, stones=stones)
        inputs.per_move.update(moves=moves, links=links)
        if hidden is not None:
            critic_features = torch.zeros(len(observations), STONES, CRITIC_COLUMNS.width(self.tactics))
            fill_critic_features(observations, np.ascontiguousarray(hidden), critic_features.numpy(), new_workspace())
            inputs.per_game["critic_features"] = critic_features
            inputs.per_game.update(belief_inputs=belief_inputs(observations), belief_targets=belief_targets(hidden))
        return inputs

    @torch.inference_mode()
    def guess_hand(self, observations: Bytes, masks: Bytes) -> Floats:
        game, stones, _ = self._trunk(self.encode(observations, masks).to(self.device))
        return self.belief(game, stones, belief_inputs(observations).to(self.device).float()).cpu().numpy()

    def forward(self, inputs: Inputs) -> Output:
        games, given, hand_loss = len(inputs.counts), inputs.per_game, None
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            game, stones, moves = self._trunk(inputs)
            logits = self.logit(moves)[: len(inputs.game_of_move), 0].float()
            critic_value = value = self.value_of(game, stones)[:games].float()
            if "critic_features" in given:
                hidden = self.critic_from_foresight(self._by_game(given["critic_features"].transpose(0, 1), 1))
                critic_value = value + self.critic(game, (self.critic_from_stone(stones) + hidden).relu_())[:games]
            if self.training and "belief_targets" in given:
                belief_logits = self.belief(game, stones, self._by_game(given["belief_inputs"], 0))[:games]
                hand_loss = belief_loss(belief_logits.float(), given["belief_targets"])
        return Output(logits, value, critic_value, hand_loss)

    def value_of(self, game: Tensor, stones: Tensor) -> Tensor:
        return self.value(torch.cat([game, _pool(stones)], 1))[:, 0]

    def pass_messages(
        self, game: Tensor, stones: Tensor, moves: Tensor, links: Tensor, ops: Operations
    ) -> tuple[Tensor, Tensor, Tensor]:
        """From features to embeddings. `links` is [2, moves]: each move's row in the flattened stones, and cards."""
        game = self.embed_game(game)
        stones = (self.embed_stones(stones) + game).relu_()
        game, moves = game.relu(), self.embed_moves(moves)
        moves = ops.add_and_relu(moves, self.move_from_stone(stones).flatten(0, 1), None, links)
        for block in self.blocks:
            game, stones, moves = block(game, stones, moves, links, self.features.card_groups[self.tactics], ops)
        return game, stones, moves

    def _trunk(self, inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
        game = self._by_game(inputs.per_game["game"], 0)
        stones = self._by_game(inputs.per_game["stones"].transpose(0, 1), 1)
        moves = halved(inputs.per_move["moves"], 0, _MOVES_AT_A_TIME) if self.in_bfloat16 else inputs.per_move["moves"]
        links = (inputs.per_move["links"].T * len(game) + inputs.game_of_move).clamp_(min=-1)
        links = functional.pad(links, (0, len(moves) - links.shape[1]), value=-1).contiguous()
        return self.pass_messages(game, stones, moves, links, FASTEST)

    def _by_game(self, tensor: Tensor, axis: int) -> Tensor:
        return halved(tensor, axis, _GAMES_AT_A_TIME) if self.in_bfloat16 else tensor.float().contiguous()


def _mix(weights: Tensor, tokens: Tensor) -> Tensor:
    return (weights @ tokens.flatten(1)).view(weights.shape[0], *tokens.shape[1:])


def _pool(tokens: Tensor) -> Tensor:
    """Sum over stones, lines or cards, scaled to stay near 1."""
    return tokens.sum(0) / 6
