"""`schotten nash-conv`."""

from typing import Annotated, Any

import typer

from training.cli import options


@options.with_rule_flags
def command(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=options.AGENT_HELP)],
    seed: Annotated[int, typer.Option(metavar="N", help="For agents whose moves follow from a seed.")] = 0,
    as_json: options.Json = False,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Measure exactly how far agents are from unbeatable, in a small game."""
    from training.agents.players import unnamed
    from training.agents.sources import rules_for
    from training.cli.tables.printing import describe_rules, print_json, print_line, print_table
    from training.evaluation.exploitability import measure

    named = options.named_agents(agents)
    with options.chatter_aside():
        played = rules_for(unnamed(named), rules)
        results = measure(named, played, seed, progress=True, trust_code=trust_code)
    if as_json:
        print_json({"results": results, "rules": played.to_dict()}, seed=seed)
        return
    print_line(describe_rules(played))
    headers = ("Agent", "NashConv", "Best response\nas player 0", "Best response\nas player 1")
    rows = (
        (each["agent"], f"{each['nash_conv']:.6f}", *(f"{value:+z.6f}" for value in each["best_response"]))
        for each in results
    )
    print_table(headers, rows)
