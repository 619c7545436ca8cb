"""A game told move by move from one seat. `play` and `replay` both show what this gives them."""

import dataclasses

from schotten_env.core.notation import move_text, parse_move
from schotten_env.game import Game
from schotten_env.records import Record
from schotten_env.rendering.scene import Scene, public_move, scene_of
from training.terminal.claims import explain_claim

PERSON = "You"  # the name under which `play` records whoever is at the keyboard


@dataclasses.dataclass(frozen=True)
class Moment:
    """What a move did, and the table that it left, before any new round was dealt."""

    number: int
    scene: Scene
    move: str
    outcomes: list[str]
    new_round: bool


class Story:
    """A game, its record, and how each move looks to `viewer`."""

    def __init__(self, start: Record, viewer: int, reveal: bool = False) -> None:
        """Begin at the deal of `start`, whatever moves it holds."""
        self.record = dataclasses.replace(start, moves=[])
        self.game = self.record.game()
        self._viewer, self._reveal = viewer, reveal
        self._turn: list[str] = []  # as the viewer saw the decisions of the latest turn
        self._turn_player = self.game.to_move

    def scene(self) -> Scene:
        """The table now."""
        return self._scene(self.game)

    def play(self, move: str | int) -> Moment:
        """Make a move. An illegal one raises and changes nothing."""
        action = parse_move(move) if isinstance(move, str) else move
        player, starts_turn, before = self.game.to_move, self.game.phase == "play", self.scene()
        # A series sweeps the table as a round ends. Played as a game of its own, the round leaves it to be seen.
        alone = self.game.copy()
        alone._states["rounds"] = 1
        self.game.play(action)
        alone.play(action)
        self.record.moves.append(move_text(action))
        seen = move_text(action) if self._reveal or player == self._viewer else public_move(move_text(action))
        self._turn, self._turn_player = [seen] if starts_turn else [*self._turn, seen], player
        table = self._scene(alone)
        taken = [index for index, stone in enumerate(table.stones) if stone.owner != before.stones[index].owner]
        outcomes = [explain_claim(alone._states[0], table, index) for index in taken]
        if alone.is_over and self.game.rules.rounds > 1:
            points = ", ".join(f"{name} {total}" for name, total in zip(table.names, table.points, strict=True))
            outcomes.append(f"Round {table.round}: {table.status}. Points: {points}.")
        new_round = alone.is_over and not self.game.is_over
        return Moment(len(self.record.moves), table if new_round else self.scene(), seen, outcomes, new_round)

    def _scene(self, game: Game) -> Scene:
        scene = scene_of(game, self._viewer, self._reveal, self.record.players)
        turn = f"{', '.join(self._turn)} ({scene.names[self._turn_player]})" if self._turn else None
        return dataclasses.replace(scene, last_move=turn)
