"""Pictures of an analysis."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from training.analysis.results import PHASES, Advice, Review, Summary
from training.evaluation.plotting import BLUE, BROWN, FAINT, INK, PALETTE, label, style_axes

_LONGEST_NAME = 32
_MARKERS = {"inaccuracy": ("o", 5), "mistake": ("s", 6.5), "blunder": ("X", 9)}


def draw_analysis(found: Any) -> Figure:
    figure = Figure(figsize=(9, 4.4), dpi=120, layout="constrained")
    if "moves" in found:
        left, right = figure.subplots(1, 2)
        _draw_advice(left, right, found)
    else:
        (_draw_review if "decisions" in found else _draw_summary)(figure.subplots(), found)
    return figure


def _draw_advice(left: Axes, right: Axes, advice: Advice) -> None:
    moves = advice["moves"][:8]
    bars = left.bar([each["move"].replace(" ", "\n") for each in moves], [each["chance"] for each in moves], color=BLUE)
    left.bar_label(bars, fmt="{:.0%}", color=INK, fontsize=9)
    stones, mine, theirs = np.array([[each["stone"], each["mine"], each["theirs"]] for each in advice["stones"]]).T
    right.bar(stones, mine, color=BLUE, label="The player to move")
    right.bar(stones, 1 - mine - theirs, bottom=mine, color=FAINT, label="Nobody")
    right.bar(stones, theirs, bottom=1 - theirs, color=BROWN, label="The other")
    right.set_xticks(stones)
    right.legend(loc="upper center", bbox_to_anchor=(0.5, -0.07), ncols=3, frameon=False, fontsize=9)
    title = f"{'Exact result' if advice['exact'] else 'Winning chance'} after each move"
    for axes, words in ((left, title), (right, "Who takes each stone" + ", in one line" * advice["exact"])):
        _style_chances(axes, words)


def _draw_review(axes: Axes, review: Review) -> None:
    names = [f"{number}: {label(player['name'], _LONGEST_NAME)}" for number, player in enumerate(review["players"])]
    handles = []
    for player, colour in enumerate((BLUE, BROWN)):
        own = [each for each in review["decisions"] if each["player"] == player]
        numbers, chances = [each["number"] for each in own], [each["chance"] for each in own]
        handles += axes.plot(numbers, chances, "--" if player else "-", color=colour)
        for each in own:
            if each["mark"]:
                left_with, (marker, size) = each["chance"] - each["loss"], _MARKERS[each["mark"]]
                axes.vlines(each["number"], left_with, each["chance"], color=colour, linewidth=1)
                axes.plot(each["number"], left_with, marker, color=colour, markersize=size, clip_on=False)
    handles += [Line2D([], [], color=INK, linestyle="", marker=marker, ms=size) for marker, size in _MARKERS.values()]
    _legend(axes, handles, [*names, *_MARKERS])
    axes.axhline(0.5, color=INK, linewidth=0.6)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Move", color=INK, fontsize=9)
    _style_chances(axes, "Each player's winning chance, from what they could see. A mark shows what a move left of it.")


def _draw_summary(axes: Axes, summary: Summary) -> None:
    players = summary["players"][: len(PALETTE)]
    width, handles = 0.8 / len(players), []
    for index, (player, colour) in enumerate(zip(players, PALETTE, strict=False)):
        losses = [100 * (phase["mean_loss"] or 0) for phase in player["phases"].values()]
        handles.append(axes.bar(np.arange(len(PHASES)) + (index + 0.5) * width - 0.4, losses, width, color=colour))
    axes.set_xticks(range(len(PHASES)), list(PHASES))
    _legend(axes, handles, [label(player["name"], _LONGEST_NAME) for player in players])
    style_axes(axes, f"Points of winning chance given up by the average move, over {summary['games']:,} games")


def _legend(axes: Axes, handles: list[Any], names: list[str]) -> None:
    legend = axes.figure.legend(handles, ["-"] * len(names), loc="outside lower center", ncols=5, frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):  # set here, since a leading _ would hide it
        text.set(text=name, fontsize=9)


def _style_chances(axes: Axes, title: str) -> None:
    axes.set_ylim(-0.01, 1.06)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    style_axes(axes, title)
