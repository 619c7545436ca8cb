"""`schotten eval`."""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from training.cli import options


def command(
    agent: Annotated[str, typer.Argument(metavar="AGENT", help=options.AGENT_HELP)],
    vs: Annotated[
        list[str] | None, typer.Option(metavar="AGENT", help="An opponent; may be repeated. Default: heuristic.")
    ] = None,
    games: Annotated[int, typer.Option(metavar="N", help="Games against each opponent, over both seats.")] = 2000,
    seed: options.Seed = 0,
    as_json: options.Json = False,
    record: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the games, for `schotten replay`.")] = None,
    workers: options.Workers = None,
    tactics: options.Tactics = None,
    expert: options.Expert = None,
    rounds: options.Rounds = None,
    scoring: options.Scoring = None,
    first_player: options.FirstPlayer = None,
    trust_code: options.TrustCode = False,
) -> None:
    """Score an agent against others, each deal from both seats."""
    from training.agents import rules_for
    from training.evaluation.matches import evaluate
    from training.evaluation.tables import print_json, print_results

    opponents = vs or ["heuristic"]
    with contextlib.redirect_stdout(sys.stderr):  # what an agent prints must not mix with results
        rules = rules_for([agent, *opponents], options.rule_options(tactics, expert, rounds, scoring, first_player))
        results = evaluate(
            agent, opponents, games, seed, record=record, workers=workers, trust_code=trust_code, **rules.to_dict()
        )
    if as_json:
        print_json({"agent": results[0]["agent"], "results": results, "rules": rules.to_dict()}, seed)
    else:
        print_results(results, rules, seed)
