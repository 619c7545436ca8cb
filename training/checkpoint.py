"""Checkpoints: safetensors files that describe themselves and run no code.

The weights are the tensors named `policy.*`. The description is one JSON object under the metadata key `schotten`.
A run's `latest` also holds what resuming needs, as further tensors and as the description's `run`.
Its `checksum` covers the rest of the description and every tensor.
It holds no absolute path: see local_paths.py.
"""

import dataclasses
import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import pydantic
import safetensors
import safetensors.torch
import torch

import schotten_env
from schotten_env.atomic import saving
from schotten_env.errors import SchottenError, shown, warn, whole_number
from schotten_env.files import parse_json
from schotten_env.rules import Rules
from training.config.schema import Config, NetworkConfig
from training.config.shipped import shipped_files
from training.local_paths import hidden, revealed
from training.networks import sample_answers, seeded_policy
from training.networks.policy import Policy
from training.torch_state import torch_defaults

FORMAT_VERSION = 1
SUFFIX = ".safetensors"
LATEST = f"latest{SUFFIX}"
PREVIOUS = f"previous{SUFFIX}"
BEST = f"best{SUFFIX}"

Tensors = dict[str, torch.Tensor]

_KEY = "schotten"
_CHAMPION = re.compile(r"champion(-base)?(?:-v([0-9]{1,4}))?")
_NUMBERED = re.compile(r"step-([0-9]+)\.safetensors")


@dataclasses.dataclass(frozen=True)
class CheckpointInfo:
    """The description that a checkpoint holds beside its weights.

    Attributes:
        steps: The decisions that it was trained on.
        rules: The rules that it was trained for.
        network: The `network` section of its config.
        feature_version: The version of the features that it reads.
        package_version: The release that wrote it.
        run: The state of its run, if the run can be resumed from it.
        config: Its run's settings, for `load_config`. None if no run wrote it.
        plays_for_points: Whether it was trained on series, so that its value is for the whole series.
    """

    steps: int
    rules: Rules
    network: NetworkConfig
    feature_version: int
    package_version: str
    run: dict[str, Any] | None = None
    config: dict[str, Any] | None = None
    plays_for_points: bool = False


class _Description(pydantic.BaseModel, strict=True):
    """The JSON under the metadata key."""

    format_version: pydantic.NonNegativeInt
    package_version: str
    architecture: str = "pair"  # version 0.1.0 wrote none
    feature_version: pydantic.NonNegativeInt
    rules: dict[str, Any]
    network: dict[str, Any]  # the architecture's other settings
    steps: pydantic.NonNegativeInt
    run: dict[str, Any] | None = None
    config: dict[str, Any] | None = None
    plays_for_points: bool = False  # it was trained on series. Where this is missing, `rules` tell


class Checkpoint(NamedTuple):
    info: CheckpointInfo
    tensors: Tensors
    intact: bool | None  # whether its checksum fits; None if it has none


class Snapshot(NamedTuple):
    """A checkpoint that has not been written yet. It shares no memory with the network."""

    description: _Description
    tensors: Tensors

    def to_bytes(self) -> bytes:
        fields = hidden(json.loads(json.dumps(vars(self.description))))  # as a reader will have them
        metadata = {_KEY: json.dumps(fields | {"checksum": _checksum(fields, self.tensors)})}
        return safetensors.torch.save(self.tensors, metadata)


def find_checkpoint(text: str | os.PathLike[str], rules: Rules) -> Path:
    """The file that a shipped name, a path or a run's folder stands for. Names are tried first."""
    shipped = shipped_files("checkpoints", SUFFIX)
    if isinstance(text, str) and (named := _CHAMPION.fullmatch(text)):
        return _champion(shipped, named[2], rules.tactics and not named[1])
    if isinstance(text, str) and text in shipped:
        return shipped[text]
    path = Path(os.path.expanduser(text))
    if os.path.isdir(path):
        if not os.path.isfile(path / LATEST):
            raise SchottenError(f"The folder {path} holds no {LATEST}. Name a run's folder, or a checkpoint file.")
        return path / LATEST
    if not os.path.isfile(path):
        raise SchottenError(f"There is no checkpoint at {path}. Name a {SUFFIX} file, a run's folder or 'champion'.")
    return path


def is_shipped(path: Path) -> bool:
    return path in shipped_files("checkpoints", SUFFIX).values()


def pinned_name(path: Path, rules: Rules) -> str:
    """A text for which `find_checkpoint` gives this file under these rules, later and from any folder."""
    if not is_shipped(path):
        return os.path.abspath(path)
    return path.stem.replace("champion-v", "champion-base-v") if rules.tactics else path.stem


def file_fingerprint(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]


def numbered_name(steps: int) -> str:
    return f"step-{steps:012d}{SUFFIX}"


def run_checkpoints(run_dir: str | os.PathLike[str]) -> list[Path]:
    """A run's numbered checkpoints, earliest first."""
    paths = Path(os.path.expanduser(run_dir)).glob("step-*")
    found = {int(named[1]): path for path in paths if (named := _NUMBERED.fullmatch(path.name))}
    return [found[steps] for steps in sorted(found)]


def save_policy(path: str | os.PathLike[str], policy: Policy, *, steps: int | None = None, **rules: Any) -> None:
    """Write a network's present weights as a checkpoint. Rule options default to those that it was trained for.

    Args:
        path: The .safetensors file to write.
        policy: What `load_policy` gave, or an agent's `policy`.
        steps: The training steps to record. By default, those of the checkpoint that it came from.
    """
    if not isinstance(policy, Policy):
        raise SchottenError(f"save_policy takes what load_policy gives, or an agent's .policy, not {shown(policy)}.")
    played = Rules.of(policy.trained_rules.to_dict() | {"tactics": policy.tactics} | rules)
    steps = whole_number("steps", policy.trained_steps if steps is None else steps, 0)
    snapshot = take_snapshot(policy, played, steps)
    require_complete(snapshot, policy, path)
    if Path(path).name in (LATEST, PREVIOUS) and Path(path).expanduser().exists():
        raise SchottenError(f"{path} is what a run resumes from. Choose another name, and start from it by init_from.")
    if repr(revealed(hidden(options := policy.config.options), Path(os.path.expanduser(path)).parent)) != repr(options):
        raise SchottenError(
            f"{path} could not be loaded, since a checkpoint leaves out the absolute paths in its network's options. "
            "Save it in its run's folder, or copy that run's config.yaml beside it."
        )
    with saving(path) as file:
        file.write(snapshot.to_bytes())


def require_complete(snapshot: Snapshot, policy: Policy, path: str | os.PathLike[str]) -> None:
    """Refuse a snapshot that, once loaded, would not play as the policy does."""
    twin = seeded_policy(policy.config, snapshot.description.rules["tactics"], 0)
    load_weights(twin, unprefixed("policy", safetensors.torch.load(snapshot.to_bytes())), path)
    twin.to(policy.device).in_bfloat16 = policy.in_bfloat16
    require_same_play(twin, policy, path)


def require_same_play(saved: Policy, given: Policy, path: str | os.PathLike[str]) -> None:
    if not torch.allclose(sample_answers(saved), sample_answers(given), 1e-3, 1e-3, equal_nan=True):
        raise SchottenError(
            f"{path} would play otherwise than this network, whose state_dict leaves something out. "
            "Build any other edit into a network.custom class, and keep what is random in a persistent buffer."
        )


def take_snapshot(
    policy: Policy,
    rules: Rules,
    steps: int,
    config: Config | None = None,
    run: Mapping[str, Any] | None = None,
    run_tensors: Mapping[str, torch.Tensor] | None = None,
) -> Snapshot:
    network = policy.config
    series = config is not None and any(variant.rounds > 1 for variant, _ in config.variants())
    description = _Description(
        format_version=FORMAT_VERSION,
        package_version=schotten_env.__version__,
        architecture=network.architecture_in_use,
        feature_version=network.feature_version,
        rules=rules.to_dict(),
        network={key: value for key, value in network.in_use().items() if key not in _Description.model_fields},
        steps=int(steps),
        run=None if run is None else dict(run),
        config=None if config is None else config.model_dump(mode="json"),
        plays_for_points=series or policy.plays_for_points,
    )
    # Copies, because safetensors refuses tensors that share memory, as tied weights do.
    copies = {name: tensor.to("cpu", copy=True) for name, tensor in prefixed("policy", policy.state_dict()).items()}
    return Snapshot(description, {name: each.contiguous() for name, each in (copies | dict(run_tensors or {})).items()})


def checkpoint_info(path: str | os.PathLike[str], **rules: Any) -> CheckpointInfo:
    """Read a checkpoint's description, without building its network or importing any code that it names.

    Args:
        path: A checkpoint file, a run's folder, or a shipped name such as "champion".
    """
    return read_checkpoint(find_checkpoint(path, Rules.of(rules)), with_paths=False).info


@torch_defaults()
def load_policy(path: str | os.PathLike[str], *, trust_code: bool = False, **rules: Any) -> Policy:
    """Load a checkpoint's network as a `torch.nn.Module`, on the CPU and in eval mode, to inspect or to edit.

    `tactics=True` chooses the tactic game's champion, and refuses a checkpoint of the base game.

    Args:
        path: A checkpoint file, a run's folder, or a shipped name such as "champion".
        trust_code: Whether the checkpoint may import the user code that it names.
    """
    info, tensors, intact = read_checkpoint(path := find_checkpoint(path, Rules.of(rules)))
    if rules.get("tactics", info.rules.tactics) != info.rules.tactics:
        game, change = ("tactic", "add") if info.rules.tactics else ("base", "leave out")
        raise SchottenError(
            f"{path} plays only the {game} game (tactics: {str(info.rules.tactics).lower()}), with any expert, rounds,"
            f" scoring and first_player. Choose another checkpoint or, for a new game, {change} --tactics (in Python,"
            " tactics=True)."
        )
    require_trust(path, Config(network=info.network).users_code(), trust_code)
    try:
        policy = seeded_policy(info.network, info.rules.tactics, 0)
    except (SchottenError, TypeError, RuntimeError) as error:
        lost = " Its run's config.yaml has the paths." * bool(re.search("<[0-9a-f]{8}>", str(error)))
        raise SchottenError(f"{path}: its network cannot be built. {error!s:.300}{lost}") from None
    load_weights(policy, unprefixed("policy", tensors), path)
    if intact is False:  # no error, since a user may well edit the weights
        warn(f"{path} does not fit its checksum: it has been edited or damaged since it was saved.")
    policy.plays_for_points, policy.trained_rules, policy.trained_steps = info.plays_for_points, info.rules, info.steps
    return policy.eval()


def require_trust(path: str | os.PathLike[str], code: list[str], trust_code: bool) -> None:
    if code and not trust_code:
        raise SchottenError(
            f"{path} names code to run: {', '.join(map(repr, code)):.200}."
            " If you trust it, add --trust-code (in Python, trust_code=True)."
        )


def load_weights(policy: torch.nn.Module, weights: Tensors, path: str | os.PathLike[str]) -> None:
    """Fill `policy`, once all of `weights` are known to fit it."""
    wanted = policy.state_dict()
    for name in sorted(wanted.keys() | weights.keys()):
        if name not in wanted or name not in weights:
            fault = "is missing" if name in wanted else "has no place in it"
        elif (weights[name].shape, weights[name].dtype) != (wanted[name].shape, wanted[name].dtype):
            fault = "has another shape or type"
        elif not (weights[name].isfinite() | torch.isclose(weights[name], wanted[name].cpu(), equal_nan=True)).all():
            fault = "holds NaN or infinity"
        else:
            continue
        raise SchottenError(f"{path} does not fit the network that it describes: the tensor {shown(name)} {fault}.")
    policy.load_state_dict(weights)


@torch_defaults()
def read_checkpoint(path: str | os.PathLike[str], with_paths: bool = True) -> Checkpoint:
    """The description and the tensors. `with_paths` puts back the paths that the file's folder knows."""
    path = Path(os.path.expanduser(path))
    if not os.path.isfile(path):
        raise SchottenError(f"There is no checkpoint file at {path}.")
    try:
        data = path.read_bytes()
        tensors = {name: tensor.clone() for name, tensor in safetensors.torch.load(data).items()}
    except OSError as error:
        raise SchottenError(f"Cannot read {path}: {error.strerror or error}.") from None
    except safetensors.SafetensorError:
        if data[8:9] not in b"{":  # which begins the header
            raise SchottenError(f"{path} is not a checkpoint: it is not a safetensors file.") from None
        raise SchottenError(f"{path} is cut short or damaged. Copy it again, or use an earlier one.") from None
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])  # safetensors has checked it
    if _KEY not in (metadata := header.get("__metadata__") or {}):
        raise SchottenError(f"{path} is a safetensors file, but not a checkpoint written by `schotten train`.")
    fields = parse_json(metadata[_KEY], f"The description in {path}")
    info = _describe(revealed(fields, path.parent) if with_paths else fields, path)
    checksum = fields.pop("checksum", None)
    return Checkpoint(info, tensors, checksum == _checksum(fields, tensors) if checksum else None)


def prefixed(prefix: str, tensors: Mapping[str, torch.Tensor]) -> Tensors:
    return {f"{prefix}.{name}": tensor for name, tensor in tensors.items()}


def unprefixed(prefix: str, tensors: Mapping[str, torch.Tensor]) -> Tensors:
    return {name[len(prefix) + 1 :]: tensor for name, tensor in tensors.items() if name.startswith(f"{prefix}.")}


def _champion(shipped: dict[str, Path], version: str | None, tactics: bool) -> Path:
    stem = "champion-tactics-v" if tactics else "champion-v"
    versions = {int(name[len(stem) :]): path for name, path in shipped.items() if name.startswith(stem)}
    wanted = int(version) if version else max(versions, default=1)
    if wanted not in versions:
        there = ", ".join(f"champion-v{number}" for number in versions) or "none"
        raise SchottenError(f"This release has no champion-v{wanted} for these rules. It has: {there}.")
    return versions[wanted]


def _checksum(fields: dict[str, Any], tensors: Tensors) -> str:
    digest = hashlib.sha256(json.dumps(fields, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


def _describe(fields: Any, path: Path) -> CheckpointInfo:
    if isinstance(fields, dict) and type(version := fields.get("format_version")) is int and version != FORMAT_VERSION:
        raise SchottenError(
            f"{path} has checkpoint format {shown(version)}, and this release reads format {FORMAT_VERSION}."
            " Upgrade the package to read newer files."
        )
    try:
        found = _Description.model_validate(fields)
    except pydantic.ValidationError as error:
        keys = error.errors()[0]["loc"]
        cause = f"'{keys[0]}' is missing or wrong" if keys else "it is not a JSON object"
        raise SchottenError(f"The description in {path} is damaged: {cause}.") from None
    try:
        ours = {} if found.network.get("custom") else found.model_dump(include={"architecture", "feature_version"})
        rules, network = Rules.of(found.rules), NetworkConfig(**found.network | ours)
    except ValueError:
        raise SchottenError(
            f"This release cannot read {path}: it does not know its rules or its network. Upgrade the package."
        ) from None
    series = found.plays_for_points or rules.rounds > 1
    return CheckpointInfo(
        found.steps, rules, network, found.feature_version, found.package_version, found.run, found.config, series
    )
