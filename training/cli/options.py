"""Flags that several commands share. `Rules` checks the rule flags, and knows their defaults."""

import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable, Iterable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

AGENT_HELP = (
    "random, heuristic, ismcts[:N], champion, nash, a checkpoint file, a run's folder, sample:CHECKPOINT, "
    "search:[WORLDS:]CHECKPOINT, py:module:function[:TEXT], exec:[SECONDS:]COMMAND or noisy:P:AGENT."
)

_AS_TRAINED = "Default: what the checkpoint was trained for, or else"
RULE_FLAGS = {
    "tactics": (bool, "--tactics/--no-tactics", None, f"Play with tactic cards. {_AS_TRAINED} no."),
    "expert": (bool, "--expert/--no-expert", None, f"Claim only at the start of a turn. {_AS_TRAINED} no."),
    "rounds": (int, "--rounds", "N", f"Rounds in a game, from 1 to 25. {_AS_TRAINED} 1."),
    "scoring": (str, "--scoring", "stones|publisher", f"Points for a round. {_AS_TRAINED} stones."),
    "first_player": (str, "--first-player", "0|1|random", f"Who opens the first round. {_AS_TRAINED} 0."),
    "start": (
        str,
        "--start",
        "X",
        f"Begin every game from small, medium, large, mini or a position. {_AS_TRAINED} none.",
    ),
}
TrustCode = Annotated[bool, typer.Option("--trust-code", help="Let a checkpoint or run start the code that it names.")]
Illegal = Annotated[
    str,
    typer.Option(
        "--illegal",
        metavar="raise|forfeit|random",
        help="What an illegal or late answer does: stop with a message, lose that game, or play a random move.",
    ),
]
FaceUp = Annotated[
    bool, typer.Option("--face-up", help="Let both players know the cards that the start names in a hand or a deck.")
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON.")]
Plot = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="Draw the result: .png, .svg or .pdf.")]
Checkpoint = Annotated[str, typer.Argument(metavar="CHECKPOINT", help="champion, a checkpoint file or a run's folder.")]
Seed = Annotated[int, typer.Option("--seed", metavar="N", help="Decides the deals and the agents' random choices.")]
Workers = Annotated[
    int | None,
    typer.Option("--workers", metavar="N", help="Processes to work in. Default: all cores, if the games take long."),
]


def chatter_aside() -> contextlib.AbstractContextManager[Any]:
    """Send what a user's code prints to standard error, so that it does not mix with results."""
    return contextlib.redirect_stdout(sys.stderr)


def named_agents(texts: Iterable[str]) -> list[Any]:
    """`NAME=AGENT` gives an agent any name. An agent with an `=` in it, such as the path `lr=0.1/best`, stays whole."""
    from training.agents.loading import Named

    def read(text: str) -> Any:
        name, _, agent = text.partition("=")
        is_named = name and agent and not _is_agent(text) and (_is_agent(agent) or not os.path.dirname(name))
        return Named(name, agent) if is_named else text

    return [*map(read, texts)]


def _is_agent(text: str) -> bool:
    from schotten_env.bots.specs import parse_agent
    from schotten_env.errors import SchottenError

    try:
        path = parse_agent(text).inner.checkpoint
    except SchottenError:
        return False
    return path is None or bool(re.fullmatch(r"champion[\w-]*", path)) or os.path.exists(os.path.expanduser(path))


def refuse_for_a_position(file: Path, **flags: int | None) -> None:
    from schotten_env.errors import SchottenError

    if given := [f"--{name}" for name, value in flags.items() if value is not None and (name, value) != ("game", 1)]:
        raise SchottenError(f"{file} is a position, not a record of games. Leave out {' and '.join(given)}.")


def refuse_overwriting(file: Path, *pictures: Path | None) -> None:
    from schotten_env.errors import SchottenError

    if any(each and each.expanduser().exists() and each.expanduser().samefile(file.expanduser()) for each in pictures):
        raise SchottenError(f"{file} is the file being read. Give the picture another name.")


def with_rule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Put the `RULE_FLAGS` in place of a command's parameter `rules`, which then gets those that were given."""

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        rules = {flag.name: value for flag in flags if (value := arguments.pop(flag.name)) is not None}
        if rules.get("first_player") in ("0", "1"):
            rules["first_player"] = int(rules["first_player"])
        if rules.get("start") == "none":
            rules["start"] = None
        command(**arguments, rules=rules)

    flags, own = [], signature(command).parameters
    for name in [name for name in RULE_FLAGS if name not in own]:
        kind, flag, metavar, words = RULE_FLAGS[name]
        option = Annotated[kind | None, typer.Option(flag, metavar=metavar, help=words, show_default=False)]  # type: ignore[valid-type]
        flags.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=option))
    parameters = [each for parameter in own.values() for each in (flags if parameter.name == "rules" else [parameter])]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
