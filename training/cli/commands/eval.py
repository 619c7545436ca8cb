"""`schotten eval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from training.cli import options


@options.with_rule_flags
def command(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)],
    vs: Annotated[
        list[str] | None, typer.Option(metavar="AGENT", help="An opponent; may be repeated. Default: heuristic.")
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="Games against each opponent, over both seats.")] = 2000,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the games, for `schotten replay`.")] = None,
    illegal: options.Illegal = "raise",
    workers: options.Workers = None,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Score an agent against others, each deal from both seats."""
    from training.agents.loading import rules_for
    from training.cli.tables.matches import print_results
    from training.cli.tables.printing import print_json
    from training.evaluation.matches import evaluate

    entered, *opponents = options.named_agents([agent, *(vs or ["heuristic"])])
    with options.chatter_aside():
        played = rules_for([entered, *opponents], rules)
        results = evaluate(
            entered,
            opponents,
            games,
            seed,
            record=record,
            illegal=illegal,
            workers=workers,
            trust_code=trust_code,
            **played.to_dict(),
        )
    if as_json:
        print_json({"agent": results[0]["agent"], "results": results, "rules": played.to_dict()}, seed=seed)
    else:
        print_results(results, played, seed)
