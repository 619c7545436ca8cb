"""A picture of a comparison: each group's mean learning curve, beside the final scores."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from schotten_env.errors import clipped
from schotten_env.type_aliases import Doubles
from training.evaluation.names import public_name
from training.evaluation.plotting import INK, PALETTE, lettering, style_curve
from training.local_paths import with_texts_changed
from training.runs.metrics import curve, read_history
from training.studies.groups import Run
from training.studies.results import Comparison, Group, group_name


def draw_comparison(comparison: Comparison, groups: list[list[Run]]) -> Figure:
    settings = (with_texts_changed(group["settings"], public_name) for group in comparison["groups"])
    names = [f"{number}: {clipped(group_name(each), 110)}" for number, each in enumerate(settings, 1)]
    figure = Figure(figsize=(10.5, 4.8 + 0.2 * len(groups)), dpi=110, layout="constrained")
    curves, finals = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    (opponent, *labels), font = lettering(clipped(public_name(comparison["opponent"]), 16), *names)
    lines = []
    for place, (runs, group, colour) in enumerate(zip(groups, comparison["groups"], itertools.cycle(PALETTE)), 1):
        steps, scores = aligned_curves(runs)
        if len(scores) > 1:
            mean, spread = scores.mean(0), scores.std(0, ddof=1)
            curves.fill_between(steps, *np.clip([mean - spread, mean + spread], 0, 1), color=colour, alpha=0.18, lw=0)
        lines += curves.plot(steps, scores.mean(0), color=colour, lw=2, marker="o" * (len(steps) <= 40), markersize=4)
        _draw_final(finals, place, group, colour)
    opponents = {public_name(run.config.evaluation.opponent) for runs in groups for run in runs}
    [watched], its_font = lettering(clipped(opponents.pop(), 24) if len(opponents) == 1 else "each run's own opponent")
    style_curve(curves, f"While training, against {watched}\nMean of the seeds, and one standard deviation", **its_font)
    curves.set_xlabel("steps", color=INK)
    style_curve(finals, f"At the end, against {opponent}\nSeeds, their mean, its 95% interval", **font)
    finals.set(xlim=(0.4, len(groups) + 0.6), xticks=range(1, len(groups) + 1))
    finals.set_xlabel("group", color=INK)
    curves.yaxis.set_major_formatter(PercentFormatter(1))
    legend = figure.legend(lines, labels, loc="outside lower left", frameon=False, labelcolor=INK)
    for text in legend.get_texts():
        text.set(**font)
    return figure


def aligned_curves(runs: list[Run]) -> tuple[Doubles, Doubles]:
    """Common steps, and `[runs, steps]` of `eval_score`. Runs with a time budget end at different steps."""
    curves = [np.array(points) for run in runs if (points := curve(read_history(run.folder).rows, "eval_score"))]
    if not curves:
        return np.zeros(0), np.zeros((1, 0))
    steps = min(curves, key=lambda points: points[-1, 0])[:, 0]
    return steps, np.array([np.interp(steps, points[:, 0], points[:, 1]) for points in curves])


def _draw_final(axes: Axes, place: int, group: Group, colour: str) -> None:
    scores = group["scores"]
    axes.plot([place - 0.16] * len(scores), scores, "o", color=colour, alpha=0.45, markersize=5, markeredgewidth=0)
    if len(scores) > 1:
        axes.plot([place] * 2, group["ci95"], color=colour, linewidth=2)
        axes.plot(place, group["score"], "D", color=colour)
