"""A network's advice to the person playing."""

from typing import Any

import numpy as np

from schotten_env.core.notation import move_text
from schotten_env.game import Game

_MOVES_SHOWN = 3


class Adviser:
    """The opponent's network if it has one, else the champion's. Torch is loaded only when advice is first asked."""

    def __init__(self, opponent: object, opponent_name: str) -> None:
        self._policy: Any = getattr(opponent, "policy", None)
        self._name = opponent_name

    def hint(self, game: Game) -> list[str]:
        """The best moves for the player to move, judged from that player's observation alone."""
        from training.networks.agent import NetworkAgent
        from training.networks.policy import Policy
        from training.runs.checkpoint import find_checkpoint, load_policy

        if not isinstance(self._policy, Policy):
            self._policy, self._name = load_policy(find_checkpoint("champion", game.rules), game.rules), "champion"
        seen = {key: array[None] for key, array in game.observe(game.to_move).items()}
        (shares,), (value,) = NetworkAgent(self._policy).assess(seen)
        legal = np.flatnonzero(seen["action_mask"][0])
        best = sorted(legal, key=lambda action: -shares[action])[:_MOVES_SHOWN]
        moves = ", ".join(f"{move_text(int(action))} ({shares[action]:.0%})" for action in best)
        chance = (value + 1) / 2
        return [f"{self._name} would choose: {moves}.", f"It puts your winning chance at {chance:.0%}."]
