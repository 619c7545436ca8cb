"""`schotten tournament`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from training.cli import options


def command(
    agents: Annotated[
        list[str],
        typer.Argument(metavar="AGENT...", help="Two or more agents, or one run's folder for its checkpoints."),
    ],
    games: Annotated[int, typer.Option(metavar="N", help="Games in each pairing, over both seats.")] = 400,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the standings: .png, .svg or .pdf.")] = None,
    workers: options.Workers = None,
    tactics: options.Tactics = None,
    expert: options.Expert = None,
    rounds: options.Rounds = None,
    scoring: options.Scoring = None,
    first_player: options.FirstPlayer = None,
    trust_code: options.TrustCode = False,
) -> None:
    """Play a round robin, and rate the agents on the Elo scale."""
    from training.evaluation.round_robin import tournament
    from training.evaluation.tables import print_json, print_standings

    rules = options.rule_options(tactics, expert, rounds, scoring, first_player)
    with contextlib.redirect_stdout(sys.stderr):  # what an agent prints must not mix with results
        standings = tournament(agents, games, seed, plot=plot, workers=workers, trust_code=trust_code, **rules)
    if as_json:
        print_json(standings, seed)
    else:
        print_standings(standings, seed)
