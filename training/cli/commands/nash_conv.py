"""`schotten nash-conv`."""

from typing import Annotated, Any

import typer

from training.cli import options


@options.with_rule_flags
def command(
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help=options.AGENT_HELP)],
    seed: Annotated[int, typer.Option(metavar="N", help="For agents whose moves follow from a seed.")] = 0,
    face_up: options.FaceUp = False,
    as_json: options.Json = False,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Measure exactly how far agents are from unbeatable, in a small game."""
    from training.agents.loading import rules_for
    from training.cli.tables.printing import describe_rules, print_json, print_line, print_table
    from training.evaluation.exploitability import measure
    from training.exact.sequence_form import named_hidden_cards

    named = options.named_agents(agents)
    with options.chatter_aside():
        played = rules_for(named, rules)
        results = measure(named, played, seed, face_up, trust_code)
    face_up = bool(named_hidden_cards(played))
    if as_json:
        print_json({"results": results, "face_up": face_up, "rules": played.to_dict()}, seed=seed)
        return
    print_line(describe_rules(played, face_up))
    headers = ("Agent", "NashConv", "Best response\nas player 0", "Best response\nas player 1")
    rows = (
        (each["agent"], f"{each['nash_conv']:.6f}", *(f"{value:+z.6f}" for value in each["best_response"]))
        for each in results
    )
    print_table(headers, rows)
    if len(results) > len(agents):
        print_line("\nA checkpoint plays its best move. sample: plays by its probabilities, as its run logs.")
