"""What a comparison of runs finds."""

import json
import zlib
from typing import Any, NotRequired, TypedDict

from training.evaluation.seeds import Verdict


class Group(TypedDict):
    """Runs that differ only in their seed.

    Attributes:
        name, settings: Its values of the settings in which the groups differ, as text and as a dict.
        runs, seeds, steps, scores: Each run's folder, seed, training steps and score.
        score, ci95: The mean score, and its 95% confidence interval over seeds. A single run gets 0 to 1.
        nash_convs, nash_conv, nash_conv_ci95: Each run's NashConv, their mean and its interval, if that is the metric.
    """

    name: str
    settings: dict[str, Any]
    runs: list[str]
    seeds: list[int]
    steps: list[int]
    scores: list[float]
    score: float
    ci95: list[float]
    nash_convs: NotRequired[list[float]]
    nash_conv: NotRequired[float]
    nash_conv_ci95: NotRequired[list[float]]


class Difference(TypedDict):
    """Two groups, compared.

    Attributes:
        groups: Their two indices.
        difference: The first group's metric minus the second's.
        ci95: Its confidence interval. Those of all pairs hold together, 95% of the time.
        verdict: "higher" or "lower" for the first group, "noise", or "too few seeds".
    """

    groups: list[int]
    difference: float
    ci95: list[float]
    verdict: Verdict


class Comparison(TypedDict):
    """A comparison of runs, as plain JSON.

    Attributes:
        metric: "score", or "nash_conv", of which less is better.
        groups, differences: A `Group` for each config, and a `Difference` for each pair of them.
        opponent, games, rules: Whom each run played, in how many games, and by which rule options.
    """

    metric: str
    groups: list[Group]
    differences: list[Difference]
    opponent: str
    games: int
    rules: dict[str, Any]


def metric_of(group: Group) -> tuple[float, list[float], list[float]]:
    """The group's mean, its interval, and each seed's value."""
    if "nash_conv" in group:
        return group["nash_conv"], group["nash_conv_ci95"], group["nash_convs"]
    return group["score"], group["ci95"], group["scores"]


def group_name(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key}={_text(key, value)}" for key, value in settings.items()) or "all runs"


def _text(key: str, value: Any) -> str:
    if key == "start" and isinstance(value, dict):
        return f"custom#{zlib.crc32(json.dumps(value, sort_keys=True).encode()):08x}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
