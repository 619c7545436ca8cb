"""A run's learning curves as a picture."""

import io
import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import PercentFormatter

from schotten_env.type_aliases import Doubles
from training.evaluation.plotting import BLUE, BROWN, INK, label, save_figure, style_curve
from training.runs.metrics import Row, curve, since_measure_changed

MOST_POINTS = 300
LEAST_NASH_CONV = 1e-6  # that the logarithmic axis shows
DETAILS = {
    "entropy": "Entropy",
    "explained_variance": "Explained variance",
    "approx_kl": "KL per update",
    "clip_fraction": "Clip fraction",
}


def curves_png(rows: list[Row], opponent: str) -> bytes:
    figure = Figure(figsize=(11, 4.8), dpi=110, layout=ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.1))
    measured = since_measure_changed(rows)
    below = "nash_conv" if curve(measured, "nash_conv") else "eval_score"
    panels = figure.subplot_mosaic(
        [["eval_score", "entropy", "explained_variance"], [below, "approx_kl", "clip_fraction"]],
        width_ratios=[2.2, 1, 1],
    )
    _draw_score(panels["eval_score"], measured, opponent)
    if "nash_conv" in panels:
        _draw_nash_conv(panels["nash_conv"], measured)
        panels["nash_conv"].sharex(panels["eval_score"])
    panels[below].set_xlabel("steps", color=INK)
    for name, title in DETAILS.items():
        steps, values = _thinned(rows, name)
        panels[name].plot(steps, values, color=BROWN, linewidth=1.3, marker="." * (len(steps) < 20))
        style_curve(panels[name], title)
    save_figure(figure, file := io.BytesIO(), "png")
    return file.getvalue()


def _draw_score(axes: Axes, rows: list[Row], opponent: str) -> None:
    steps, scores = _thinned(rows, "eval_score")
    axes.axhline(0.5, color=INK, linewidth=0.8, linestyle=(0, (4, 4)), alpha=0.5)
    at, low, high = _thinned(rows, "eval_score_low", "eval_score_high")
    if len(at):  # the edge makes a bar of a band with one point
        axes.fill_between(at, low, high, color=BLUE, alpha=0.18, linewidth=3 * (len(at) == 1), label="95% interval")
        axes.legend(loc="lower right", frameon=False, fontsize=9, labelcolor=INK)
    axes.plot(steps, scores, color=BLUE, linewidth=2, marker="o" * (len(steps) <= 40), markersize=4, clip_on=False)
    if last := curve(rows, "eval_score")[-1:]:
        step, score = last[0]
        above = step, high.max(initial=score, where=at > 0.8 * step)  # clear of the band
        axes.annotate(f"{score:.1%}", above, (0, 5), textcoords="offset points", ha="right", color=BLUE, weight="bold")
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    style_curve(axes, f"Score against {label(opponent, 40)}")


def _draw_nash_conv(axes: Axes, rows: list[Row]) -> None:
    steps, values = _thinned(rows, "nash_conv")
    values = values.clip(LEAST_NASH_CONV)
    axes.semilogy(steps, values, color=BLUE, linewidth=2, marker="o" * (len(steps) <= 40), markersize=4, clip_on=False)
    last = f"{curve(rows, 'nash_conv')[-1][1]:.3g}"
    above = steps[-1], values.max(where=steps > 0.8 * steps[-1], initial=0)
    axes.annotate(last, above, (0, 6), textcoords="offset points", ha="right", color=BLUE, weight="bold")
    axes.set_ylim(10 ** math.floor(math.log10(values.min())), 4 * values.max())
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    style_curve(axes, "NashConv, exact (0 is unbeatable)")


def _thinned(rows: list[Row], *names: str) -> Doubles:
    """[1 + names, points]. Means of neighbouring points, so that a long run gives a line and not a smear."""
    points = curve(rows, *names)
    size = max(1, math.ceil(len(points) / MOST_POINTS))
    means = [np.mean(points[start : start + size], axis=0) for start in range(0, len(points), size)]
    return np.reshape(means, (-1, 1 + len(names))).T
