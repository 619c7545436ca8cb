"""The names of checkpoints: alone, or after `sample:` or `search:`. Torch is imported only once one is read."""

import functools
import os
import re
from pathlib import Path
from typing import Any

from schotten_env.bots.specs import BOTS, FAST_DEALS, THINKING_DEALS, AgentSource, AgentSpec, Name, parse_agent
from schotten_env.errors import SchottenError, did_you_mean, shown
from schotten_env.rules import Rules

CHAMPION_NAMES = ("champion", "champion-v1", "champion-v2", "champion-v3")

_STYLED = re.compile(r"(sample|search):(?:(-?\d{1,12}):)?(.*)", re.DOTALL)


class NetworkSpec(AgentSpec):
    checkpoint: str
    style: str | None = None  # "sample", "search", or None for the best move
    worlds: int | None = None

    def __init__(self, name: Name) -> None:
        is_path_with_a_name = not isinstance(name, str) and str(name) in CHAMPION_NAMES
        self.text = self.checkpoint = os.path.abspath(name) if is_path_with_a_name else os.fspath(name)
        if isinstance(name, str) and (styled := _STYLED.fullmatch(name)):
            self.style, worlds, self.checkpoint = styled.groups()
            if not self.checkpoint or not is_checkpoint(self.checkpoint):
                example = f"{self.style}:champion"
                raise SchottenError(
                    f"Agent {shown(name)}: '{self.style}:' needs a checkpoint after it, as in {example}."
                )
            if worlds is not None and self.style == "sample":
                raise SchottenError(
                    f"Agent {shown(name)}: only 'search:' takes a count. Use sample:{self.checkpoint:.80}."
                )
            self.worlds = None if worlds is None else int(worlds)

    def load(self, rules: Rules, trust_code: bool) -> AgentSource:
        from training.checkpoint import is_shipped, load_policy

        path = self._file(rules)
        policy = load_policy(path, trust_code=trust_code, tactics=rules.tactics).as_private()
        build = functools.partial(network_agent, policy, self)
        build(0)  # so that a bad count is refused now
        deals = THINKING_DEALS if self.style == "search" else FAST_DEALS
        return AgentSource(
            self._with(path.stem if is_shipped(path) else path), rules, build, deals, not is_shipped(path)
        )

    def pinned(self, rules: Rules) -> str:
        from training.checkpoint import pinned_name

        return self._with(pinned_name(self._file(rules), rules))

    def trained_rules(self, rules: Rules) -> dict[str, Any]:
        from training.checkpoint import checkpoint_info, is_shipped

        own = checkpoint_info(path := self._file(rules)).rules
        return {"tactics": own.tactics} if is_shipped(path) else vars(own)

    def _with(self, checkpoint: str | Path) -> str:
        return ":".join(str(part) for part in (self.style, self.worlds, checkpoint) if part is not None)

    def _file(self, rules: Rules) -> Path:
        from training.checkpoint import find_checkpoint

        text = self.checkpoint
        if re.fullmatch(r"[\w-]*", text) and not text.startswith("champion") and not os.path.exists(text):
            names = (*BOTS, *CHAMPION_NAMES, "nash")
            advice = did_you_mean(text, names, f"The names are {', '.join(names)}.")
            raise SchottenError(
                f"Unknown agent {shown(text)}: no bot, checkpoint file or run folder is so called. {advice}"
            )
        return find_checkpoint(text, rules)


def network_agent(policy: Any, spec: NetworkSpec, seed: int) -> Any:
    if spec.style == "search":
        from training.search.agent import SearchAgent

        return SearchAgent(policy, worlds=spec.worlds, seed=seed)
    from training.networks.agent import NetworkAgent

    return NetworkAgent(policy, sample=spec.style == "sample", seed=seed)


def is_checkpoint(name: Name) -> bool:
    """Whether it is nothing but a checkpoint's name or path."""
    return isinstance(spec := parse_agent(name), NetworkSpec) and spec.style is None


def is_run_folder(agent: object) -> bool:
    """Whether this is the path of a folder, and not a name that a folder happens to share."""
    is_path = isinstance(agent, str | os.PathLike) and is_checkpoint(agent) and agent not in CHAMPION_NAMES
    return is_path and os.path.isdir(os.path.expanduser(str(agent)))
