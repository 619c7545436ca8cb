"""Flags that several commands share. A rule flag defaults to `None`, which means that it was not given."""

from typing import Annotated, Any

import typer

AGENT_HELP = (
    "random, heuristic, ismcts[:N], champion, a checkpoint file, a run's folder, sample:CHECKPOINT, "
    "search:[WORLDS:]CHECKPOINT or py:module:function."
)

Tactics = Annotated[
    bool | None,
    typer.Option(
        "--tactics/--no-tactics", show_default=False, help="Play with tactic cards. Default: as the checkpoint does."
    ),
]
Expert = Annotated[
    bool | None, typer.Option("--expert/--no-expert", show_default=False, help="Claim only at the start of a turn.")
]
Rounds = Annotated[int | None, typer.Option("--rounds", metavar="N", help="Rounds in a game, from 1 to 25.")]
Scoring = Annotated[str | None, typer.Option("--scoring", metavar="stones|publisher", help="Points for a round.")]
FirstPlayer = Annotated[
    str | None, typer.Option("--first-player", metavar="0|1|random", help="Who opens the first round.")
]
TrustCode = Annotated[bool, typer.Option("--trust-code", help="Let a checkpoint or run import the code that it names.")]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="Decides the deals and the agents' random choices.")]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", help="Processes to play in. Default: all cores, if the games take long."),
]


def rule_options(
    tactics: bool | None, expert: bool | None, rounds: int | None, scoring: str | None, first_player: str | None
) -> dict[str, Any]:
    """The rule flags that were given, as keyword options. `Rules` checks them and knows the defaults."""
    opener = int(first_player) if first_player in ("0", "1") else first_player
    options = {"tactics": tactics, "expert": expert, "rounds": rounds, "scoring": scoring, "first_player": opener}
    return {name: value for name, value in options.items() if value is not None}
