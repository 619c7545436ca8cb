"""The settings of a run that is resumed: its `config.yaml`, checked against its save."""

import operator
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic

from schotten_env.errors import SchottenError, warn
from schotten_env.files import read_text
from training.checkpoint import LATEST
from training.config import loading
from training.config.schema import Config
from training.runs.folder import CONFIG
from training.runs.recovery import Save


def stored_config(folder: Path, save: Save | None, overrides: Mapping[str, Any] | None) -> Config:
    """The run's config.yaml with the overrides. An edited file counts, and one that has lost a part is refused."""
    path, own = folder / CONFIG, save.info.config if save else None
    if not path.exists():
        if own is None:
            raise SchottenError(f"{folder} has no {CONFIG}, so it cannot be resumed. Start a run in another folder.")
        return loading.load_stored_config(own, overrides)
    way_on = f" Or move {CONFIG} away, to go on with the settings in {LATEST}." if own else ""
    try:
        config = loading.load_stored_config(path, overrides)
    except SchottenError as error:
        raise SchottenError(f"{error}{way_on * str(error).startswith(str(path))}") from None
    text, trained = read_text(path, loading.MAX_BYTES), trained_with(save, config) if save else config
    if edits := loading.changed_settings(loading.load_config(trained, overrides), config):
        if loading.config_text(trained).startswith(text) or not all(_is_given(config, key) for key in edits):
            raise SchottenError(
                f"{path} is cut short or damaged: it would change {loading.describe_changes(edits):.300}. "
                f"Write each value out in it.{way_on}"
            )
        warn(f"{path} has been edited since the last save. It changes {loading.describe_changes(edits):.300}.")
    return config


def trained_with(save: Save, config: Config) -> Config:
    """The config that the save was trained with. Version 0.1.0 saved only part, so `config` supplies the rest."""
    standing_in = config.model_dump()
    if isinstance(save.run.measure, dict):
        standing_in["evaluation"] |= save.run.measure.get("evaluation", {})
    try:
        return Config.model_validate(save.info.config or standing_in | save.run.settings)
    except pydantic.ValidationError:
        raise SchottenError(f"{save.path} holds settings that this release does not know. Upgrade it.") from None


def _is_given(config: Config, key: str) -> bool:
    section, _, name = key.rpartition(".")
    return name in (operator.attrgetter(section)(config) if section else config).model_fields_set
