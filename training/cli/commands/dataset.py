"""`schotten dataset`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    records: Annotated[list[Path], typer.Argument(metavar="RECORDS...", help="Files of games, as from eval --record.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="Where to write the arrays.")],
    view: Annotated[str, typer.Option(metavar="cards|features", help="The observations and action numbers.")] = "cards",
) -> None:
    """Turn recorded games into arrays, with a row for each decision."""
    from schotten_env.errors import printable
    from training.datasets import write_dataset

    counts = write_dataset(records, out, view)
    print(printable(f"Wrote {out}. Games: {counts['games']:,}. Rows: {counts['rows']:,}."))
    for cause in ("unfinished", "repeated"):
        if counts[cause]:
            print(f"Left out as {cause}: {counts[cause]:,}.")
