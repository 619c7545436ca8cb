"""Starting a run, or continuing one: `train`."""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from schotten_env.errors import SchottenError
from training.config.loading import ConfigSource, load_config
from training.runs.folder import CONFIG, held, refuse_used, unused_folder
from training.runs.request import Request
from training.runs.workers import local_workers

__all__ = ["train"]

Folder = str | os.PathLike[str]


def train(
    config: ConfigSource | None = None,
    out: Folder | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    resume: Folder | None = None,
    trust_code: bool = False,
    progress: bool = True,
) -> Path:
    """Train an agent, and return the run's folder.

    `config` is a shipped name, a YAML file or a mapping, and `overrides` has dotted keys such as `"ppo.gamma"`. `out`
    defaults to a new folder under `runs`. `resume` names a run to continue, in place of both. Ctrl-C and SIGTERM save
    the run and then raise `KeyboardInterrupt`.
    """
    return launch(lambda stack: _request(stack, config, out, overrides, resume, trust_code, progress))


def launch(make_request: Callable[[contextlib.ExitStack], Request]) -> Path:
    """Run what `make_request` asks for. Only rank 0 calls it, so the other machines need none of its files."""
    with contextlib.ExitStack() as stack:
        if under_torchrun():
            from training.runs.distributed import torchrun_context

            context = stack.enter_context(torchrun_context())
            request = context.together(lambda: make_request(stack) if context.is_main else None)
        else:
            request = make_request(stack)
            context = stack.enter_context(local_workers(request.config.workers))
        from training.runs.loop import run

        return run(context, request)


def under_torchrun() -> bool:
    return all(name in os.environ for name in ("RANK", "WORLD_SIZE", "MASTER_ADDR"))


def new_folder(stack: contextlib.ExitStack, out: Folder | None, name: str) -> Path:
    """Take `out`, or a new folder called after `name`, for as long as the stack lasts."""
    folder = unused_folder(name) if out is None else Path(os.path.expanduser(out))
    refuse_used(folder)
    stack.enter_context(held(folder))
    return folder


def _request(
    stack: contextlib.ExitStack,
    source: ConfigSource | None,
    out: Folder | None,
    overrides: Mapping[str, Any] | None,
    resume: Folder | None,
    trust_code: bool,
    progress: bool,
) -> Request:
    if resume is None:
        if source is None:
            raise SchottenError("Name a config, such as 'quick', or continue a run with --resume DIR.")
        config = load_config(source, overrides)
        name = Path(source).stem if isinstance(source, str | os.PathLike) else "run"
        return Request(config, new_folder(stack, out, name), False, trust_code, progress)
    if source is not None or out is not None:
        raise SchottenError("--resume takes no config and no --out: the run has its own. Change settings with --set.")
    folder = Path(os.path.expanduser(resume))
    if not os.path.isfile(folder / CONFIG):
        raise SchottenError(f"There is no run to resume at {folder}: it has no {CONFIG}. Name the run's folder.")
    config = load_config(folder / CONFIG, overrides)
    stack.enter_context(held(folder))
    return Request(config, folder, True, trust_code, progress)
