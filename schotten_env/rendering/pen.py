"""Smooth drawing with Pillow, whose own shapes have jagged edges: draw large, then shrink."""

import functools
import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFilter, ImageFont

Colour = tuple[int, ...]  # red, green, blue and, if not opaque, alpha
Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, right, bottom

_SCALE = 4
_SHADOW_MARGIN = 8


class Pen:
    """A transparent sheet to draw on, measured in the pixels of the finished picture."""

    def __init__(self, width: int, height: int) -> None:
        self._sheet = Image.new("RGBA", (width * _SCALE, height * _SCALE))
        self._draw = ImageDraw.Draw(self._sheet)

    def box(
        self, box: Box, radius: float, fill: Colour | None, outline: Colour | None = None, width: float = 1
    ) -> None:
        self._draw.rounded_rectangle(_corners(box), round(radius * _SCALE), fill, outline, round(width * _SCALE))

    def oval(self, box: Box, fill: Colour | None, outline: Colour | None = None, width: float = 1) -> None:
        self._draw.ellipse(_corners(box), fill, outline, round(width * _SCALE))

    def disc(self, centre: Point, radius: float, fill: Colour | None, outline: Colour | None = None) -> None:
        x, y = centre
        self.oval((x - radius, y - radius, x + radius, y + radius), fill, outline, 1.5)

    def polygon(self, points: Sequence[Point], fill: Colour) -> None:
        self._draw.polygon([(x * _SCALE, y * _SCALE) for x, y in points], fill)

    def line(self, points: Sequence[Point], colour: Colour, width: float = 1) -> None:
        self._draw.line([(x * _SCALE, y * _SCALE) for x, y in points], colour, round(width * _SCALE), "curve")

    def text(self, at: Point, text: str, size: float, colour: Colour, anchor: str = "mm", bold: bool = False) -> None:
        """The bundled font has one weight, so bold is an outline in the text's own colour."""
        stroke = max(1, round(size * _SCALE / 36)) if bold else 0
        self._draw.text((at[0] * _SCALE, at[1] * _SCALE), text, colour, _font(size), anchor, stroke_width=stroke)

    def fill_box(self, box: Box, radius: float, pattern: Image.Image) -> None:
        """Fill a rounded box with a picture, stretched to fit."""
        left, top, right, bottom = _corners(box)
        mask = Image.new("L", (right - left + 1, bottom - top + 1))
        ImageDraw.Draw(mask).rounded_rectangle((0, 0, right - left, bottom - top), round(radius * _SCALE), 255)
        self._sheet.paste(pattern.resize(mask.size, Image.Resampling.NEAREST), (left, top), mask)

    def finish(self) -> Image.Image:
        """The drawing at its true size."""
        return self._sheet.convert("RGBa").reduce(_SCALE).convert("RGBA")


def text_width(text: str, size: float) -> float:
    return _font(size).getlength(text) / _SCALE


def size_to_fit(text: str, size: int, width: float) -> int:
    """`size`, or less if the text would be wider than `width`."""
    return min(size, int(size * width / max(1, text_width(text, size))))


def with_shadow(sprite: Image.Image) -> Image.Image:
    """A sprite with a soft shadow, on a larger sheet with the same centre."""
    sheet = Image.new("RGBA", (sprite.width + 2 * _SHADOW_MARGIN, sprite.height + 2 * _SHADOW_MARGIN))
    sheet.paste((0, 0, 0, 130), (_SHADOW_MARGIN, _SHADOW_MARGIN + 1), sprite)
    sheet = sheet.filter(ImageFilter.GaussianBlur(2.5))
    sheet.alpha_composite(sprite, (_SHADOW_MARGIN, _SHADOW_MARGIN))
    return sheet


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """The colour that lies `share` of the way from the first to the second."""
    return tuple(round(a + (b - a) * share) for a, b in zip(first, second, strict=True))


def around(centre: Point, radii: Sequence[float], turn: float = 0, stretch: float = 1) -> list[Point]:
    """Points at even angles, clockwise from the top, each at its own distance: a polygon, a star or a boulder."""
    angles = [math.tau * (index / len(radii) + turn) for index in range(len(radii))]
    return [
        (centre[0] + stretch * radius * math.sin(angle), centre[1] - radius * math.cos(angle))
        for radius, angle in zip(radii, angles, strict=True)
    ]


def _corners(box: Box) -> tuple[int, int, int, int]:
    left, top, right, bottom = (round(edge * _SCALE) for edge in box)
    return left, top, right - 1, bottom - 1


@functools.cache
def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size * _SCALE)
