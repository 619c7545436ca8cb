"""From a shipped name, a file or a mapping, and overrides, to a checked `Config`."""

import json
import operator
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from schotten_env.errors import SchottenError, did_you_mean, nearest, shown, suggestion, warn
from schotten_env.files import read_text
from training.config.documents import Document, Keys, dotted, parse_scalar, parse_yaml, write_yaml
from training.config.schema import Config, VariantConfig
from training.config.shipped import shipped_files
from training.user_code import name_of

MAX_BYTES = 256 * 1024

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | Config

_REPLACED_WHOLE = (("start",), ("ppo", "loss"), ("opponents", "agents"))  # their keys are no settings
_PLAIN_WORDS = {
    "tuple_type": "should be a list, such as [a, b]",
    "model_type": "should be a section of keys",
    "dict_type": "should be a section of keys",
    "int_parsing": "should be a whole number, such as 1000000, 1_000_000 or 1e6",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number, such as 0.0003 or 3e-4",
    "bool_parsing": "should be true or false",
    "string_type": "should be text (quotes make it so)",
    "string_pattern_mismatch": "should look like module:Name",
}


def load_config(source: ConfigSource, overrides: Mapping[str, Any] | None = None) -> Config:
    """Read and check a training config.

    Args:
        source: A shipped name such as "quick", a YAML file, a mapping or a `Config`.
        overrides: Settings that win over the source's, as dotted keys such as "ppo.gamma" or as nested sections.
    """
    return _load(source, overrides, is_stored=False)


def load_stored_config(source: ConfigSource, overrides: Mapping[str, Any] | None = None) -> Config:
    """`load_config` for a run's own config. That lists every setting, so those without effect get no warning."""
    return _load(source, overrides, is_stored=True)


def _load(source: ConfigSource, overrides: Mapping[str, Any] | None, is_stored: bool) -> Config:
    where, document = _read(source)
    values = _plain(document.value)
    changed = [_override(values, keys, value) for keys, value in _leaves(_plain(overrides or {}))]

    def place(keys: Keys) -> str:
        if keys and any(keys[: len(other)] == other[: len(keys)] for other in changed):
            return "Override"
        line = next((document.lines[keys[:n]] for n in range(len(keys), 0, -1) if keys[:n] in document.lines), None)
        return f"{where}, line {line}" if line else where

    if type(values.get("version")) is int and values["version"] > Config().version:
        raise SchottenError(f"{place(('version',))}: this config is of a newer format. Upgrade the package.")
    _check_keys(Config, values, (), place)
    try:
        config = Config.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise SchottenError(f"{place(first['loc'])}: {_cause(first).removesuffix('.')}.") from None
    for key, switch, cause in () if isinstance(source, Config) else config.without_effect():
        own, of_switch = (place(tuple(each.split("."))) for each in (key, switch))
        if own == "Override" or not (is_stored or of_switch == "Override"):  # one may switch off a part of a file
            warn(f"{own}: '{key}' has no effect {cause}.")
    return config


def parse_settings(settings: Iterable[str]) -> dict[str, Any]:
    """The overrides that `--set key=value` options give. A value is YAML, but a `#` or `:` in a path is just text."""
    overrides = {}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not key or not equals:
            raise SchottenError(f"--set {shown(setting)} should look like key=value, such as --set seed=3.")
        structured, where = text.startswith(("[", "{", "'", '"')), f"--set {shown(key)}"
        overrides[key] = parse_yaml(text, where).value if structured else parse_scalar(text, where)
    return overrides


def config_text(config: Config) -> str:
    """Every setting, as YAML that loads as the same config."""
    return write_yaml(config.model_dump(mode="json"))


def settings_of(model: type[BaseModel] = Config, prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every dotted key that takes a value, with its field."""
    for name, field in model.model_fields.items():
        if section := _section(field):
            yield from settings_of(section, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def changed_settings(old: Config, new: Config) -> dict[str, tuple[Any, Any]]:
    """Both values of each dotted key in which two configs differ."""
    pairs = {key: (*map(operator.attrgetter(key), (old, new)),) for key, _ in settings_of()}
    # An option may be NaN, which equals nothing.
    return {key: (one, other) for key, (one, other) in pairs.items() if one != other and repr(one) != repr(other)}


def describe_changes(changes: Mapping[str, tuple[Any, Any]]) -> str:
    return ", ".join(f"{key} from {shown(old)} to {shown(new)}" for key, (old, new) in changes.items())


def _read(source: ConfigSource) -> tuple[str, Document]:
    if isinstance(source, Config):
        source = source.model_dump()
    if isinstance(source, Mapping):
        return "Config", Document(source, {})
    if not isinstance(source, str | os.PathLike):
        raise SchottenError(f"A config is a shipped name, a path or a mapping, not {shown(source)}.")
    path = _find(source)
    document = parse_yaml(read_text(path, MAX_BYTES), str(path))
    if not isinstance(document.value, dict):
        raise SchottenError(f"{path}, line 1: a config is made of 'key: value' lines, such as 'total_steps: 1e6'.")
    for key in {str(keys[0]) for keys in document.aliased}:
        if _only_holds_an_anchor(key):
            document.value.pop(key, None)
    return str(path), document


def _only_holds_an_anchor(key: str) -> bool:
    """True of `defaults` and `x-rules`, and not of a real key or a misspelt one."""
    if key in Config.model_fields or key in dict(settings_of()):
        return False
    named_after_one = any(word in Config.model_fields for word in re.split(r"[._-]", key))
    return named_after_one or not nearest(key, Config.model_fields, cutoff=0.8)


def _find(source: str | os.PathLike[str]) -> Path:
    shipped = shipped_files("configs", ".yaml")
    if isinstance(source, str) and source in shipped:
        return shipped[source]
    path = Path(os.path.expanduser(source))
    if os.path.isdir(path):
        raise SchottenError(f"{path} is a folder, not a config. Name a YAML file, or continue a run with --resume.")
    if not os.path.exists(path):
        advice = did_you_mean(source, shipped, f"The shipped ones are {', '.join(shipped)}.")
        raise SchottenError(f"No config file or shipped config is called '{path}'. {advice}")
    return path


def _plain(value: Any) -> Any:
    """A copy made of JSON's types, which is what run folders and checkpoints can keep."""
    if isinstance(value, Mapping):
        return {str(_plain(key) if callable(key) else key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if callable(value):
        return name_of(value)
    if hasattr(value, "legal_moves"):  # a `Game`, as a start
        return value.to_dict()
    if hasattr(value, "tolist"):  # NumPy's numbers
        return value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    raise SchottenError(f"A config holds numbers, text, lists and sections, not {shown(value)}.")


def _leaves(overrides: dict[str, Any], prefix: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key, value in overrides.items():
        keys = (*prefix, *key.split("."))
        if isinstance(value, dict) and value and keys not in _REPLACED_WHOLE:
            yield from _leaves(value, keys)
        else:
            yield keys, value


def _override(values: dict[Any, Any], keys: Keys, value: Any) -> Keys:
    for key in keys[:-1]:
        if not isinstance(values.get(key), dict):
            values[key] = {}
        values = values[key]
    values[keys[-1]] = value
    return keys


def _section(field: FieldInfo) -> type[BaseModel] | None:
    return type(field.default) if isinstance(field.default, BaseModel) else None


def _check_keys(model: type[BaseModel], values: dict[str, Any], prefix: Keys, place: Callable[[Keys], str]) -> None:
    """Refuse unknown keys, and booleans that would pass for 0 or 1. A section or list with nothing in it is empty."""
    for name, value in values.items():
        keys = (*prefix, name)
        field = model.model_fields.get(name)
        if field is None:
            raise SchottenError(f"{place(keys)}: unknown key {shown(dotted(keys))}. {_advice(model, keys)}")
        if isinstance(value, bool) and field.annotation not in (bool, bool | None):
            raise SchottenError(f"{place(keys)}: '{dotted(keys)}' is not a switch, so it cannot be true or false.")
        section = _section(field)
        if value is None and isinstance(field.default, BaseModel | dict | tuple):
            values[name] = [] if isinstance(field.default, tuple) else {}
        elif section and isinstance(value, dict):
            _check_keys(section, value, keys, place)
        elif keys == ("mix",) and isinstance(value, list):
            for index, variant in enumerate(value):
                _check_keys(VariantConfig, variant if isinstance(variant, dict) else {}, (*keys, index), place)


def _advice(model: type[BaseModel], keys: Keys) -> str:
    name = str(keys[-1])[:80]
    known = [key for key, _ in settings_of()]
    if name in known and "." in name:
        return "In a file, write the section on one line and the key indented below it."
    elsewhere = [key for key in known if key.rpartition(".")[2] == name]
    beside = [dotted((*keys[:-1], near)) for near in nearest(name, model.model_fields)]
    return suggestion(
        elsewhere or beside or nearest(name, known), f"The keys here are {', '.join(model.model_fields)}."
    )


def _cause(error: Mapping[str, Any]) -> str:
    key = dotted(error["loc"])
    if error["type"] == "value_error" and not str(error["ctx"]["error"]).startswith("should"):
        return f"in '{key}', {error['ctx']['error']}" if key else str(error["ctx"]["error"])
    wanted = _PLAIN_WORDS.get(error["type"], "should" + error["msg"].partition("should")[2])
    given = "empty" if error["input"] is None else f"{json.dumps(error['input'], ensure_ascii=False):.60}"
    return f"'{key}' {wanted if 'should ' in wanted else 'is out of range'}, not {given}"
