"""A game as it looks from one seat, move by move."""

import dataclasses
from collections import Counter

from schotten_env.core.notation import move_text, parse_move
from schotten_env.game import Game
from schotten_env.records import Record
from schotten_env.rendering.scene import Scene, Spelling, public_move, scene_of, short_name
from training.play.session.claims import Claim


@dataclasses.dataclass(frozen=True)
class Step:
    """What a move did. Step 0 is the deal."""

    number: int
    scene: Scene  # the table that it left, before any new round was dealt
    player: int | None = None
    move: str = ""  # as the viewer saw it
    starts_turn: bool = False
    drawn: tuple[str, ...] = ()  # by the viewer
    claims: tuple[Claim, ...] = ()
    round_result: str | None = None  # if it ended a round of a series
    new_round: bool = False
    is_replaced: bool = False  # it was drawn at random, in place of an illegal answer

    def outcomes(self) -> list[str]:
        """Who chose the move if its player did not, the claims, and the end of a round, in words."""
        told = ["A random move, in place of an illegal answer."] * self.is_replaced
        told += [claim.explain(self.scene.names) for claim in self.claims]
        if self.round_result:
            points = ", ".join(
                f"{name} {total}" for name, total in zip(self.scene.names, self.scene.points, strict=True)
            )
            told.append(f"Round {self.scene.round}: {self.round_result}. Points: {points}.")
        return told


class History:
    """A game, its record, and its `steps` as `viewer` saw them. It begins with the moves of the record given."""

    def __init__(self, record: Record, viewer: int, reveal: bool = False, spell: Spelling = short_name) -> None:
        self.record = dataclasses.replace(record, moves=[], forfeit=None)
        self.game = self.record.game()
        self.viewer, self.reveal, self._spell = viewer, reveal, spell
        self._turn: list[str] = []  # as the viewer saw the decisions of the latest turn
        self._turn_player = self.game.to_move
        self.steps = [Step(0, self.scene())]
        for move in record.moves:
            self.play(move)
        if record.forfeit is not None:
            self.record = record
            self.game.forfeit()
            last = self.steps.pop()  # whose table may be that of the round before
            scene = dataclasses.replace(last.scene, status=self.scene().status, to_move=None)
            self.steps.append(dataclasses.replace(last, scene=scene))

    def scene(self) -> Scene:
        """The table now."""
        return self._scene(self.game)

    def play(self, move: str | int) -> Step:
        """Make a move. An illegal one raises and changes nothing."""
        action = parse_move(move) if isinstance(move, str) else move
        player, starts_turn, before = self.game.to_move, self.game.phase == "play", self.scene()
        this_round = self.game.round_alone()  # a series would sweep the table before its last claims were seen
        self.game.play(action)
        this_round.play(action)
        self.record.moves.append(move_text(action))
        seen = move_text(action) if self.reveal or player == self.viewer else public_move(move_text(action))
        self._turn, self._turn_player = [seen] if starts_turn else [*self._turn, seen], player
        table, new_round = self._scene(this_round), this_round.is_over and not self.game.is_over
        taken = [index for index, stone in enumerate(table.stones) if stone.owner != before.stones[index].owner]
        step = Step(
            number=len(self.steps),
            scene=table if new_round else self.scene(),
            player=player,
            move=seen,
            starts_turn=starts_turn,
            drawn=tuple((Counter(table.hands[self.viewer]) - Counter(before.hands[self.viewer])).elements()),
            claims=tuple(Claim.of(table, index) for index in taken),
            round_result=table.status if this_round.is_over and self.game.rules.rounds > 1 else None,
            new_round=new_round,
            is_replaced=len(self.steps) in self.record.replaced,
        )
        self.steps.append(step)
        return step

    def _scene(self, game: Game) -> Scene:
        scene = scene_of(game, self.viewer, self.reveal, self.record.players, self._spell)
        turn = f"{', '.join(self._turn)} ({scene.names[self._turn_player]})" if self._turn else None
        return dataclasses.replace(scene, last_move=turn)
