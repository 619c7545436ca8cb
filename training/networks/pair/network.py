"""The default network. It scores each legal move, a pair of a card and a stone, with the same weights."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from schotten_env.engine.state import STONES
from schotten_env.features.versions import FEATURE_SETS, FeatureSet
from schotten_env.odds.workspace import own_scratch
from schotten_env.type_aliases import Bytes, Floats
from training.config.schema import NetworkConfig
from training.networks.graph import CARD, STONE, Graph
from training.networks.inputs import Inputs
from training.networks.pair.belief import Belief, belief_inputs, belief_loss, belief_targets
from training.networks.pair.critic_features import CRITIC_COLUMNS, fill_critic_features
from training.networks.policy import Output, Policy

_OPTION_COLUMNS = ("expert", "points_lead", "last_round_nearness", "publisher_series")  # zeros in a plain round
FEATURES = ("game", "stones", "moves", "critic_features")  # the inputs of `heads`

RunHeads = Callable[[Inputs], tuple[Tensor, ...]]

# Shapes: stones are [9, games, width], cards [groups, games, width], moves [moves, width], the game [games, width].


class Lines(nn.Module):
    """Describes the seven lines of three adjacent stones, any of which wins."""

    membership: Tensor  # [lines, stones]

    def __init__(self, stone_width: int, width: int) -> None:
        super().__init__()
        self.layer = nn.Linear(stone_width, width)
        self.register_buffer("membership", torch.ones(STONES - 2, STONES).triu().tril(2) / 2, persistent=False)

    def forward(self, graph: Graph, stones: Tensor) -> Tensor:
        return self.layer(graph.mix(self.membership, stones)).relu()

    def back_to_stones(self, graph: Graph, lines: Tensor) -> Tensor:
        return graph.mix(self.membership.T, lines)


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
        self, graph: Graph, game: Tensor, stones: Tensor, moves: Tensor, card_groups: int
    ) -> tuple[Tensor, Tensor, Tensor]:
        by_stone, cards = graph.scatter_max(moves, STONE, STONES), graph.scatter_max(moves, CARD, card_groups)
        local = (self.stone_from_stone(stones) + self.stone_from_moves(by_stone)).relu()
        lines = self.lines(graph, local)
        game = game + self.game(torch.cat([game, *map(graph.pool, (local, lines, cards))], 1)).relu()
        context = self.stone_from_lines(self.lines.back_to_stones(graph, lines)) + self.stone_from_game(game)
        stones = stones + (local + context).relu()
        from_stone = graph.gather(self.move_from_stone(stones), STONE)
        from_card = graph.gather(self.move_from_card(cards) + self.move_from_game(game), CARD)
        return game, stones, (moves + self.move_from_move(moves) + from_stone + from_card).relu()


class ValueHead(nn.Module):
    """From the stones and the game to an expected return."""

    def __init__(self, stone_width: int, game_width: int, width: int) -> None:
        super().__init__()
        self.lines = Lines(stone_width, width // 2)
        self.hidden = nn.Linear(game_width + stone_width + width // 2, width)
        self.out = nn.Linear(width, 1)

    def forward(self, graph: Graph, game: Tensor, stones: Tensor) -> Tensor:
        summary = torch.cat([game, graph.pool(stones), graph.pool(self.lines(graph, stones))], 1)
        return self.out(self.hidden(summary).relu())


class PairNetwork(Policy):
    """The names of the layers are keys in checkpoints, and their order numbers the optimiser's saved state."""

    feature_versions = (1, 2)

    def __init__(self, config: NetworkConfig, tactics: bool) -> None:
        super().__init__(config, tactics)
        width, move_width = config.stone_width, config.move_width
        self.embed_game = nn.Linear(self.features.game.width(tactics), width)
        options = [column.name in _OPTION_COLUMNS for column in self.features.game.columns(tactics)]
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

    def weights_for(self, feature_version: int) -> dict[str, Tensor]:
        weights = self.state_dict()
        if (self.config.feature_version, feature_version) == (1, 2):  # which puts one column before the game's
            return weights | {"embed_game.weight": nn.functional.pad(weights["embed_game.weight"], (1, 0))}
        return super().weights_for(feature_version)

    def encode(self, observations: Bytes, masks: Bytes, hidden: Bytes | None = None) -> Inputs:
        observations = np.ascontiguousarray(observations, np.int8)
        inputs = Inputs.from_masks(masks)
        features = self.features.compute(observations, inputs.counts, inputs.per_move["actions"].numpy())
        game, stones, moves, links = map(torch.from_numpy, features)
        inputs.per_game.update(game=game, stones=stones)
        inputs.per_move.update(moves=moves, links=links)
        if hidden is not None:
            hidden = np.ascontiguousarray(hidden)
            critic_features = torch.zeros(len(observations), STONES, CRITIC_COLUMNS.width(self.tactics))
            fill_critic_features(observations, hidden, critic_features.numpy(), own_scratch())
            inputs.per_game["critic_features"] = critic_features
            inputs.per_game["belief_inputs"] = belief_inputs(torch.tensor(observations))
            inputs.per_game["belief_targets"] = belief_targets(torch.tensor(hidden))
        return inputs

    def pass_messages(self, graph: Graph, game: Tensor, stones: Tensor, moves: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From features to embeddings."""
        game = self.embed_game(game)
        stones = (self.embed_stones(stones) + game).relu()
        moves = (self.embed_moves(moves) + graph.gather(self.move_from_stone(stones), STONE)).relu()
        game = game.relu()
        for block in self.blocks:
            game, stones, moves = block(graph, game, stones, moves, self.features.card_groups[int(self.tactics)])
        return game, stones, moves

    def value_of(self, graph: Graph, game: Tensor, stones: Tensor) -> Tensor:
        return self.value(torch.cat([game, graph.pool(stones)], 1))

    def heads(
        self, graph: Graph, game: Tensor, stones: Tensor, moves: Tensor, critic_features: Tensor | None = None
    ) -> tuple[Tensor, ...]:
        """The whole network: logits, the value, the belief head's two kinds of evidence, and the critic's value."""
        return self.read_out(graph, *self.pass_messages(graph, game, stones, moves), critic_features)

    def read_out(
        self, graph: Graph, game: Tensor, stones: Tensor, moves: Tensor, critic_features: Tensor | None
    ) -> tuple[Tensor, ...]:
        """From embeddings to what `heads` gives."""
        critic_value = value = self.value_of(graph, game, stones)
        if critic_features is not None:
            informed = (self.critic_from_stone(stones) + self.critic_from_foresight(critic_features)).relu()
            critic_value = value + self.critic(graph, game, informed)
        return self.logit(moves), value, self.belief.hints(stones), self.belief.by_value(game), critic_value

    def forward(self, inputs: Inputs, run_heads: RunHeads | None = None) -> Output:
        """A caller that has a faster way to do what `run_heads` does may give it."""
        logits, value, hints, by_value, critic_value = (run_heads or self.run_heads)(inputs)
        given, hand_loss = inputs.per_game, None
        if self.training and "belief_targets" in given:
            hand_loss = belief_loss(self.belief(hints, by_value, given["belief_inputs"]), given["belief_targets"])
        return Output(logits[:, 0], value[:, 0], critic_value[:, 0], hand_loss)

    @torch.inference_mode()
    def guess_hand(self, observations: Bytes, masks: Bytes, run_heads: RunHeads | None = None) -> Floats:
        _, _, hints, by_value, _ = (run_heads or self.run_heads)(self.encode(observations, masks).to(self.device))
        return self.belief(hints, by_value, belief_inputs(torch.tensor(observations)).to(self.device)).cpu().numpy()

    def run_heads(self, inputs: Inputs) -> tuple[Tensor, ...]:
        """`heads`, with games before tokens in its inputs and outputs."""
        graph = Graph(inputs.per_move["links"], inputs.game_of_move, len(inputs.counts))
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.in_bfloat16):
            outputs = self.heads(graph, *(tensor.transpose(0, -2) for tensor in features_in(inputs)))
        return tuple(tensor.transpose(0, -2).float() for tensor in outputs)


def features_in(inputs: Inputs) -> list[Tensor]:
    given = inputs.per_game | inputs.per_move
    return [given[name] for name in FEATURES if name in given]
