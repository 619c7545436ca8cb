"""A run's learning curves as a picture."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from schotten_env.files import saving
from training.runs.folder import CURVES, read_metrics

INK, FAINT, SCORE, DETAIL = "#22303c", "#d9dee3", "#1f6f8b", "#b5651d"
MOST_POINTS = 300
DETAILS = {
    "entropy": "Entropy",
    "explained_variance": "Explained variance",
    "approx_kl": "KL per update",
    "clip_fraction": "Clip fraction",
}

Curve = list[tuple[float, float]]


def draw_curves(folder: Path, opponent: str) -> None:
    """Write curves.png from the folder's metrics."""
    curves: dict[str, Curve] = {name: [] for name in ("eval_score", *DETAILS)}
    for row in read_metrics(folder):
        for name, curve in curves.items():
            if isinstance(row.get(name), int | float):
                curve.append((row["step"], row[name]))
    figure = Figure(figsize=(11, 4.8), dpi=110, layout=ConstrainedLayoutEngine(w_pad=0.12, h_pad=0.1))
    panels = figure.subplot_mosaic(
        [["eval_score", "entropy", "explained_variance"], ["eval_score", "approx_kl", "clip_fraction"]],
        width_ratios=[2.2, 1, 1],
    )
    _draw_score(panels["eval_score"], curves["eval_score"])
    for name, title in DETAILS.items():
        panels[name].plot(*_thinned(curves[name]), color=DETAIL, linewidth=1.3, marker="." * (len(curves[name]) < 20))
        _style(panels[name], title)
    name = "".join(letter if " " <= letter <= "\xff" else "?" for letter in opponent[-40:])  # what the font can draw
    _style(panels["eval_score"], f"Score against {name}")
    with saving(folder / CURVES) as file:
        figure.savefig(file, format="png")


def _draw_score(axes: Axes, curve: Curve) -> None:
    steps, scores = _thinned(curve)
    axes.axhline(0.5, color=INK, linewidth=0.8, linestyle=(0, (4, 4)), alpha=0.5)
    axes.fill_between(steps, scores, color=SCORE, alpha=0.08, linewidth=0)
    axes.plot(steps, scores, color=SCORE, linewidth=2, marker="o" * (len(steps) <= 40), markersize=4, clip_on=False)
    if curve:
        last = f"{curve[-1][1]:.1%}"
        axes.annotate(last, curve[-1], (0, 8), textcoords="offset points", ha="right", color=SCORE, weight="bold")
    axes.set_ylim(0, 1)
    axes.set_xlabel("steps", color=INK)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _thinned(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """Means of neighbouring points, so that a long run gives a line and not a smear."""
    size = max(1, math.ceil(len(curve) / MOST_POINTS))
    means = np.array([np.mean(curve[start : start + size], axis=0) for start in range(0, len(curve), size)])
    return means.reshape(-1, 2)[:, 0], means.reshape(-1, 2)[:, 1]


def _style(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=11, color=INK, parse_math=False)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y", color=FAINT, linewidth=0.7)
    axes.tick_params(colors=INK, labelsize=8.5, length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(FAINT)
