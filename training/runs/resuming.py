"""What `latest.safetensors` keeps beside the weights, and how a run carries on from it."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from schotten_env.atomic import saving
from schotten_env.errors import SchottenError, warn
from schotten_env.notices import notify
from training.checkpoint import BEST, LATEST, SUFFIX, Tensors, checkpoint_info, load_weights, prefixed, unprefixed
from training.config.loading import changed_settings
from training.config.schema import Config, NetworkConfig
from training.local_paths import hidden
from training.ppo.learner import Learner
from training.runs.folder import METRICS, set_aside
from training.runs.metrics import read_history
from training.runs.recovery import RunDescription, RunProgress, Save
from training.runs.stored_config import trained_with

# Settings that can change without making the saved games useless.
_ADJUSTABLE = {"total_steps", "max_seconds", "init_from", "evaluation", "checkpoints"}


@dataclasses.dataclass(frozen=True)
class Resumption:
    """A save, and what the run's present settings make of it."""

    save: Save
    changed_keys: list[str]
    scores_compare: bool  # the rules, the start and the evaluation's opponent are those of the save

    @classmethod
    def of(cls, save: Save, config: Config) -> "Resumption":
        then, now = (Config(network=NetworkConfig(**each.in_use())) for each in (save.info.network, config.network))
        if changed_settings(then, now) or save.info.rules.tactics != config.rules.tactics:
            raise SchottenError(
                f"The 'network' and 'rules.tactics' of {save.path} cannot change on resuming. "
                "Start a new run to change them."
            )
        logs_nash_conv = config.start is not None and config.evaluation.nash_conv
        if logs_nash_conv and save.info.rules != config.played() and _has_logged_nash_conv(save.path.parent):
            raise SchottenError(
                f"{save.path.parent} has logged the NashConv of another game, so its 'start' and 'rules' cannot "
                "change on resuming. Start a new run with it as init_from."
            )
        changed = list(changed_settings(trained_with(save, config), config))
        return cls(save, changed, save.run.measure == _measure(config))

    def why_dealt_afresh(self) -> str | None:
        """Why the games in progress cannot go on, if they cannot."""
        if changed := [key for key in self.changed_keys if key.partition(".")[0] not in _ADJUSTABLE]:
            return f"{', '.join(changed)} changed"
        return None if unprefixed("local", self.save.tensors) else "games inside wrappers cannot be saved"

    def changed_inputs(self, fingerprints: dict[str, str]) -> list[str]:
        then = hidden(self.save.run.fingerprints)  # a path that only the user's loss names stays hidden in a save
        return [name for name, now in fingerprints.items() if then.get(hidden(name), now) != now]

    def progress(self, opponent_changed: bool, by_nash_conv: bool) -> RunProgress:
        """Scores from before a change of the rules or the opponent cannot be compared, and are dropped."""
        progress, has_best = self.save.run.standing.model_copy(), self.save.path.with_name(BEST).exists()
        if progress.score is not None and (opponent_changed or not self.scores_compare):
            progress.score, progress.best_score, progress.measure_changed = None, None, True
        if by_nash_conv or not has_best:
            progress.best_score = None
        if not (by_nash_conv and has_best):
            progress.best_nash_conv = None
        return progress

    def restore(self, learner: Learner, rank: int) -> None:
        path, tensors = self.save.path, self.save.tensors
        load_weights(learner.policy, unprefixed("policy", tensors), path)
        local = None if self.why_dealt_afresh() else unprefixed(f"local.{rank}", tensors)
        try:
            learner.restore(unprefixed("shared", tensors), local)
        except (LookupError, RuntimeError, TypeError, ValueError) as error:
            raise SchottenError(
                f"The training state in {path} does not fit this run ({error!r:.120}). "
                "Start a new run with it as init_from."
            ) from None

    def repair(self) -> bytes:
        """Put `previous` in the place of a damaged `latest`. Returns the save's bytes."""
        save, folder, data = self.save, self.save.path.parent, self.save.path.read_bytes()
        if save.latest_fault:
            kept = [set_aside(folder / name) for name in (LATEST, METRICS) if (folder / name).exists()]
            with saving(folder / LATEST) as file:
                file.write(data)
            warn(
                f"{save.latest_fault} The run goes on from {save.path.name}, at step {save.info.steps:,}."
                + f" What was there is kept as {' and '.join(kept)}." * bool(kept)
            )
        return data

    def keep_former_best(self, progress: RunProgress) -> None:
        """The next evaluation replaces a `best` whose score has been dropped."""
        best, then = self.save.path.with_name(BEST), self.save.run.standing
        if (then.best_score, then.best_nash_conv) != (progress.best_score, progress.best_nash_conv) and best.exists():
            notify(f"The search for the best weights starts afresh. Those so far are kept as {set_aside(best)}.")


def _has_logged_nash_conv(folder: Path) -> bool:
    return any("nash_conv" in row for row in read_history(folder).rows)


def describe_run(config: Config, progress: RunProgress, fingerprints: dict[str, str]) -> RunDescription:
    settings = config.model_dump(mode="json", exclude=_ADJUSTABLE)
    return RunDescription(standing=progress, settings=settings, measure=_measure(config), fingerprints=fingerprints)


def _measure(config: Config) -> dict[str, Any]:
    """The settings that the scores depend on."""
    keys: Any = {"start": True, "rules": True, "evaluation": {"opponent"}}
    return config.model_dump(mode="json", include=keys, exclude_none=True)


def learner_tensors(learner: Learner, local_states: Sequence[Tensors]) -> Tensors:
    """What the learner needs besides its weights, given every rank's local state."""
    tensors = prefixed("shared", learner.shared_state())
    for rank, state in enumerate(local_states):
        tensors |= prefixed(f"local.{rank}", state)
    return tensors


def refuse_lost_history(folder: Path, first_update: int) -> None:
    """A run without a save may start again only if it never got beyond its first update."""
    steps = [row["step"] for row in read_history(folder).rows]
    steps += [checkpoint_info(path).steps for path in folder.glob(f"*{SUFFIX}")]
    if max(steps, default=0) > first_update:
        raise SchottenError(
            f"{folder} has lost its {LATEST}, and starting again would replace its history. "
            "Start a new run in another folder, with any checkpoint that is left as init_from."
        )
