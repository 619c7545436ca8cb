"""`schotten train`."""

import contextlib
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
    auto_resume: Annotated[
        bool, typer.Option("--auto-resume", help="Start the run in --out, or continue it if it is there.")
    ] = False,
    *,
    rules: dict[str, Any],
    trust_code: options.TrustCode = False,
) -> None:
    """Train an agent by self-play."""
    from training.config.loading import parse_settings
    from training.runs.train import train

    flags = {name if name == "start" else f"rules.{name}": value for name, value in rules.items()}
    overrides = parse_settings(settings or []) | flags
    with training_process():
        train(config, out, overrides, resume=resume, auto_resume=auto_resume, trust_code=trust_code)


@contextlib.contextmanager
def training_process() -> Iterator[None]:
    """Set up a process that only trains. If a signal stops it, say how to go on, and exit as the shell expects."""
    from schotten_env.notices import notify
    from training.malloc import keep_freed_memory
    from training.runs.stopping import Interrupted

    keep_freed_memory()
    try:
        yield
    except Interrupted as stop:
        notify(str(stop))
        raise typer.Exit(128 + stop.signal_number) from None
