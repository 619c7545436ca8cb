"""What a comparison of runs finds."""

import json
import zlib
from typing import Any, NotRequired, TypedDict

from training.evaluation.seeds import Verdict


class Group(TypedDict):
    """Runs that differ only in their seed. The lists have an entry for each."""

    name: str
    settings: dict[str, Any]  # its values of the keys in which the groups differ
    runs: list[str]
    seeds: list[int]
    steps: list[int]
    scores: list[float]
    score: float
    ci95: list[float]  # over seeds; 0 to 1 for a single run
    nash_convs: NotRequired[list[float]]  # the same three for the policies' probabilities, if that is the metric
    nash_conv: NotRequired[float]
    nash_conv_ci95: NotRequired[list[float]]


class Difference(TypedDict):
    """The first group's metric less the second's. The intervals of all pairs hold together, 95% of the time."""

    groups: list[int]  # two indices
    difference: float
    ci95: list[float]
    verdict: Verdict


class Comparison(TypedDict):
    """A comparison of runs, as plain JSON."""

    metric: str  # "score", or "nash_conv", of which less is better
    groups: list[Group]
    differences: list[Difference]
    opponent: str
    games: int  # of each run
    rules: dict[str, Any]


def metric_of(group: Group) -> tuple[float, list[float], list[float]]:
    """The group's mean, its interval, and each seed's figure."""
    if "nash_conv" in group:
        return group["nash_conv"], group["nash_conv_ci95"], group["nash_convs"]
    return group["score"], group["ci95"], group["scores"]


def group_name(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key}={_text(key, value)}" for key, value in settings.items()) or "all runs"


def _text(key: str, value: Any) -> str:
    if key == "start" and isinstance(value, dict):
        return f"custom#{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
