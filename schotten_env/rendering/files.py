"""Scenes as picture files."""

from collections.abc import Sequence

import numpy as np
from PIL import GifImagePlugin, Image

from schotten_env.atomic import saving
from schotten_env.files import PathLike
from schotten_env.rendering.image import HEIGHT, WIDTH, draw_image
from schotten_env.rendering.scene import Scene

_FRAME_MS, _LAST_FRAME_MS = 700, 4000
_UNCHANGED = 255  # the transparent entry of a GIF's palette
_PALETTE_SAMPLES = 4


def write_png(path: PathLike, scene: Scene) -> None:
    with saving(path) as file:
        draw_image(scene).save(file, "PNG", optimize=True)


def write_gif(path: PathLike, scenes: Sequence[Scene]) -> None:
    """A looping animation. Frames are written one by one: `Image.save` would hold gigabytes for a long series."""
    with saving(path) as file:
        palette, shown = _palette(scenes), None
        for number, scene in enumerate(scenes, 1):
            frame = draw_image(scene).quantize(palette=palette, dither=Image.Dither.NONE)
            pixels = np.asarray(frame)
            if shown is None:
                frame.putpalette(bytes(palette.getpalette() or ()).ljust(3 * 256, b"\0"))
                file.writelines(GifImagePlugin.getheader(frame, info={"loop": 0})[0])
            else:
                frame.frombytes(np.where(pixels == shown, _UNCHANGED, pixels).tobytes())
            duration = _LAST_FRAME_MS if number == len(scenes) else _FRAME_MS
            file.writelines(GifImagePlugin.getdata(frame, duration=duration, disposal=1, transparency=_UNCHANGED))
            shown = pixels
        file.write(b";")  # ends a GIF


def _palette(scenes: Sequence[Scene]) -> Image.Image:
    """One set of colours for all frames, so that nothing flickers and a frame need hold only what has changed."""
    samples = Image.new("RGB", (WIDTH, HEIGHT * _PALETTE_SAMPLES))
    for row, index in enumerate(np.linspace(0, len(scenes) - 1, _PALETTE_SAMPLES, dtype=int)):
        samples.paste(draw_image(scenes[index]), (0, HEIGHT * row))
    return samples.quantize(_UNCHANGED, Image.Quantize.FASTOCTREE)
