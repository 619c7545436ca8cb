"""`schotten play`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from training.cli import options

_SEEDS = 1_000_000  # a seed chosen for the person is short enough to type again


class Seat(StrEnum):
    FIRST = "first"
    SECOND = "second"
    RANDOM = "random"
    PLAYER_0 = "0"
    PLAYER_1 = "1"


def command(
    agent: Annotated[str, typer.Argument(help="Your opponent: any agent that `eval` takes.")] = "champion",
    seat: Annotated[
        Seat, typer.Option(case_sensitive=False, help="When you move, or your player number.")
    ] = Seat.FIRST,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides the deal. Default: a new one.")] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for the game. Default: game-N.jsonl here.")
    ] = None,
    tactics: options.Tactics = None,
    expert: options.Expert = None,
    rounds: options.Rounds = None,
    scoring: options.Scoring = None,
    first_player: options.FirstPlayer = None,
    trust_code: options.TrustCode = False,
) -> None:
    """Play against an agent in the terminal."""
    import random

    from schotten_env.game import Game
    from schotten_env.records import Record
    from training.agents import find_agent, rules_for
    from training.terminal.playing import Table, new_record_file
    from training.terminal.story import PERSON

    rules = rules_for([agent], options.rule_options(tactics, expert, rounds, scoring, first_player))
    seed = random.randrange(_SEEDS) if seed is None else seed
    opener = Game(seed=seed, **rules.to_dict()).to_move
    seats = {Seat.FIRST: opener, Seat.SECOND: 1 - opener, Seat.RANDOM: random.Random(seed).randrange(2)}
    player = seats[seat] if seat in seats else int(seat)
    source = find_agent(agent, rules, trust_code)
    names = (PERSON, source.name) if player == 0 else (source.name, PERSON)
    Table(Record(rules, seed, names, []), player, source.make(seed), new_record_file(record)).run()
