"""`schotten serve`."""

from pathlib import Path
from typing import Annotated

import typer

from training.cli import options


def command(
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="[AGENT]...", help="More agents to offer. A run's folder offers its checkpoints."),
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes a free one.")] = 8754,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    games: Annotated[Path, typer.Option(metavar="DIR", help="The folder of saved games.")] = Path("schotten-games"),
    trust_code: options.TrustCode = False,
) -> None:
    """Play, watch and review in the browser."""
    from training.play.web.server import serve

    serve(agents or [], games, port, browser, trust_code)
