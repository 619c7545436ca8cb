"""The `schotten` program. Commands import what they need when they run, so that `--help` loads nothing heavy."""

import atexit
import gc
import importlib
import io
import sys
import warnings
from typing import Annotated, NoReturn

import typer

COMMANDS = (
    *("train", "eval", "tournament", "compare", "exploit", "solve", "nash-conv"),
    *("play", "serve", "replay", "analyse", "dataset", "info", "export", "compile"),
)
OTHER_SPELLINGS = {"analyze": "analyse"}
USER_ERROR = 2


def main() -> None:
    """Run the command line. An error that a user can fix ends it with a short message and no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name must not crash a console that cannot spell it
    atexit.register(gc.freeze)  # or Python takes its time to collect what it is about to leave behind
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            build_app()(prog_name="schotten")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename and error.strerror else str(error))
    except ValueError as error:
        from schotten_env.errors import SchottenError

        if not isinstance(error, SchottenError):
            raise
        _fail(str(error))


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # plain help appears in half the time
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_program)
    for name in (*COMMANDS, *OTHER_SPELLINGS):
        module = importlib.import_module(f"training.cli.commands.{OTHER_SPELLINGS.get(name, name)}".replace("-", "_"))
        app.command(name, hidden=name in OTHER_SPELLINGS)(module.command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from schotten_env import __version__

        print(f"schotten {__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train, judge and play against Schotten Totten agents."""


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    from schotten_env.notices import notify

    notify(f"Warning: {message}")


def _fail(message: str) -> NoReturn:
    from schotten_env.notices import notify

    notify(f"Error: {message}")
    sys.exit(USER_ERROR)
