"""Pictures of the cards. Each clan has a colour, a letter and a shape, so that no one needs to tell colours apart."""

import functools

import numpy as np
from PIL import Image

from schotten_env.rendering.pen import Colour, Pen, Point, around, mix, size_to_fit, text_width, with_shadow
from schotten_env.rendering.scene import CLAN_BACK, TACTIC_BACK, is_clan_card

WIDTH, HEIGHT = 80, 108
_BAND = 28  # the strip that names a card, and stays in view when others cover it
_RIM = 3

CREAM = (250, 244, 228)
GOLD = (244, 200, 92)
INK = (30, 34, 44)
_SLATE = (44, 52, 74)
_CLAN_COLOURS = {
    "R": (200, 48, 52),
    "G": (44, 142, 74),
    "B": (40, 106, 200),
    "Y": (238, 188, 36),
    "P": (134, 72, 178),
    "N": (128, 82, 48),
}
# The corners of each clan's shape: circle, triangle, square, star, diamond and saltire.
_CLAN_SHAPES: dict[str, tuple[list[float], float]] = {
    "R": ([0.9] * 40, 0),
    "G": ([1.2] * 3, 0),
    "B": ([1.1] * 4, 1 / 8),
    "Y": ([1.15, 0.52] * 5, 0),
    "P": ([1.15, 0.8] * 2, 0),
    "N": ([0.42, 1.15, 1.15] * 4, 0),
}
_TROOP_VALUES = {"JOKER": "1-9", "SPY": "7", "SHIELD": "1-3"}
_EFFECTS = {
    "BLIND": ("sum", "totals only"),
    "MUD": ("4", "cards each"),
    "RECRUITER": ("+3", "return two"),
    "STRATEGIST": ("move", "my card"),
    "BANSHEE": ("drop", "their card"),
    "TRAITOR": ("take", "their card"),
}


@functools.cache
def card(name: str, band_on_top: bool = True, marked: bool = False) -> Image.Image:
    """A card's face or back. A marked card has a golden rim."""
    pen = Pen(WIDTH + 2 * _RIM, HEIGHT + 2 * _RIM)
    if marked:
        pen.box((0, 0, WIDTH + 2 * _RIM, HEIGHT + 2 * _RIM), 11, (255, 214, 64))
    pen.box((_RIM, _RIM, WIDTH + _RIM, HEIGHT + _RIM), 8, (255, 214, 64) if marked else CREAM)
    if name in (CLAN_BACK, TACTIC_BACK):
        _back(pen, name)
    else:
        _face(pen, name, band_on_top)
    return with_shadow(pen.finish())


@functools.cache
def chip(name: str) -> Image.Image:
    """A card as a small label."""
    clan = is_clan_card(name)
    width = round(text_width(name, 13)) + 16
    pen = Pen(width, 22)
    pen.box((0, 0, width, 22), 6, _CLAN_COLOURS[name[0]] if clan else _SLATE, CREAM if clan else GOLD)
    pen.text((width / 2, 11), name, 13, _lettering(name[0]) if clan else GOLD, bold=True)
    return pen.finish()


def _face(pen: Pen, name: str, band_on_top: bool) -> None:
    clan = is_clan_card(name)
    colour = _CLAN_COLOURS[name[0]] if clan else _SLATE
    left, top, right, bottom = 2 * _RIM, 2 * _RIM, WIDTH, HEIGHT
    pen.box((left, top, right, bottom), 5.5, colour)
    band = top + (_BAND - _RIM) / 2 if band_on_top else bottom - (_BAND - _RIM) / 2
    body_top, body_bottom = (top + _BAND - _RIM, bottom) if band_on_top else (top, bottom - _BAND + _RIM)
    pen.fill_box((left, body_top, right, body_bottom), 5.5, _tartan(colour, CREAM if clan else GOLD))
    middle = ((left + right) / 2, (body_top + body_bottom) / 2)
    if clan:
        pen.text((left + 7, band), name, 20, _lettering(name[0]), "lm", bold=True)
        _clan_shape(pen, name[0], (right - 15, band), 7.5, _lettering(name[0]))
        pen.disc(middle, 24, CREAM, mix(colour, INK, 0.45))
        pen.text(middle, name[1], 36, mix(colour, INK, 0.35 if name[0] == "Y" else 0.1), bold=True)
    else:
        pen.text((middle[0], band), name, size_to_fit(name, 17, 68), GOLD, bold=True)
        (_troop if name in _TROOP_VALUES else _effect)(pen, name, middle)


def _troop(pen: Pen, name: str, middle: Point) -> None:
    """A troop may be of any clan, so a ring of all six colours surrounds its values."""
    ring = around(middle, [30] * 60)
    for index, colour in enumerate(_CLAN_COLOURS.values()):
        pen.polygon([middle, *(ring * 2)[10 * index : 10 * index + 11]], colour)
    pen.disc(middle, 30.5, None, CREAM)
    pen.disc(middle, 23, CREAM)
    pen.text(middle, _TROOP_VALUES[name], 34 if name == "SPY" else 23, _SLATE, bold=True)


def _effect(pen: Pen, name: str, middle: Point) -> None:
    x, y = middle
    headline, detail = _EFFECTS[name]
    pen.box((x - 34, y - 25, x + 34, y + 25), 7, CREAM, GOLD, 1.5)
    pen.text((x, y - 7), headline, 22, _SLATE, bold=True)
    pen.text((x, y + 13), detail, 11, INK)


def _back(pen: Pen, deck: str) -> None:
    colour, thread = ((116, 36, 50), CREAM) if deck == CLAN_BACK else (_SLATE, GOLD)
    x, y = _RIM + WIDTH / 2, _RIM + HEIGHT / 2
    pen.fill_box((2 * _RIM, 2 * _RIM, WIDTH, HEIGHT), 5.5, _tartan(colour, thread))
    pen.polygon(around((x, y), [34, 33] * 2), thread)
    pen.polygon(around((x, y), [31.5, 30.5] * 2), mix(colour, INK, 0.4))
    pen.text((x, y), deck.upper(), 13, thread, bold=True)


def _clan_shape(pen: Pen, clan: str, centre: Point, size: float, colour: Colour) -> None:
    radii, turn = _CLAN_SHAPES[clan]
    corners = around((0, 0), [size * radius for radius in radii], turn)
    sag = (min(y for _, y in corners) + max(y for _, y in corners)) / 2
    pen.polygon([(centre[0] + x, centre[1] + y - sag) for x, y in corners], colour)


def _lettering(clan: str) -> Colour:
    return INK if clan == "Y" else CREAM


def _tartan(colour: Colour, thread: Colour) -> Image.Image:
    """A woven check: the same stripes run across and down, and mix where they meet."""
    dark, light = mix(colour, INK, 0.55), mix(colour, thread, 0.7)
    half = [light, *[dark] * 6, *[colour] * 2, *[dark] * 2, *[colour] * 5]
    stripes = np.array((half[::-1] + half[1:]) * 3, dtype=float)
    return Image.fromarray(((stripes[:, None] + stripes[None, :]) / 2).astype(np.uint8))
