"""Opening a file that may hold either game records or a position."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from schotten_env.core.position_checks import Slip, find_slips
from schotten_env.core.position_reader import knows_hand, read_position
from schotten_env.errors import SchottenError, warn
from schotten_env.files import PathLike, parse_json
from schotten_env.game import Game
from schotten_env.records import Record, RecordFile, read_lines

_RECORD_KEY = re.compile(r'"(?:moves|players)"\s*:')  # which tells the formats apart even where the JSON is broken
_POSITION = re.compile(r'\A\s*\{.*?(hands|stones|to_move)\W?\s*:|"hands"\s*:', re.IGNORECASE | re.DOTALL)


class Position(NamedTuple):
    """A position as someone wrote it, whose unknown cards `game` has dealt."""

    game: Game
    known_hands: tuple[bool, ...]  # by player
    source: str
    fields: Mapping[str, Any]

    @classmethod
    def read(cls, fields: Any, source: str = "Position", seat: int | None = None) -> "Position":
        """With a `seat`, errors call that player "you"."""
        game = Game.from_state(*read_position(fields, source, seat))
        return cls(game, tuple(knows_hand(fields, player) for player in range(2)), source, fields)

    @property
    def authors_seat(self) -> int | None:
        """The player whose hand it names, if it names only one."""
        return self.known_hands.index(True) if sum(self.known_hands) == 1 else None

    @property
    def viewer(self) -> int:
        """The player whom the board and its warnings call "you"."""
        return int(self.fields.get("viewer", self.game.to_move if self.authors_seat is None else self.authors_seat))

    def seen_by(self, viewer: int) -> dict[str, Any]:
        """`tidied`, with a `viewer` key if that player is not the default viewer."""
        unsaid = self._replace(fields={key: value for key, value in self.fields.items() if key != "viewer"})
        return self.tidied() | ({} if unsaid.viewer == viewer else {"viewer": viewer})

    def dealt_by(self, seed: int) -> Game:
        """The game with this seed in place of the position's own."""
        return self.read({**self.fields, "seed": seed}, self.source).game

    def tidied(self) -> dict[str, Any]:
        """The position in `to_dict`'s spelling. Unknown cards stay unknown, and omitted keys stay out."""
        decks = ("clan_deck", "tactic_deck")
        hidden: dict[str, Any] = {deck: _spelt(self.fields[deck]) for deck in decks if deck in self.fields}
        hidden["hands"] = [_spelt(hand) for hand in self.fields["hands"]]
        kept = {"version", "rules", "discard", *self.fields}
        return {key: value for key, value in (self.game.to_dict() | hidden).items() if key in kept}

    def slips(self, seat: int | None = None) -> list[Slip]:
        """The signs that the table was miscopied, addressed to the player in `seat`, or else to its author."""
        return find_slips(self.game.get_state(), self.fields, seat)

    def check(self) -> list[str]:
        """Refuse a table that is too miscopied to play from. Returns the texts of any lesser warnings."""
        slips = self.slips()
        if any(slip.stops for slip in slips):
            raise SchottenError(f"{self.source}: {' '.join(slip.text for slip in slips)}")
        return [slip.text for slip in slips]

    def movers_game(self) -> Game:
        """The game, checked to be fit for advice: the mover's cards must be known."""
        self.check()
        if not self.known_hands[self.game.to_move] and not self.game.is_over:
            raise SchottenError(
                f"{self.source}: player {self.game.to_move} is to move, but some of their cards are unknown. Name "
                "their hand, or change 'to_move'. Cards that they buried end their deck, after a \"?\" for each other."
            )
        return self.game


def point_out_slips(subject: Position | Game | Record) -> None:
    """Warn of what looks miscopied, or refuse it. A record was really played so, and is never refused."""
    if isinstance(subject, Position):
        source, texts = subject.source, subject.check()
    elif isinstance(subject, Record):
        slips = [] if subject.shipped_start() else Position.read(subject.game(0).to_dict()).slips()
        source, texts = "The game's first position", [slip.text for slip in slips]
    elif subject._stopping_slips:
        raise SchottenError(f"Position: {' '.join(subject._stopping_slips)}")
    else:
        source, texts = "Position", [slip.text for slip in Position.read(subject.to_dict()).slips()]
    if texts:
        warn(f"{source}: {' '.join(texts)}")


def _spelt(cards: list[str]) -> list[str]:
    return [card.strip().upper() for card in cards]


def read_saved(path: PathLike) -> RecordFile | Position:
    return parse_saved(read_lines(path), str(path))


def parse_saved(text: str, source: str) -> RecordFile | Position:
    if _RECORD_KEY.search(text):
        return RecordFile(text, source)
    if text.strip() and not _POSITION.search(text):
        raise SchottenError(f"{source} is neither a record of games nor a position. Is it the right file?")
    return Position.read(parse_json(text, source), source)
