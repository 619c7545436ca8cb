"""A run's settings in their final form, and all that it reads from files. Rank 0 makes it and sends it on."""

import dataclasses
import os
import re
import sys
from pathlib import Path
from typing import Any

import torch

from schotten_env.bots.specs import AgentSource, find_agent, parse_agent
from schotten_env.errors import SchottenError
from training.checkpoint import LATEST, checkpoint_info, file_fingerprint, find_checkpoint, load_policy, pinned_name
from training.config.loading import changed_settings, describe_changes, load_config
from training.config.schema import Config
from training.networks import Policy
from training.runs.request import Request
from training.runs.resuming import Resumption, refuse_lost_history
from training.runs.stopping import how_to_resume


@dataclasses.dataclass(frozen=True)
class RunSpec:
    config: Config  # with every name and path made to mean the same later, and from any folder
    folder: Path
    opponents: list[AgentSource]
    eval_opponent: AgentSource
    start: Policy | None
    references: dict[str, Policy]  # the magnet's, if it is a checkpoint
    trust_code: bool
    resumption: Resumption | None


def make_spec(request: Request, world_size: int) -> RunSpec:
    config, folder, save, rules = request.config, request.folder.path, request.save, request.config.played()
    if request.must_match is not None:
        config = _with_versions_of(request.must_match, config)
    opponents = [find_agent(text, rules, request.trust_code) for text in config.opponents.names]
    eval_opponent = find_agent(config.evaluation.opponent, rules, request.trust_code)
    resolved: dict[str, Any] = {
        "opponents.agents": config.opponents.renamed(parse_agent(source.name).pinned(rules) for source in opponents),
        "evaluation.opponent": parse_agent(eval_opponent.name).pinned(rules),
    }
    references = {}
    if (reference := config.ppo.magnet.checkpoint) is not None:
        name = resolved["ppo.magnet.reference"] = pinned_name(path := find_checkpoint(reference, rules), rules)
        references[name] = load_policy(path, trust_code=request.trust_code, tactics=rules.tactics)
    config, start = load_config(config, resolved), None
    named = zip(opponents, config.opponents.names, strict=True)
    opponents = [dataclasses.replace(source, name=name) for source, name in named]  # as a resumed run will have them
    if config.init_from is not None and save is None:
        path = find_checkpoint(config.init_from, rules)
        config, start = _starting_from(config, path), load_policy(path, trust_code=request.trust_code)
    if request.must_match is not None:
        config = _matching(config, request.must_match, folder)
    if request.resuming and save is None:
        refuse_lost_history(folder, config.ppo.games * config.ppo.rollout_steps * max(world_size, config.workers))
    config = load_config(config, {"workers": world_size})
    resumption = Resumption.of(save, config) if save else None
    return RunSpec(config, folder, opponents, eval_opponent, start, references, request.trust_code, resumption)


def fingerprints(config: Config, device: torch.device) -> dict[str, str]:
    """Digests of the code, checkpoints and software that the run depends on. A user's modules must be imported."""
    files: dict[str, Any] = {}
    for name in (name for name in config.users_code() if not name.startswith("exec:")):
        files[name] = getattr(sys.modules.get(name.removeprefix("py:").partition(":")[0]), "__file__", None)
    for text in (*config.opponents.names, config.evaluation.opponent, config.ppo.magnet.checkpoint):
        if text and (checkpoint := parse_agent(text).inner.checkpoint) is not None:
            files[text] = find_checkpoint(checkpoint, config.played())
    found = {name: Path(path) for name, path in files.items() if path and Path(path).is_file()}
    digests = {name: file_fingerprint(path) for name, path in found.items()}
    return digests | {"torch": str(torch.__version__), "the device": device.type}


def _starting_from(config: Config, path: Path) -> Config:
    """Between two of the package's own networks, the weights decide the shape. Only the features can be newer."""
    network = checkpoint_info(path).network
    if config.network.custom or network.is_users_code:
        network = config.network
    elif not network.custom and config.network.feature_version > network.feature_version:
        network = network.model_copy(update={"feature_version": config.network.feature_version})
    return config.model_copy(update={"init_from": pinned_name(path, config.played()), "network": network})


def _with_versions_of(stored: Config, wanted: Config) -> Config:
    """A bare name such as `champion` goes on meaning what it did when the run began."""

    def kept(name: str | None, *then: str | None) -> str | None:
        return next((old for old in then if old and re.sub(r"(-tactics)?-v\d+$", "", old) == name), name)

    names = {
        "init_from": kept(wanted.init_from, stored.init_from),
        "evaluation.opponent": kept(wanted.evaluation.opponent, stored.evaluation.opponent),
        "opponents.agents": wanted.opponents.renamed(
            str(kept(name, *stored.opponents.names)) for name in wanted.opponents.names
        ),
        "ppo.magnet.reference": kept(wanted.ppo.magnet.reference, stored.ppo.magnet.reference),
    }
    return load_config(wanted, names)


def _matching(wanted: Config, stored: Config, folder: Path) -> Config:
    """The folder's config, if it is what the caller's gave at the start."""
    if wanted.init_from is not None:
        try:
            wanted = _starting_from(wanted, find_checkpoint(wanted.init_from, wanted.played()))
        except SchottenError:  # the run no longer needs that file
            network = wanted.network if wanted.network.custom else stored.network
            named = os.path.abspath(os.path.expanduser(str(wanted.init_from)))
            start = stored.init_from if stored.init_from == os.path.join(named, LATEST) else named
            wanted = wanted.model_copy(update={"init_from": start, "network": network})
    if changes := changed_settings(stored, wanted):
        raise SchottenError(
            f"{folder} holds a run with a different config: this one would change {describe_changes(changes):.300}. "
            f"Choose another --out. {how_to_resume(folder)}, and add --set to change a setting."
        )
    return stored
