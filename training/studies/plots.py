"""A picture of a comparison: each group's mean learning curve, beside its final results."""

import itertools

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter

from schotten_env.errors import clipped
from schotten_env.type_aliases import Doubles
from training.evaluation.plotting import INK, PALETTE, drawable, label, style_curve
from training.local_paths import with_texts_changed
from training.public_names import public_name
from training.runs.metrics import curve, read_history, since_measure_changed
from training.runs.plots import LEAST_NASH_CONV
from training.studies.groups import Run
from training.studies.results import Comparison, Group, group_name, metric_of


def draw_comparison(comparison: Comparison, groups: list[list[Run]]) -> Figure:
    settings = (with_texts_changed(group["settings"], public_name) for group in comparison["groups"])
    names = [f"{number}: {drawable(clipped(group_name(each), 110))}" for number, each in enumerate(settings, 1)]
    figure = Figure(figsize=(10.5, 4.8 + 0.2 * len(groups)), dpi=110, layout="constrained")
    curves, finals = figure.subplots(1, 2, sharey=True, width_ratios=[2, 1])
    by_nash_conv, lines = comparison["metric"] == "nash_conv", []
    for place, (runs, group, colour) in enumerate(zip(groups, comparison["groups"], itertools.cycle(PALETTE)), 1):
        steps, scores = aligned_curves(runs, "nash_conv" if by_nash_conv else "eval_score")
        if len(scores) > 1:
            mean, spread = scores.mean(0), scores.std(0, ddof=1)
            band = (scores.min(0), scores.max(0)) if by_nash_conv else np.clip([mean - spread, mean + spread], 0, 1)
            curves.fill_between(steps, *band, color=colour, alpha=0.18, lw=0)
        lines += curves.plot(steps, scores.mean(0), color=colour, lw=2, marker="o" * (len(steps) <= 40), markersize=4)
        _draw_final(finals, place, group, colour)
    opponents = {run.config.evaluation.opponent for runs in groups for run in runs}
    watched = label(opponents.pop(), 24) if len(opponents) == 1 else "each run's own opponent"
    during = f"While training, against {watched}\nMean of the seeds, and one standard deviation"
    after = f"At the end, against {label(comparison['opponent'], 16)}"
    curves.yaxis.set_major_formatter(PercentFormatter(1))
    if by_nash_conv:
        during, after = "NashConv while training (0 is unbeatable)\nMean of the seeds, and their range", "At the end"
        _use_log_scale(curves, finals)
    style_curve(curves, during)
    curves.set_xlabel("steps", color=INK)
    style_curve(finals, f"{after}\nSeeds, their mean, its 95% interval")
    finals.set(xlim=(0.4, len(groups) + 0.6), xticks=range(1, len(groups) + 1))
    finals.set_xlabel("group", color=INK)
    figure.legend(lines, names, loc="outside lower left", frameon=False, labelcolor=INK)
    return figure


def aligned_curves(runs: list[Run], name: str = "eval_score") -> tuple[Doubles, Doubles]:
    """Common steps, and `[runs, steps]` of that metric. Runs with a time budget end at different steps."""
    histories = (since_measure_changed(read_history(run.folder).rows) for run in runs)
    curves = [np.array(points) for rows in histories if (points := curve(rows, name))]
    if not curves:
        return np.zeros(0), np.zeros((1, 0))
    steps = min(curves, key=lambda points: points[-1, 0])[:, 0]
    return steps, np.array([np.interp(steps, points[:, 0], points[:, 1]) for points in curves])


def _use_log_scale(curves: Axes, finals: Axes) -> None:
    """An interval that reaches 0 runs off the bottom."""
    drawn = np.concatenate([line.get_ydata() for line in (*curves.lines, *finals.lines) if line.get_marker() != "None"])
    curves.set(yscale="log", ylim=(max(drawn.min(), LEAST_NASH_CONV) / 2, 2 * drawn.max()))
    curves.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    curves.yaxis.set_major_formatter("{x:g}")
    curves.minorticks_off()


def _draw_final(axes: Axes, place: int, group: Group, colour: str) -> None:
    mean, interval, seeds = metric_of(group)
    axes.plot([place - 0.16] * len(seeds), seeds, "o", color=colour, alpha=0.45, markersize=5, markeredgewidth=0)
    if len(seeds) > 1:
        axes.plot([place] * 2, interval, color=colour, linewidth=2)
        axes.plot(place, mean, "D", color=colour)
