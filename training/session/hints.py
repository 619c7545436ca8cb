"""A network's advice to the person playing."""

from typing import Any, NamedTuple

from schotten_env.core.notation import parse_move
from schotten_env.game import Game
from training.agents.sources import load_agent, network_tactics


class Hint(NamedTuple):
    adviser: str
    moves: dict[str, float]  # each legal move's share of the policy, the largest first
    chance: float  # of winning, with a draw counting half


class Adviser:
    """The opponent's network if it has one, else the champion's. Torch is loaded only when advice is first asked."""

    def __init__(self, opponent: Any, opponent_name: str) -> None:
        self._policy = None if network_tactics(opponent) is None else getattr(opponent, "policy", None)
        self._name = opponent_name

    def hint(self, game: Game) -> Hint:
        """For the player to move, judged from that player's observation alone."""
        from training.networks.agent import NetworkAgent

        if self._policy is None:
            self._policy, self._name = load_agent("champion", **game.rules.to_dict()).policy, "champion"
        seen = {key: array[None] for key, array in game.observe(game.to_move).items()}
        (shares,), (value,) = NetworkAgent(self._policy).assess(seen)
        moves = [(move, float(shares[parse_move(move)])) for move in game.legal_moves()]
        return Hint(self._name, dict(sorted(moves, key=lambda pair: -pair[1])), float(value + 1) / 2)
