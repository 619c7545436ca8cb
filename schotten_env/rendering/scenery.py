"""The moor, the border path and its stones."""

import functools
import math
import random

from PIL import Image

from schotten_env.rendering.cards import CREAM, INK
from schotten_env.rendering.pen import Colour, Pen, around, mix, with_shadow

GRASS = (52, 92, 68)
NIGHT = (22, 38, 34)
PATH = (190, 168, 122)
GRANITE = (150, 154, 160)
_MUD = (92, 62, 38)
_PATH_HALF_WIDTH = 44


def moor(width: int, height: int) -> Image.Image:
    """Grass in bands that darken toward the two players, with the border path across the middle."""
    pen, rng = Pen(width, height), random.Random(0)
    pen.box((0, 0, width, height), 0, mix(GRASS, NIGHT, 0.42))
    for reach, shade in ((300, 0.28), (215, 0.14), (125, 0.0)):
        _band(pen, width, height / 2, reach, 13, mix(GRASS, NIGHT, shade), rng)
    for _ in range(90):
        x, y = rng.uniform(0, width), rng.uniform(0, height)
        for lean in (-4, 0, 4):
            pen.line([(x + lean / 3, y), (x + lean, y - 8 + abs(lean) / 2)], mix(GRASS, PATH, 0.12), 1.2)
    _band(pen, width, height / 2, _PATH_HALF_WIDTH + 3, 2, mix(PATH, GRASS, 0.6), rng)
    _band(pen, width, height / 2, _PATH_HALF_WIDTH - 2, 2, PATH, rng)
    for _ in range(140):
        x, y = rng.uniform(0, width), height / 2 + rng.uniform(-34, 34)
        size = rng.uniform(0.8, 2)
        pen.oval((x - 1.5 * size, y - size, x + 1.5 * size, y + size), mix(PATH, rng.choice((INK, CREAM)), 0.18))
    return pen.finish().convert("RGB")


@functools.cache
def boulder(number: int, colour: Colour) -> Image.Image:
    """A numbered stone. Each has a shape of its own, the same in every picture."""
    pen, rng = Pen(92, 60), random.Random(number)
    radii = [rng.uniform(23.5, 28) for _ in range(9)]
    turn = rng.random()
    rim = around((46, 30), radii, turn, stretch=1.5)
    top = around((45, 27), [radius * 0.72 for radius in radii], turn, stretch=1.55)
    pen.polygon(rim, mix(colour, INK, 0.3))
    for index in range(len(rim)):
        lit = (30 - (rim[index][1] + rim[index - 1][1]) / 2) / 26 + (46 - rim[index][0]) / 130
        shade = mix(colour, CREAM, 0.45 * lit) if lit > 0 else mix(colour, INK, -0.48 * lit)
        pen.polygon([rim[index - 1], rim[index], top[index], top[index - 1]], shade)
    pen.polygon(top, mix(colour, CREAM, 0.2))
    pen.text((45, 28), str(number), 25, mix(colour, CREAM, 0.7), bold=True)
    pen.text((45, 27), str(number), 25, mix(colour, INK, 0.85), bold=True)
    return with_shadow(pen.finish())


@functools.cache
def hollow(upward: bool, colour: Colour) -> Image.Image:
    """The place where a claimed stone stood, with an arrow toward its owner."""
    pen = Pen(72, 48)
    pen.oval((2, 3, 70, 45), mix(PATH, INK, 0.25))
    pen.oval((4, 7, 68, 45), mix(PATH, INK, 0.13))
    arrow = [(0, -15), (15, 2), (6, 2), (6, 13), (-6, 13), (-6, 2), (-15, 2)]
    points = [(36.0 + x, 25.0 + (y if upward else -y)) for x, y in arrow]
    pen.polygon(points, colour)
    pen.line([*points, *points[:2]], mix(colour, INK, 0.65), 1.5)
    return pen.finish()


@functools.cache
def puddle() -> Image.Image:
    """What Mud Fight leaves around a stone."""
    pen = Pen(104, 80)
    radii = [34 + 2.2 * math.sin(step * math.tau * 7 / 90) + 1.5 * math.sin(step * math.tau / 30) for step in range(90)]
    pen.polygon(around((52, 40), radii, stretch=1.36), _MUD)
    pen.polygon(around((52, 41), [radius - 4 for radius in radii], stretch=1.4), mix(_MUD, PATH, 0.15))
    return pen.finish()


def _band(pen: Pen, width: int, middle: float, reach: float, swell: float, colour: Colour, rng: random.Random) -> None:
    """A strip across the picture, with wavy edges."""
    edges = []
    for side in (-1, 1):
        first, second = rng.uniform(0, math.tau), rng.uniform(0, math.tau)
        waves = [(x, math.sin(x / 95 + first) + 0.5 * math.sin(x / 41 + second)) for x in range(0, width + 6, 6)]
        edges += [(x, middle + side * reach + swell * wave) for x, wave in waves][::side]
    pen.polygon(edges, colour)
