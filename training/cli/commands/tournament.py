"""`schotten tournament`."""

from typing import Annotated, Any

import typer

from training.cli import options


@options.with_rule_flags
def command(
    agents: Annotated[
        list[str],
        typer.Argument(
            metavar="AGENT...", help="Two or more, each perhaps as NAME=AGENT, or a run's folder for its checkpoints."
        ),
    ],
    games: Annotated[int, typer.Option(metavar="N", help="Games in each pairing, over both seats.")] = 400,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    plot: options.Plot = None,
    illegal: options.Illegal = "raise",
    workers: options.Workers = None,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Play a round robin, and rate the agents on the Elo scale."""
    from training.cli.tables.matches import print_standings
    from training.cli.tables.printing import print_json
    from training.evaluation.round_robin import tournament

    with options.chatter_aside():
        named = options.named_agents(agents)
        standings = tournament(
            named, games, seed, plot=plot, illegal=illegal, workers=workers, trust_code=trust_code, **rules
        )
    if as_json:
        print_json(standings, seed=seed)
    else:
        print_standings(standings, seed)
