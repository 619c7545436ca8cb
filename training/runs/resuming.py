"""What `latest.safetensors` keeps beside the weights, and how a run carries on from it."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pydantic

import schotten_env
from schotten_env.errors import SchottenError
from training.checkpoint import Tensors, load_weights, prefixed, read_checkpoint, unprefixed
from training.config.schema import Config
from training.ppo.learner import Learner

# Settings that can change without making the saved games useless.
_ADJUSTABLE = {"total_steps", "max_seconds", "init_from", "evaluation", "checkpoints"}


class RunProgress(pydantic.BaseModel):
    """How far a run has come, apart from what the learner knows."""

    elapsed_seconds: pydantic.FiniteFloat = 0.0
    score: pydantic.FiniteFloat | None = None
    best_score: pydantic.FiniteFloat | None = None


@dataclasses.dataclass(frozen=True)
class Saved:
    path: Path
    tensors: Tensors
    run_progress: RunProgress
    settings: Any
    package_version: str

    def continues_exactly(self, config: Config) -> bool:
        """Whether the games in progress can go on. Otherwise they are dealt afresh."""
        same = self.package_version == schotten_env.__version__ and _with_defaults(self.settings) == _settings(config)
        return same and any(name.startswith("local.") for name in self.tensors)


def run_description(config: Config, run_progress: RunProgress) -> dict[str, Any]:
    """`standing` is the file's key for the `RunProgress`."""
    return {"standing": run_progress.model_dump(), "settings": _settings(config), "measure": _measure(config)}


def read_saved(path: Path, config: Config) -> Saved:
    info, tensors = read_checkpoint(path)
    try:
        run_progress, settings = RunProgress.model_validate((info.run or {})["standing"]), (info.run or {})["settings"]
    except (KeyError, pydantic.ValidationError):
        raise SchottenError(
            f"{path} holds weights but no run to resume. Start a new run with it as init_from."
        ) from None
    if info.network.in_use() != config.network.in_use() or info.rules.tactics != config.rules.tactics:
        raise SchottenError(
            f"The 'network' and 'rules.tactics' of {path} cannot change on resuming. Start a new run to change them."
        )
    if (info.run or {}).get("measure") != _measure(config):
        run_progress = RunProgress(elapsed_seconds=run_progress.elapsed_seconds)
    return Saved(path, tensors, run_progress, settings, info.package_version)


def learner_tensors(learner: Learner, local_states: Sequence[Tensors]) -> Tensors:
    """What the learner needs besides its weights, given every rank's local state."""
    tensors = prefixed("shared", learner.shared_state())
    for rank, state in enumerate(local_states):
        tensors |= prefixed(f"local.{rank}", state)
    return tensors


def restore(learner: Learner, rank: int, saved: Saved, config: Config) -> None:
    load_weights(learner.policy, unprefixed("policy", saved.tensors), saved.path)
    local = unprefixed(f"local.{rank}", saved.tensors) if saved.continues_exactly(config) else None
    try:
        learner.restore(unprefixed("shared", saved.tensors), local)
    except (LookupError, RuntimeError, TypeError, ValueError) as error:
        raise SchottenError(
            f"The training state in {saved.path} does not fit this run ({error!r:.120}). "
            "Start a new run with it as init_from."
        ) from None


def _measure(config: Config) -> dict[str, Any]:
    """What a score depends on besides the agent. Scores from before a change cannot be compared."""
    return config.model_dump(mode="json", include={"rules": True, "evaluation": {"opponent"}})


def _settings(config: Config) -> dict[str, Any]:
    return config.model_dump(mode="json", exclude=_ADJUSTABLE)


def _with_defaults(settings: Any) -> dict[str, Any] | None:
    """Saved settings as this release would write them. An earlier one knew fewer keys."""
    try:
        return _settings(Config.model_validate(settings))
    except pydantic.ValidationError:
        return None
