"""All that a run reads from files. Rank 0 reads it and sends it to the others."""

import dataclasses
from pathlib import Path

from schotten_env.bots import is_bot_name
from schotten_env.errors import SchottenError
from schotten_env.rules import Rules
from training.agents import STYLED, AgentSource, find_agent
from training.config.loading import load_config
from training.config.schema import Config
from training.networks import Policy
from training.runs.checkpoint import LATEST, SUFFIX, find_checkpoint, lasting_name, load_policy, require_trust
from training.runs.folder import CONFIG
from training.runs.request import Request
from training.runs.resuming import Saved, read_saved


@dataclasses.dataclass(frozen=True)
class Plan:
    config: Config  # with every name and path made to mean the same later, and from any folder
    folder: Path
    opponents: list[AgentSource]
    judge: AgentSource  # the opponent of the periodic evaluation
    start: Policy | None
    saved: Saved | None


def make_plan(request: Request, ranks: int) -> Plan:
    config, folder, rules = request.config, request.folder, request.config.rules.value()
    resumable = request.resuming and (folder / LATEST).exists()
    if request.resuming:
        require_trust(folder / CONFIG, config.users_code(), request.trust_code)
        if not resumable and any(folder.glob(f"*{SUFFIX}")):
            raise SchottenError(f"{folder} has lost its {LATEST}. Start a new run from a checkpoint, with init_from.")
    opponents = [find_agent(text, rules, request.trust_code) for text in config.opponents.agents]
    judge = find_agent(config.evaluation.opponent, rules, request.trust_code)
    resolved = {
        "workers": ranks,
        "opponents.agents": [_lasting(source.name, rules) for source in opponents],
        "evaluation.opponent": _lasting(judge.name, rules),
    }
    saved = read_saved(folder / LATEST, load_config(config, resolved)) if resumable else None
    start = None
    if config.init_from is not None and saved is None:
        path = find_checkpoint(config.init_from, rules)
        start = load_policy(path, None, request.trust_code)
        resolved["init_from"] = lasting_name(path, rules)
    return Plan(load_config(config, resolved), folder, opponents, judge, start, saved)


def split_agent(text: str) -> tuple[str, str | None]:
    """An agent's text as what comes before its checkpoint, and the checkpoint if it has one."""
    if is_bot_name(text) or text.startswith("py:"):
        return text, None
    checkpoint = styled[3] if (styled := STYLED.fullmatch(text)) else text
    return text.removesuffix(checkpoint), checkpoint


def _lasting(text: str, rules: Rules) -> str:
    """An agent's text with its checkpoint as a versioned name or an absolute path."""
    style, checkpoint = split_agent(text)
    if checkpoint is None:
        return text
    return style + lasting_name(find_checkpoint(checkpoint, rules), rules)
