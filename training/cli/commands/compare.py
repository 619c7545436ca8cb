"""`schotten compare`."""

from typing import Annotated, Any

import typer

from training.cli import options


@options.with_rule_flags
def command(
    runs: Annotated[list[str], typer.Argument(metavar="RUN...", help="Runs' folders, or folders that hold runs.")],
    vs: Annotated[
        str | None, typer.Option(metavar="AGENT", help="The opponent. Default: the runs' own, or else heuristic.")
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="Games for each run, over both seats.")] = 2000,
    seed: options.Seed = 0,
    metric: Annotated[
        str | None,
        typer.Option(
            metavar="score|nash_conv", help="What to judge by. Default: nash_conv on a start that can be solved."
        ),
    ] = None,
    as_json: options.Json = False,
    plot: options.Plot = None,
    workers: options.Workers = None,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Group runs by config, and say whether the groups really differ."""
    from training.cli.tables.matches import print_comparison
    from training.cli.tables.printing import print_json
    from training.studies.compare import compare

    with options.chatter_aside():
        found = compare(
            runs, vs, games, seed, metric=metric, plot=plot, workers=workers, trust_code=trust_code, **rules
        )
    if as_json:
        print_json(found, seed=seed)
    else:
        print_comparison(found, seed)
