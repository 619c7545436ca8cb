"""Two agents against each other, for someone who watches."""

from collections.abc import Sequence
from typing import Any

from schotten_env.errors import SchottenError
from schotten_env.records import Record
from schotten_env.rendering.scene import Spelling
from training.play.session.agent_turns import catch_up, let_play
from training.play.session.history import History, Step


class Match:
    """Goes on from the moves of `record`. Its `history` shows both hands."""

    def __init__(self, record: Record, agents: Sequence[Any], spell: Spelling) -> None:
        for player, agent in enumerate(agents):
            catch_up(agent, record, player)
        self._agents, self.history = agents, History(record, 0, reveal=True, spell=spell)

    @property
    def mover(self) -> Any:
        return self._agents[self.history.game.to_move]

    def step(self) -> Step:
        if self.history.game.is_over:
            raise SchottenError("The game is over.")
        return let_play(self.mover, self.history)
