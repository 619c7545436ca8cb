"""What all plots share: their colours and axes, and labels for names in any script."""

import functools
from pathlib import Path
from typing import IO

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import EngFormatter, MaxNLocator

from schotten_env.errors import clipped, printable
from training.public_names import public_name

INK, FAINT, BLUE, BROWN = "#22303c", "#d9dee3", "#1f6f8b", "#b5651d"
PALETTE = (BLUE, BROWN, "#5b8c3e", "#8e4a8b", "#c23b3b", "#6b7280", "#c9a227", "#3fa7a0")


def style_curve(axes: Axes, title: str) -> None:
    """For a metric against training steps."""
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    style_axes(axes, title)


def style_axes(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", fontsize=11, color=INK)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color=FAINT, linewidth=0.7)
    axes.tick_params(colors=INK, labelsize=8.5, length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(FAINT)


def label(name: str, longest: int) -> str:
    """An agent's name for a plot that may be shared: without its path, and cut to that length."""
    return drawable(clipped(public_name(name), longest))


def drawable(text: str) -> str:
    """The text with each letter that no installed font has spelt out, as `\\u77f3`."""
    return "".join(letter if _family_with(letter) else ascii(letter)[1:-1] for letter in printable(text))


def save_figure(figure: Figure, file: IO[bytes], kind: str) -> None:
    """Users' names are drawn as they are: a `$` starts no formula, and any installed font may lend a letter."""
    for text in figure.findobj(Text):
        if families := [family for family in map(_family_with, text.get_text()) if family]:
            text.set(parse_math=False, fontfamily=[*dict.fromkeys([text.get_fontname(), *families])])
    figure.savefig(file, format=kind)


@functools.cache
def _family_with(letter: str) -> str | None:
    usual = font_manager.FontProperties().get_name()
    fonts = [font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)]
    for font in sorted(fonts, key=lambda font: (font.name != usual, font.name)):
        is_real = not font.name.startswith("Last Resort") and Path(font.fname).is_file()  # that one has only boxes
        if is_real and font_manager.get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return None
