"""`schotten play`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from training.cli import options

if TYPE_CHECKING:
    from schotten_env.records import Record

_SEEDS = 1_000_000  # a seed chosen for the person is short enough to type again


class Seat(StrEnum):
    FIRST = "first"
    SECOND = "second"
    RANDOM = "random"
    PLAYER_0 = "0"
    PLAYER_1 = "1"


@options.with_rule_flags
def command(
    agent: Annotated[
        str | None, typer.Argument(help="Your opponent: any agent that `eval` takes. Default: champion.")
    ] = None,
    seat: Annotated[
        Seat | None, typer.Option(case_sensitive=False, help="When you move, or your player number. Default: first.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides the deal. Default: a new one.")] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for the game. Default: game-N.jsonl here.")
    ] = None,
    saved: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Go on from a record or a position.")
    ] = None,
    game: Annotated[int | None, typer.Option(metavar="K", help="With --from: which game of the file.")] = None,
    move: Annotated[int | None, typer.Option(metavar="N", help="With --from: go on after this many moves.")] = None,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Play against an agent in the terminal."""
    import dataclasses
    import random

    from schotten_env.bots.specs import find_agent, parse_agent
    from schotten_env.errors import SchottenError
    from schotten_env.records import Record
    from training.agents.loading import rules_for
    from training.play.session.seats import is_built_in, persons_seat, seated
    from training.play.session.session import Session
    from training.play.terminal.playing import TerminalGame, new_record_file

    if saved is None and (game, move) != (None, None):
        raise SchottenError("--game and --move choose a place in a saved game. Name its file with --from.")
    dice_seed = random.randrange(_SEEDS) if seed is None else seed
    if saved is None:
        played = rules_for([agent or "champion"], rules)
        so_far = Record(played, dice_seed, ("", ""), [])
    else:
        start = rules.pop("start", None)  # which only tells `nash` what to solve
        so_far = _saved_game(saved, game, move, seed, dice_seed, rules)
        played = dataclasses.replace(so_far.rules, start=start or so_far.shipped_start())
    mover = so_far.game().to_move
    seats = {Seat.FIRST: mover, Seat.SECOND: 1 - mover, Seat.RANDOM: random.Random(dice_seed).randrange(2)}
    if seat is None:
        player = mover if (own := persons_seat(so_far)) is None else own
    else:
        player = seats[seat] if seat in seats else int(seat)
    if agent is None:
        rival = so_far.players[1 - player]
        agent = rival if is_built_in(rival) or rival in ("nash", "nash:face-up") else "champion"
    if saved is not None and start is not None and not parse_agent(agent).inner.is_for_one_game:
        raise SchottenError(f"{saved} has its own first position. Leave out --start.")
    source = find_agent(agent, played, trust_code)
    session = Session(seated(so_far, player, source.name), player, source.make(dice_seed))
    TerminalGame(session, new_record_file(session.history.record, record)).run()


def _saved_game(
    file: Path, game: int | None, move: int | None, seed: int | None, new_seed: int, rules: dict[str, Any]
) -> "Record":
    """The game up to where it goes on. If a position names only one hand, that one is the person's."""
    from schotten_env.errors import SchottenError
    from schotten_env.game_files import Position, point_out_slips, read_saved
    from schotten_env.records import Record
    from training.play.session.seats import PERSON

    saved = read_saved(file)
    if isinstance(saved, Position):
        options.refuse_for_a_position(file, game=game, move=move)
        point_out_slips(saved)
        first, second = (PERSON if player == saved.authors_seat else "" for player in range(2))
        dealt = saved.game if seed is None and "seed" in saved.fields else saved.dealt_by(new_seed)
        record = Record.starting_at(dealt, (first, second))
    else:
        record = saved.record(1 if game is None else game)
        point_out_slips(record)
        record = record if move is None else record.up_to(move)
    if differing := [name for name, value in rules.items() if value != getattr(record.rules, name)]:
        raise SchottenError(f"{file} has its own rules. Leave out --{differing[0].replace('_', '-')}.")
    if record.game().is_over:
        raise SchottenError(f"The game in {file} is over." + " Go back into it with --move N." * bool(record.moves))
    return record
