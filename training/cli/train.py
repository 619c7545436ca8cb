"""`schotten train`."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from training.cli import options

Out = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="The run's folder. Default: a new one under runs/.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, as in ppo.gamma=0.99.")
]


@options.with_rule_flags
def command(
    config: Annotated[
        str | None, typer.Argument(metavar="CONFIG", help="A YAML file, or a shipped name: smoke, quick, champion, ...")
    ] = None,
    out: Out = None,
    settings: Settings = None,
    resume: Annotated[Path | None, typer.Option("--resume", metavar="DIR", help="Continue this run.")] = None,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Train an agent by self-play."""
    from training.config.loading import parse_settings
    from training.runs.train import train

    overrides = parse_settings(settings or []) | {f"rules.{name}": value for name, value in rules.items()}
    with exit_when_interrupted():
        train(config, out, overrides, resume=resume, trust_code=trust_code)


@contextlib.contextmanager
def exit_when_interrupted() -> Iterator[None]:
    """Say how to go on, and exit as the shell expects of a program that a signal has stopped."""
    from schotten_env.errors import printable
    from training.runs.stopping import Interrupted

    try:
        yield
    except Interrupted as stop:
        print(printable(str(stop)), file=sys.stderr)
        raise typer.Exit(128 + stop.signal_number) from None
