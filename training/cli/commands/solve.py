"""`schotten solve`."""

from typing import Annotated, Any

import typer

from training.cli import options


@options.with_rule_flags
def command(
    start: Annotated[str, typer.Argument(metavar="START", help="small, medium, large or a position's file.")],
    tolerance: Annotated[float, typer.Option(metavar="X", help="The NashConv to stop at.")] = 1e-5,
    face_up: options.FaceUp = False,
    as_json: options.Json = False,
    *,
    rules: dict[str, Any],
) -> None:
    """Find the exact value of a small game."""
    from schotten_env.rules import Rules
    from training.cli.tables.printing import describe_rules, print_json, print_line
    from training.exact.solving import solve

    played = Rules.of({**rules, "start": start})
    solution = solve(tolerance=tolerance, face_up=face_up, **played.to_dict())
    if as_json:
        fields = {name: value for name, value in vars(solution).items() if not name.startswith("_")}
        print_json({**fields, "rules": played.to_dict()})
        return
    print_line(f"{describe_rules(played, solution.face_up)}: {solution.information_states:,} information states")
    print_line(
        f"The value for player 0 is {solution.value:+.5f}, a score of {(1 + solution.value) / 2:.3%}.\n"
        f"The solution's NashConv is {solution.nash_conv:.1e}, after {solution.iterations:,} iterations."
    )
