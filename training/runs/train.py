"""Starting a run, or continuing one: `train`."""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from schotten_env.errors import SchottenError, shown
from training.config.loading import ConfigSource, load_config
from training.distributed.launcher import follow_torchrun, under_torchrun
from training.distributed.workers import local_workers
from training.runs.folder import CONFIG, HeldFolder, refuse_used, run_files
from training.runs.request import Callback, Request

Folder = str | os.PathLike[str]

PATIENCE_SECONDS = 30.0  # for the job before a requeued one, which may still be saving


def train(
    config: ConfigSource | None = None,
    out: Folder | None = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    resume: Folder | None = None,
    auto_resume: bool = False,
    callback: Callback | None = None,
    trust_code: bool = False,
    progress: bool = True,
) -> Path:
    """Train an agent by self-play PPO, and return the run's folder.

    Ctrl-C, SIGTERM, SIGHUP and SIGUSR1 save the run and then raise `KeyboardInterrupt`.

    Args:
        config: A shipped name such as "quick", a YAML file, a mapping or a `Config`.
        out: The run's folder. By default, a new one under `runs`.
        overrides: Settings that win over the config's, such as `{"ppo.gamma": 0.99}`.
        resume: The folder of a run to continue, in place of `config` and `out`.
        auto_resume: Start the run in `out`, or continue it if it is there.
        callback: Called with a dict of each update's metrics. If it raises, the run saves, stops and raises that.
        trust_code: Whether a checkpoint or a resumed run may import the user code that it names.
        progress: Whether to show progress on stderr.
    """

    def request(stack: contextlib.ExitStack) -> Request:
        if callback is not None and not callable(callback):
            raise SchottenError(f"'callback' must be a function of one row of metrics, not {shown(callback)}.")
        if auto_resume and (out is None or config is None or resume is not None):
            raise SchottenError("--auto-resume needs a config and --out DIR, and takes the place of --resume.")
        if resume is not None:
            if config is not None or out is not None:
                raise SchottenError(
                    "--resume takes no config and no --out: the run has its own. Change settings with --set."
                )
            return _resumed(stack, Path(os.path.expanduser(resume)), overrides, options)
        if config is None:
            raise SchottenError("Name a config, such as 'quick', or continue a run with --resume DIR.")
        wanted = load_config(config, overrides)
        if auto_resume and out is not None:
            folder = stack.enter_context(HeldFolder(Path(os.path.expanduser(out)), patience=PATIENCE_SECONDS))
            return _started_or_resumed(Request(wanted, folder, **options))
        name = Path(config).stem if isinstance(config, str | os.PathLike) else "run"
        return Request(wanted, new_folder(stack, out, name), **options)

    options: dict[str, Any] = {"trust_code": trust_code, "progress": progress, "callback": callback}
    return launch(request)


def launch(make_request: Callable[[contextlib.ExitStack], Request]) -> Path:
    """Run what `make_request` asks for. Only rank 0 calls it, so the other machines need none of its files."""
    with contextlib.ExitStack() as stack:
        if under_torchrun():
            follow_torchrun()
            from training.distributed.process_group import torchrun_context

            context = stack.enter_context(torchrun_context())
            request = context.together(lambda: make_request(stack) if context.is_main else None)
        else:
            request = make_request(stack)
            context = stack.enter_context(local_workers(request.config.workers, "training.runs.loop:run"))
        from training.runs.loop import run

        return run(context, request)


def new_folder(stack: contextlib.ExitStack, out: Folder | None, name: str) -> HeldFolder:
    """Take `out`, or a new folder called after `name`, for as long as the stack lasts."""
    path = Path("runs", name) if out is None else Path(os.path.expanduser(out))
    folder = stack.enter_context(HeldFolder(path, new=out is None))
    refuse_used(folder.path)
    return folder


def _resumed(
    stack: contextlib.ExitStack, path: Path, overrides: Mapping[str, Any] | None, options: dict[str, Any]
) -> Request:
    if not run_files(path):
        raise SchottenError(f"There is no run to resume at {path}: it has no {CONFIG}. Name the run's folder.")
    folder = stack.enter_context(HeldFolder(path))
    from training.checkpoint import require_trust
    from training.runs.recovery import find_save
    from training.runs.stored_config import stored_config

    config = stored_config(path, save := find_save(path), overrides)
    require_trust(path / CONFIG, config.users_code(), options["trust_code"])
    return Request(config, folder, resuming=True, save=save, **options)


def _started_or_resumed(request: Request) -> Request:
    """The config is the caller's own, so the code that it names needs no trust."""
    if not run_files(path := request.folder.path):
        return request
    from training.runs.recovery import find_save
    from training.runs.stored_config import stored_config

    stored = stored_config(path, save := find_save(path), None)
    if under_torchrun():  # which decides the number of processes
        request = request._replace(config=request.config.model_copy(update={"workers": stored.workers}))
    return request._replace(resuming=True, save=save, must_match=stored)
