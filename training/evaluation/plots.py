"""A picture of a tournament: the ratings with their intervals, beside the cross table."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from training.evaluation.plotting import label
from training.evaluation.ratings import Standings, ranking, short_names

LONGEST_LABEL = 32
MOST_AGENTS_WITH_NUMBERS = 14


def draw_standings(standings: Standings) -> Figure:
    order = ranking(standings)
    height = max(4.0, 1.5 + 0.2 * len(order))
    figure = Figure(figsize=(6.5 + height, height), dpi=120, layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[4.5, height])
    ratings = [standings["ratings"][index] for index in order]
    elo = [rating["elo"] for rating in ratings]
    reach = [rating["ci95"][1] - rating["elo"] for rating in ratings]
    steps = [rating["steps"] for rating in ratings if rating["steps"] is not None]
    if steps:
        labels = [EngFormatter(sep="")(float(f"{count:.3g}")) for count in steps]
        left.errorbar(steps, elo, yerr=reach, fmt="o-", capsize=3)
        left.xaxis.set_major_formatter(EngFormatter(sep=""))
        left.set(xlabel="Training steps", ylabel="Elo")
    else:
        names = short_names(standings)
        labels = [label(names[index], LONGEST_LABEL) for index in order]
        left.errorbar(elo, range(len(order)), xerr=reach, fmt="o", capsize=3)
        left.set_yticks(range(len(order)), labels)
        left.set(xlabel="Elo", ylim=(len(order) - 0.5, -0.5))
    left.set_title("Ratings, with 95% intervals" + ("" if standings["bounded"] else "\n(a gap at 100% may be larger)"))
    left.grid(alpha=0.3)
    _draw_cross_table(right, np.array(standings["cross_table"], float)[np.ix_(order, order)], labels)
    return figure


def _draw_cross_table(axes: Axes, scores: np.ndarray, labels: list[str]) -> None:
    image = axes.imshow(100 * scores, cmap="RdBu", vmin=0, vmax=100)
    axes.figure.colorbar(image, ax=axes, shrink=0.8)
    axes.set(title="Score of row against column, %", facecolor="0.8")
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(labels)), labels)
    if len(labels) <= MOST_AGENTS_WITH_NUMBERS:
        for row, column in np.argwhere(~np.isnan(scores)):
            score = scores[row, column]
            colour = "white" if abs(score - 0.5) > 0.3 else "black"
            axes.text(column, row, f"{100 * score:.0f}", ha="center", va="center", color=colour, fontsize=8)
