"""`schotten replay`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    file: Annotated[Path, typer.Argument(help="Records from `play` or `eval --record`.")],
    game: Annotated[int, typer.Option(metavar="K", help="Which game of the file, from 1.")] = 1,
    move: Annotated[
        int | None, typer.Option(metavar="N", help="Start after this many moves. Default: 0, or the end for --png.")
    ] = None,
    gif: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an animation and stop.")] = None,
    png: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one picture and stop.")] = None,
    seat: Annotated[
        int | None, typer.Option(metavar="0|1", min=0, max=1, help="Whose view. Default: yours if you played, else 0.")
    ] = None,
    reveal: Annotated[bool, typer.Option("--reveal", help="Show both hands.")] = False,
) -> None:
    """Step through a recorded game, or make a picture of it."""
    from schotten_env.errors import SchottenError
    from schotten_env.records import read_record
    from training.session.history import History
    from training.session.session import PERSON
    from training.terminal.replaying import step_through, write_pictures

    record = read_record(file, game)
    if move is not None and not 0 <= move <= len(record.moves):
        raise SchottenError(f"Game {game} of {file} has no move {move}. Choose one from 0 to {len(record.moves)}.")
    if any(picture and picture.exists() and picture.samefile(file) for picture in (gif, png)):
        raise SchottenError(f"{file} is the record itself. Give the picture another name.")
    steps = History(record, int(record.players[1] == PERSON) if seat is None else seat, reveal).steps
    if gif or png:
        write_pictures(steps, move, gif, png)
    else:
        step_through(steps, move or 0)
