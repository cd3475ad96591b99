"""From our SVG to pixels: PNG, arrays and GIF. The libraries load at first use."""

import functools
import importlib.util
import io
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gamecore.packages import require_packages

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["svg_to_array", "svg_to_png", "svgs_to_gif"]

PACKAGES = ("resvg-py", "pillow", "matplotlib")
FONTS = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf", "DejaVuSansMono.ttf", "DejaVuSerif.ttf")
LAST_FRAME_MS = 3000


@functools.cache
def _bundled_fonts() -> list[str]:
    """Find the fonts that come with matplotlib, without importing it: a server may have no others."""
    spec = importlib.util.find_spec("matplotlib")
    folder = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" if spec and spec.origin else None
    return [str(folder / font) for font in FONTS if folder and (folder / font).is_file()]


def svg_to_png(svg: str, width: int | None = None) -> bytes:
    """Rasterise a picture, by default at its own size."""
    require_packages(*PACKAGES)
    import resvg_py

    # The system's fonts are slow to list and differ between machines: only other scripts need them.
    fonts = _bundled_fonts()
    covered = all(letter < "\u0530" or "\u2000" <= letter < "\u2200" for letter in set(svg))
    png = resvg_py.svg_to_bytes(
        svg_string=svg, width=width, font_files=fonts, skip_system_fonts=covered and len(fonts) == len(FONTS)
    )
    return bytes(png)


def _image(svg: str, width: int | None) -> "Image":
    png = svg_to_png(svg, width)  # first, since it names any missing package
    import PIL.Image

    return PIL.Image.open(io.BytesIO(png)).convert("RGB")


def svg_to_array(svg: str, width: int | None = None) -> NDArray[np.uint8]:
    """Give a picture's pixels as [row, column, red-green-blue]."""
    return np.array(_image(svg, width))


def svgs_to_gif(svgs: Iterable[str], frame_ms: int, width: int | None = None) -> bytes:
    """Join pictures of one size into an animation that rests on the last and then repeats."""
    require_packages(*PACKAGES)
    import PIL.Image

    images = (_image(svg, width) for svg in svgs)
    first, *rest = (image.quantize(255, PIL.Image.Quantize.FASTOCTREE) for image in images)
    durations = [frame_ms] * len(rest) + [max(frame_ms, LAST_FRAME_MS)]
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations if rest else durations[0], loop=0)
    return file.getvalue()
