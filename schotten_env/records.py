"""Game records: JSON Lines, one game a line. A seed, or a position, and the moves are enough to play a game again."""

import contextlib
import dataclasses
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from schotten_env.atomic import saving
from schotten_env.core.notation import move_text, parse_move
from schotten_env.core.position_reader import check_keys, read_position
from schotten_env.errors import SchottenError, shown, whole_number
from schotten_env.files import PathLike, parse_json, read_text, without_point
from schotten_env.game import Game
from schotten_env.rules import Rules
from schotten_env.starts import NEWEST

VERSION = 3
MAX_FILE_BYTES = 256 << 20

_KEYS = ("version", "rules", "seed", "players", "moves")
# The version that added each optional key. A game is written in the lowest version that holds it.
_OPTIONAL_KEYS = {"position": 2, "forfeit": 3, "replaced": 3}
_OWN_KEYS = ("rules", "seed")  # a record has these for its position
_PLAYERS = re.compile(r""""players"\s*:\s*(\[\s*"(?:[^"\\\n]|\\.)*+"\s*,\s*"(?:[^"\\\n]|\\.)*+"\s*\])""")
# Files joined end to end may have a byte-order mark on any line, and a crash may leave NULs.
_LINE = re.compile(r"[^\s\ufeff\0][^\n\0]*")


@dataclasses.dataclass(frozen=True)
class Record:
    """The record of one game, finished or not.

    Args:
        rules: The rule options.
        seed: Decides every deal.
        players: The two names, by player number.
        moves: The moves as text, such as `R7@3`.
        position: Where play began, without `rules` and `seed`. None is the deal.
        forfeit: The player who lost by giving no legal move after the last one, if any.
        replaced: The numbers, from 1, of the random moves that were played in place of illegal answers.
    """

    rules: Rules
    seed: int
    players: tuple[str, str]
    moves: list[str]
    position: dict[str, Any] | None = None
    forfeit: int | None = None
    replaced: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        """A start in the rules becomes the position that the seed deals, so that the record is self-contained."""
        if self.rules.start is not None:
            position = self.position or _position(Game(self.seed, **self.rules.to_dict()))
            vars(self).update(rules=self.rules.without_start(), position=position)

    @classmethod
    def starting_at(cls, game: Game, players: tuple[str, str]) -> "Record":
        """A record with no moves yet, which begins at the position of `game`. `players` has the two names."""
        return cls(game.rules, game.seed, players, [], _position(game))

    def game(self, moves: int | None = None) -> Game:
        """The game after its first `moves` moves, or else at its end, after any forfeit."""
        if self.position is None:
            game = Game(seed=self.seed, **self.rules.to_dict())
        else:
            written = {**self.position, "rules": self.rules.to_dict(), "seed": self.seed}
            game = Game.from_state(*read_position(written, "Position"))
        for move in self.moves[:moves]:
            game.play(move)
        if moves is None and self.forfeit is not None:
            game.forfeit()
        return game

    def shipped_start(self) -> str | None:
        """Internal: the name of the shipped start that this game began from, if any."""
        for name in NEWEST.values() if self.position else ():
            if self.position == _position(Game(self.seed, **self.rules.to_dict(), start=name)):
                return name
        return None

    def up_to(self, moves: int) -> "Record":
        """The record of the first `moves` moves."""
        if not 0 <= moves <= len(self.moves):
            raise SchottenError(f"That game has no move {moves}. Choose one from 0 to {len(self.moves)}.")
        replaced = tuple(number for number in self.replaced if number <= moves)
        return dataclasses.replace(self, moves=self.moves[:moves], forfeit=None, replaced=replaced)


def _position(game: Game) -> dict[str, Any]:
    return {key: value for key, value in game.to_dict().items() if key not in _OWN_KEYS}


def write_records(path: PathLike, records: Iterable[Record], *, overwrite: bool = True) -> None:
    """Write records to a JSON Lines file. An earlier file stays until the new one is whole.

    Args:
        path: The file.
        records: The games, each of which becomes a line.
        overwrite: Whether to replace a file that exists. If not, that is an error.
    """
    with saving(path, overwrite) as file:
        for record in records:
            file.write(record_line(record).encode())


def record_line(record: Record) -> str:
    optional = {key: value for key in _OPTIONAL_KEYS if (value := getattr(record, key)) not in (None, ())}
    version = max((_OPTIONAL_KEYS[key] for key in optional), default=1)
    values = (version, record.rules.to_dict(), int(record.seed), record.players, record.moves)
    return json.dumps(dict(zip(_KEYS, values, strict=True)) | optional) + "\n"


def read_records(path: PathLike) -> Iterator[Record]:
    """The records in the file `path`, each checked move by move as it is reached."""
    yield from RecordFile.open(path)


def read_record(path: PathLike, number: int = 1) -> Record:
    """Record `number` of the file `path`, from 1. Only that one is checked, so a long file answers quickly."""
    return RecordFile.open(path).record(number)


def read_lines(path: PathLike) -> str:
    """Internal: the text of a file of records. A bad byte is kept as U+FFFD, so that it spoils only its own line."""
    return read_text(path, MAX_FILE_BYTES, "replace")


class RecordFile:
    """The text of a file of records. Each is checked when it is asked for. `source` begins each error."""

    def __init__(self, text: str, source: str) -> None:
        self.text, self.source = text, source

    @classmethod
    def open(cls, path: PathLike) -> "RecordFile":
        return cls(read_lines(path), str(path))

    def __iter__(self) -> Iterator[Record]:
        return (_parse(line, where) for _, where, line in self._lines())

    def __len__(self) -> int:
        return sum(1 for _ in _LINE.finditer(self.text))

    def record(self, number: int) -> Record:
        """The game with this number, counting from 1."""
        for own, where, line in self._lines():
            if own == number:
                return _parse(line, where)
        raise SchottenError(f"{self.source} has no game {number}. Choose one from 1 to {len(self)}.")

    def each(self, numbers: range) -> dict[int, Record | SchottenError]:
        """For each of these numbers that the file has: the game, or the error in its line."""
        found: dict[int, Record | SchottenError] = {}
        for number, where, line in itertools.islice(self._lines(), max(numbers.stop, 0)):
            if number in numbers:
                try:
                    found[number] = _parse(line, where)
                except SchottenError as error:
                    found[number] = error
        return found

    def pairings(self) -> list[tuple[str, ...]]:
        """The pairs of players, each once, without checking any game."""
        pairs = []
        for text in dict.fromkeys(_PLAYERS.findall(self.text)):
            with contextlib.suppress(ValueError):
                pairs.append(tuple(json.loads(text)))
        return pairs

    def _lines(self) -> Iterator[tuple[int, str, str]]:
        """Each game's number, its place for error messages, and its line."""
        if not _LINE.search(self.text):
            raise SchottenError(f"{self.source}: empty, where game records were expected.")
        line_number, counted = 1, 0
        for number, line in enumerate(_LINE.finditer(self.text), 1):
            line_number += self.text.count("\n", counted, line.start())
            counted = line.start()
            yield number, f"{self.source}, line {line_number}", line[0]


def _parse(line: str, where: str) -> Record:
    if "\ufffd" in line:
        raise SchottenError(f"{where}: not UTF-8 text. Is it the right file? If so, save it as UTF-8.")
    if line.strip() in ("{", "["):
        raise SchottenError(f"{where}: a record is spread over several lines. Put each game on one line.")
    fields = parse_json(line, where)
    try:
        return _record(_checked_fields(fields))
    except SchottenError as error:
        raise SchottenError(f"{where}: {error}") from None


def _checked_fields(fields: object) -> dict[str, Any]:
    if not isinstance(fields, dict) or not fields.keys() & {"seed", "moves"}:
        raise SchottenError(f"not a game record. A record is a JSON object with the keys {', '.join(_KEYS)}.")
    version = whole_number("'version'", without_point(fields.get("version", VERSION)), 0)
    if not 1 <= version <= VERSION:
        raise SchottenError(f"record version {shown(version)} is unknown. This release reads versions 1 to {VERSION}.")
    added = tuple(key for key, since in _OPTIONAL_KEYS.items() if since <= version)
    check_keys(fields, "the record", _KEYS, added)
    return fields


def _record(fields: dict[str, Any]) -> Record:
    if not isinstance(fields["rules"], dict):
        raise SchottenError("'rules' must be an object, such as {\"tactics\": true}.")
    if not _is_list_of_text(fields["players"]) or len(fields["players"]) != 2:
        raise SchottenError("'players' must be a list of two names.")
    if not _is_list_of_text(fields["moves"]):
        raise SchottenError("'moves' must be a list of moves as text, such as \"R7@3\".")
    rules = Rules.written(fields["rules"])
    seed = whole_number("'seed'", without_point(fields["seed"]), 0)
    position = fields.get("position")
    if position is not None and (not isinstance(position, dict) or position.keys() & _OWN_KEYS):
        raise SchottenError("'position' must be a position without 'rules' and 'seed', which the record has itself.")
    record = Record(rules, seed, tuple(fields["players"]), [], position)
    game = record.game()
    for number, move in enumerate(fields["moves"], 1):
        try:
            action = parse_move(move)
            game.play(action)
        except SchottenError as error:
            raise SchottenError(f"move {number}: {error}") from None
        record.moves.append(move_text(action))
    replaced = _replaced(fields.get("replaced", []), len(record.moves))
    return dataclasses.replace(record, forfeit=_forfeit(fields.get("forfeit"), game), replaced=replaced)


def _forfeit(player: Any, end: Game) -> int | None:
    if player is None:
        return None
    if end.is_over:
        raise SchottenError("the moves finish the game, so nobody can forfeit it. Remove 'forfeit'.")
    name = "'forfeit', the player to move after the last move,"
    return whole_number(name, without_point(player), end.to_move, end.to_move)


def _replaced(numbers: Any, moves: int) -> tuple[int, ...]:
    if not isinstance(numbers, list):
        raise SchottenError("'replaced' must be a list of the numbers of moves, from 1.")
    return tuple(sorted({whole_number("each of 'replaced'", without_point(each), 1, moves) for each in numbers}))


def _is_list_of_text(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
