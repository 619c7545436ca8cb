"""What `latest.safetensors` keeps beside the weights, and how a run carries on from it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pydantic

import schotten_env
from schotten_env.atomic import saving
from schotten_env.errors import SchottenError, warn
from schotten_env.files import read_text
from schotten_env.notices import notify
from training.checkpoint import (
    BEST,
    LATEST,
    SUFFIX,
    Tensors,
    checkpoint_info,
    load_weights,
    prefixed,
    run_checkpoints,
    unprefixed,
)
from training.config.loading import MAX_BYTES, changed_settings, config_text, describe_changes, load_config
from training.config.schema import Config, NetworkConfig
from training.ppo.learner import Learner
from training.runs.folder import CONFIG, METRICS, set_aside
from training.runs.metrics import read_history
from training.runs.recovery import RunDescription, RunProgress, Save, damage_in

# Settings that can change without making the saved games useless.
_ADJUSTABLE = {"total_steps", "max_seconds", "init_from", "evaluation", "checkpoints"}
# Earlier versions whose saved games this one can play on.
_PLAYS_ALIKE = ("0.1.0", "0.2.0")


def describe_run(config: Config, run_progress: RunProgress, fingerprints: dict[str, str]) -> dict[str, Any]:
    settings = config.model_dump(mode="json", exclude=_ADJUSTABLE)
    run = RunDescription(standing=run_progress, settings=settings, measure=_measure(config), fingerprints=fingerprints)
    return run.model_dump()


def learner_tensors(learner: Learner, local_states: Sequence[Tensors]) -> Tensors:
    """What the learner needs besides its weights, given every rank's local state."""
    tensors = prefixed("shared", learner.shared_state())
    for rank, state in enumerate(local_states):
        tensors |= prefixed(f"local.{rank}", state)
    return tensors


def stored_config(folder: Path, save: Save | None, overrides: Mapping[str, Any] | None) -> Config:
    """The run's config.yaml with the overrides. An edited file counts, and one that has lost a part is refused."""
    path, own = folder / CONFIG, save.info.config if save else None
    if not path.exists():
        if own is None:
            raise SchottenError(f"{folder} has no {CONFIG}, so it cannot be resumed. Start a run in another folder.")
        return load_config(own, overrides)
    way_on = f" Or delete {CONFIG}, to go on with the settings in {LATEST}." if own else ""
    try:
        config = load_config(path, overrides)
    except SchottenError as error:
        raise SchottenError(f"{error}{way_on * str(error).startswith(str(path))}") from None
    text, trained = read_text(path, MAX_BYTES), _trained_with(save, config) if save else config
    if edits := changed_settings(load_config(trained, overrides), config):
        if config_text(trained).startswith(text) or not all(_is_given(config, key) for key in edits):
            raise SchottenError(
                f"{path} is cut short or damaged: it would change {describe_changes(edits):.300}. "
                f"Write each value out in it.{way_on}"
            )
        warn(f"{path} has been edited since the last save. It changes {describe_changes(edits):.300}.")
    if own is None and not (_is_given(config, "checkpoints.keep") and text.endswith("\n")):
        # No save knows the last settings of the file, so only its end can show a cut.
        doubt = f"{path} may be cut short: it does not end with a whole line for 'checkpoints.keep'."
        if len(run_checkpoints(folder)) > config.checkpoints.keep:
            raise SchottenError(f"{doubt} Going on would delete checkpoints. Complete that line.")
        warn(doubt)
    return config


def refuse_lost_history(folder: Path, first_update: int) -> None:
    """A run without a save may start again only if it never got beyond its first update."""
    steps = [row["step"] for row in read_history(folder).rows]
    steps += [checkpoint_info(path).steps for path in folder.glob(f"*{SUFFIX}")]
    if max(steps, default=0) > first_update:
        raise SchottenError(
            f"{folder} has lost its {LATEST}, and starting again would replace its history. "
            "Start a new run in another folder, with any checkpoint that is left as init_from."
        )


def refuse_other_network(save: Save, config: Config) -> None:
    then, now = (Config(network=NetworkConfig(**network.in_use())) for network in (save.info.network, config.network))
    if changed_settings(then, now) or save.info.rules.tactics != config.rules.tactics:
        raise SchottenError(
            f"The 'network' and 'rules.tactics' of {save.path} cannot change on resuming. "
            "Start a new run to change them."
        )


def progress_so_far(save: Save, config: Config, fingerprints: dict[str, str]) -> RunProgress:
    """Scores from before a change of the rules or the opponent cannot be compared, and are dropped."""
    if save.run.measure == _measure(config) and config.evaluation.opponent not in changed_inputs(save, fingerprints):
        return save.run.standing.model_copy(update={} if save.path.with_name(BEST).exists() else {"best_score": None})
    return save.run.standing.model_copy(update={"score": None, "best_score": None})


def keep_former_best(folder: Path, save: Save, progress: RunProgress) -> None:
    """The next evaluation replaces a `best` whose score has been dropped."""
    if save.run.standing.best_score != progress.best_score and (folder / BEST).exists():
        notify(f"The search for the best weights starts afresh. Those so far are kept as {set_aside(folder / BEST)}.")


def changed_inputs(save: Save, fingerprints: dict[str, str]) -> list[str]:
    return [name for name, now in fingerprints.items() if save.run.fingerprints.get(name, now) != now]


def why_dealt_afresh(save: Save, config: Config) -> str | None:
    """Why the games in progress cannot go on, if they cannot."""
    if save.info.package_version not in (*_PLAYS_ALIKE, schotten_env.__version__):
        return f"they were saved by version {save.info.package_version}"
    if changed := [key for key in changed_keys(save, config) if key.partition(".")[0] not in _ADJUSTABLE]:
        return f"{', '.join(changed)} changed"
    if not any(name.startswith("local.") for name in save.tensors):
        return "games inside wrappers cannot be saved"
    return f"those in {save.path} are damaged" if save.games_damaged else None


def changed_keys(save: Save, config: Config) -> list[str]:
    return list(changed_settings(_trained_with(save, config), config))


def restore(learner: Learner, rank: int, save: Save, config: Config) -> None:
    load_weights(learner.policy, unprefixed("policy", save.tensors), save.path)
    local = None if why_dealt_afresh(save, config) else unprefixed(f"local.{rank}", save.tensors)
    try:
        learner.restore(unprefixed("shared", save.tensors), local)
    except (LookupError, RuntimeError, TypeError, ValueError) as error:
        raise SchottenError(
            f"The training state in {save.path} does not fit this run ({error!r:.120}). "
            "Start a new run with it as init_from."
        ) from None


def mend(folder: Path, save: Save) -> None:
    """Name what is damaged, and put `previous` in the place of a `latest` that will not do."""
    if (folder / BEST).exists() and (damage := damage_in(folder / BEST)):
        warn(f"{damage} The run does not need it.")
    if save.games_damaged:
        warn(f"The games in {save.path} are damaged, so new ones are dealt.")
    if save.latest_fault:
        kept = [set_aside(folder / name) for name in (LATEST, METRICS) if (folder / name).exists()]
        with saving(folder / LATEST) as file:
            file.write(save.path.read_bytes())
        warn(
            f"{save.latest_fault} The run goes on from {save.path.name}, at step {save.info.steps:,}."
            + f" What was there is kept as {' and '.join(kept)}." * bool(kept)
        )


def _trained_with(save: Save, config: Config) -> Config:
    """Version 0.1.0 saved only some settings. `config` stands in for the others."""
    standing_in = config.model_dump()
    if isinstance(save.run.measure, dict):
        standing_in["evaluation"] |= save.run.measure.get("evaluation", {})
    try:
        return Config.model_validate(save.info.config or standing_in | save.run.settings)
    except pydantic.ValidationError:
        raise SchottenError(f"{save.path} holds settings that this release does not know. Upgrade it.") from None


def _is_given(config: Config, key: str) -> bool:
    section, _, name = key.rpartition(".")
    return name in (getattr(config, section) if section else config).model_fields_set


def _measure(config: Config) -> dict[str, Any]:
    return config.model_dump(mode="json", include={"rules": True, "evaluation": {"opponent"}})
