"""`schotten play`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from training.cli import options

_SEEDS = 1_000_000  # a seed chosen for the person is short enough to type again


class Seat(StrEnum):
    FIRST = "first"
    SECOND = "second"
    RANDOM = "random"
    PLAYER_0 = "0"
    PLAYER_1 = "1"


@options.with_rule_flags
def command(
    agent: Annotated[str, typer.Argument(help="Your opponent: any agent that `eval` takes.")] = "champion",
    seat: Annotated[
        Seat, typer.Option(case_sensitive=False, help="When you move, or your player number.")
    ] = Seat.FIRST,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides the deal. Default: a new one.")] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for the game. Default: game-N.jsonl here.")
    ] = None,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Play against an agent in the terminal."""
    import random

    from schotten_env.game import Game
    from schotten_env.records import Record
    from training.agents.sources import find_agent, rules_for
    from training.session.session import PERSON, Session
    from training.terminal.playing import TerminalGame, new_record_file

    played = rules_for([agent], rules)
    seed = random.randrange(_SEEDS) if seed is None else seed
    opener = Game(seed=seed, **played.to_dict()).to_move
    seats = {Seat.FIRST: opener, Seat.SECOND: 1 - opener, Seat.RANDOM: random.Random(seed).randrange(2)}
    player = seats[seat] if seat in seats else int(seat)
    source = find_agent(agent, played, trust_code)
    names = (PERSON, source.name) if player == 0 else (source.name, PERSON)
    TerminalGame(Session(Record(played, seed, names, []), player, source.make(seed)), new_record_file(record)).run()
