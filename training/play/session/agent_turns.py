"""An agent's part in a game that someone is following."""

from typing import Any

from schotten_env.bots.base import is_stateful
from schotten_env.errors import SchottenError, shown
from schotten_env.records import Record
from training.play.session.history import History, Step


def let_play(agent: Any, history: History) -> Step:
    """Have the agent make the next decision."""
    player = history.game.to_move
    action = agent.act(history.game.observe(player))
    try:
        return history.play(action)
    except SchottenError:  # its reason would speak of the agent's hand as the person's
        raise SchottenError(f"{history.scene().names[player]} chose {shown(action)}, which is not legal.") from None


def catch_up(agent: Any, record: Record, player: int) -> None:
    """Show a stateful agent the game so far, from its start."""
    if is_stateful(agent):
        agent.reset()
        game = record.game(0)
        for move in record.moves:
            if game.to_move == player:
                agent.act(game.observe(player))
            game.play(move)
