"""`schotten replay`."""

from pathlib import Path
from typing import Annotated

import typer

from training.cli import options


def command(
    file: Annotated[Path, typer.Argument(help="Records from `play` or `eval --record`.")],
    game: Annotated[int, typer.Option(metavar="K", help="Which game of the file, from 1.")] = 1,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="Start after this many moves. Default: 0, or the end for --png.")
    ] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an animation and stop.")] = None,
    png: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one picture and stop.")] = None,
    seat: Annotated[
        int | None,
        typer.Option(metavar="0|1", min=0, max=1, help="Whose view. Default: yours, or the evaluated agent's."),
    ] = None,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show both hands.")] = False,
) -> None:
    """Step through a recorded game, or make a picture of it."""
    from schotten_env.errors import SchottenError
    from schotten_env.game_files import Position, point_out_slips, read_saved
    from training.play.session.history import History
    from training.play.session.seats import usual_seat, with_public_names
    from training.play.terminal.replaying import step_through, write_pictures

    if isinstance(records := read_saved(file), Position):
        raise SchottenError(f"{file} is a position, not a record of games. Use `analyse` or `play --from`.")
    record = records.record(game)
    start = len(record.up_to(move or 0).moves)
    options.refuse_overwriting(file, gif, png)
    point_out_slips(record)
    history = History(with_public_names(record), usual_seat(records, game) if seat is None else seat, reveal)
    if gif or png:
        write_pictures(history.steps, move, gif, png)
    else:
        step_through(history, start)
