"""Whose side to take in a saved game, and against whom."""

import contextlib
import dataclasses
import re

from schotten_env.errors import SchottenError
from schotten_env.records import Record, RecordFile
from training.public_names import public_name

PERSON = "You"  # the name under which a record has whoever played by hand

_BUILT_IN = re.compile(
    r"(noisy:[01]\.\d+:)?(random|heuristic-v\d|ismcts(:\d{1,5})?|(sample:|search:(\d{1,3}:)?)?champion(-tactics)?-v\d)"
)


def persons_seat(record: Record) -> int | None:
    return record.players.index(PERSON) if PERSON in record.players else None


def with_public_names(record: Record) -> Record:
    first, second = map(public_name, record.players)
    return dataclasses.replace(record, players=(first, second))


def seated(record: Record, seat: int, opponent: str) -> Record:
    """The game with the person in that seat. If others made its moves so far, the record begins where they ended."""
    players = (PERSON, public_name(opponent)) if seat == 0 else (public_name(opponent), PERSON)
    if record.moves and players != with_public_names(record).players:
        return Record.starting_at(record.game(), players)
    return dataclasses.replace(record, players=players)


def usual_seat(file: RecordFile, number: int) -> int:
    """The person's, or else that of the agent that `eval` was asked about: it is player 0 in every odd game."""
    record = file.record(number)
    if (seat := persons_seat(record)) is not None:
        return seat
    with contextlib.suppress(SchottenError):  # a fault in another game is no reason to refuse this one
        evaluated = file.record(1).players[0]
        return next((seat for seat in ((number - 1) % 2, number % 2) if record.players[seat] == evaluated), 0)
    return 0


def is_built_in(name: str) -> bool:
    """Whether a player's name may be loaded as an agent. A record must never make us open a path or run code."""
    return bool(_BUILT_IN.fullmatch(name))
