"""What all plots share: their colours and axes, and lettering for names in any script."""

import functools
from pathlib import Path
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator

from schotten_env.errors import printable

INK, FAINT, BLUE, BROWN = "#22303c", "#d9dee3", "#1f6f8b", "#b5651d"
PALETTE = (BLUE, BROWN, "#5b8c3e", "#8e4a8b", "#c23b3b", "#6b7280", "#c9a227", "#3fa7a0")


def style_curve(axes: Axes, title: str, **font: Any) -> None:
    """For a figure against training steps."""
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    style_axes(axes, title, **font)


def style_axes(axes: Axes, title: str, **font: Any) -> None:
    axes.set_title(title, loc="left", fontsize=11, color=INK, **font)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color=FAINT, linewidth=0.7)
    axes.tick_params(colors=INK, labelsize=8.5, length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(FAINT)


def lettering(*names: str) -> tuple[list[str], dict[str, Any]]:
    """Users' names, and the text properties that draw them as they are.

    Any installed font may lend a letter. One that no font has is spelt out, as `\\u77f3`.
    """
    usual = font_manager.FontProperties().get_name()
    families = {letter: _family_with(letter, usual) for name in names for letter in printable(name) if letter > "~"}
    missing = {ord(letter): ascii(letter)[1:-1] for letter, family in families.items() if family is None}
    fonts = list(dict.fromkeys([usual, *filter(None, families.values())]))
    return [printable(name).translate(missing) for name in names], {"fontfamily": fonts, "parse_math": False}


@functools.cache
def _family_with(letter: str, usual: str) -> str | None:
    fonts = [font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400)]
    for font in sorted(fonts, key=lambda font: (font.name != usual, font.name)):
        is_real = not font.name.startswith("Last Resort") and Path(font.fname).is_file()  # that one has only boxes
        if is_real and font_manager.get_font(font.fname).get_char_index(ord(letter)):
            return font.name
    return None
