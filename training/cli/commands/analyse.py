"""`schotten analyse`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from training.cli import options


def command(
    file: Annotated[Path, typer.Argument(help="A position, or records from `play` or `eval --record`.")],
    game: Annotated[
        int | None, typer.Option(metavar="K", help="Only this game of the file, from 1. Default: sum up all.")
    ] = None,
    move: Annotated[int | None, typer.Option(metavar="N", help="Only the position after this many moves.")] = None,
    first: Annotated[int | None, typer.Option(metavar="N", min=1, help="Sum up only the first N games.")] = None,
    agent: Annotated[str, typer.Option(metavar="CHECKPOINT", help="The judge.")] = "champion",
    effort: Annotated[float, typer.Option(metavar="X", help="Multiplies the worlds sampled, and the time.")] = 1.0,
    seed: Annotated[int, typer.Option(metavar="N", help="Decides the worlds sampled.")] = 0,
    as_json: options.Json = False,
    plot: options.Plot = None,
    workers: options.Workers = None,
    trust_code: options.TrustCode = False,
) -> None:
    """Find the best move, or where a game was lost."""
    from schotten_env.errors import SchottenError
    from schotten_env.game_files import Position, read_saved
    from training.analysis.analyse import analyse
    from training.cli.tables.analysis import print_analysis
    from training.cli.tables.printing import print_json

    saved = read_saved(file)
    options.refuse_overwriting(file, plot)
    subject: Any = saved
    played = None
    if first is not None and (game, move) != (None, None):
        raise SchottenError("--first sums up several games, but --game and --move choose one. Leave one out.")
    if isinstance(saved, Position):
        options.refuse_for_a_position(file, game=game, move=move, first=first)
    elif first is not None:
        subject = [record for _, record in zip(range(first), saved, strict=False)]
    elif (game, move) != (None, None):
        subject = saved.record(1 if game is None else game)
        if move is not None:
            subject, played = subject.up_to(move).game(), next(iter(subject.moves[move:]), None)
    with options.chatter_aside():
        found = analyse(
            subject, agent, seed, effort=effort, include=played, plot=plot, workers=workers, trust_code=trust_code
        )
    if as_json:
        print_json(found, seed=seed)
    else:
        print_analysis(found)
