"""Training and judging Schotten Totten agents. Each name is imported on first use, so the command line starts fast."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from training.agents import load_agent
    from training.analysis.analyse import analyse
    from training.evaluation.matches import evaluate
    from training.evaluation.round_robin import tournament
    from training.integrations.export import load_module
    from training.networks.modules import MoveScorer
    from training.runs.train import train
    from training.studies.compare import compare
    from training.studies.exploit import exploit

__all__ = [
    "MoveScorer",
    "analyse",
    "compare",
    "evaluate",
    "exploit",
    "load_agent",
    "load_module",
    "tournament",
    "train",
]

_HOMES = {
    "MoveScorer": "training.networks.modules",
    "analyse": "training.analysis.analyse",
    "compare": "training.studies.compare",
    "evaluate": "training.evaluation.matches",
    "exploit": "training.studies.exploit",
    "load_agent": "training.agents",
    "load_module": "training.integrations.export",
    "tournament": "training.evaluation.round_robin",
    "train": "training.runs.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'training' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
