"""All that a run reads from files. Rank 0 reads it and sends it to the others."""

import dataclasses
from pathlib import Path

from schotten_env.errors import SchottenError
from training.agents.sources import AgentSource, find_agent, lasting_text
from training.checkpoint import LATEST, SUFFIX, find_checkpoint, lasting_name, load_policy, require_trust
from training.config.loading import load_config
from training.config.schema import Config
from training.networks import Policy
from training.runs.folder import CONFIG
from training.runs.request import Request
from training.runs.resuming import Saved, read_saved


@dataclasses.dataclass(frozen=True)
class RunSpec:
    config: Config  # with every name and path made to mean the same later, and from any folder
    folder: Path
    opponents: list[AgentSource]
    eval_opponent: AgentSource
    start: Policy | None
    saved: Saved | None


def make_spec(request: Request, world_size: int) -> RunSpec:
    config, folder, rules = request.config, request.folder, request.config.rules.value()
    resumable = request.resuming and (folder / LATEST).exists()
    if request.resuming:
        require_trust(folder / CONFIG, config.users_code(), request.trust_code)
        if not resumable and any(folder.glob(f"*{SUFFIX}")):
            raise SchottenError(f"{folder} has lost its {LATEST}. Start a new run from a checkpoint, with init_from.")
    opponents = [find_agent(text, rules, request.trust_code) for text in config.opponents.agents]
    eval_opponent = find_agent(config.evaluation.opponent, rules, request.trust_code)
    resolved = {
        "workers": world_size,
        "opponents.agents": [lasting_text(source.name, rules) for source in opponents],
        "evaluation.opponent": lasting_text(eval_opponent.name, rules),
    }
    saved = read_saved(folder / LATEST, load_config(config, resolved)) if resumable else None
    start = None
    if config.init_from is not None and saved is None:
        path = find_checkpoint(config.init_from, rules)
        start = load_policy(path, None, request.trust_code)
        resolved["init_from"] = lasting_name(path, rules)
    return RunSpec(load_config(config, resolved), folder, opponents, eval_opponent, start, saved)
