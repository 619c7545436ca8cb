"""Opening a file that may hold either game records or a position."""

import re
from typing import Any, NamedTuple

from schotten_env.core.position_reader import MAX_POSITION_BYTES, knows_hand, read_position
from schotten_env.errors import SchottenError
from schotten_env.files import PathLike, parse_json, read_text, too_large_error
from schotten_env.game import Game
from schotten_env.records import MAX_FILE_BYTES, RecordFile

_RECORD_KEY = re.compile(r'"(?:moves|players)"\s*:')  # which tells the formats apart even where the JSON is broken


class Position(NamedTuple):
    """A position as someone wrote it, whose unknown cards `game` has dealt."""

    game: Game
    known_hands: tuple[bool, ...]  # by player
    source: str

    @classmethod
    def read(cls, fields: Any, source: str = "Position", seed: int | None = None) -> "Position":
        """`seed` takes the place of the position's own."""
        dealt = fields | {"seed": seed} if seed is not None and isinstance(fields, dict) else fields
        game = Game.from_state(*read_position(dealt, source))
        return cls(game, tuple(knows_hand(fields, player) for player in range(2)), source)

    def movers_game(self) -> Game:
        """The game, for advising the player to move."""
        if not self.known_hands[self.game.to_move] and not self.game.is_over:
            raise SchottenError(
                f"{self.source}: player {self.game.to_move} is to move, but some of their cards are unknown. Name "
                "their hand and any cards that they buried, or change 'to_move'."
            )
        return self.game


def read_saved(path: PathLike, seed: int | None = None) -> RecordFile | Position:
    return parse_saved(read_text(path, MAX_FILE_BYTES), str(path), seed)


def parse_saved(text: str, source: str, seed: int | None = None) -> RecordFile | Position:
    if _RECORD_KEY.search(text):
        return RecordFile(text, source)
    if len(text) > MAX_POSITION_BYTES:
        raise too_large_error(source, MAX_POSITION_BYTES)
    return Position.read(parse_json(text, source), source, seed)
