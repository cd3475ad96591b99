"""Writing SVG: elements, text that stays text, and the look that all our pictures share.

Pictures use no ids and no style sheet, so any number can stand in one page under any content policy.
"""

import unicodedata
from collections.abc import Iterable
from html import escape

Point = tuple[float, float]

SANS = "'Segoe UI',Helvetica,Arial,'DejaVu Sans',sans-serif"
SERIF = "Georgia,'DejaVu Serif',serif"
NIGHT, DUSK, HAZE = "#14162e", "#22254a", "#a9add0"
GOLD, CREAM, INK = "#e6bf6a", "#fbf3df", "#1b1a2b"
STAR = "M0-9Q1-1 9 0Q1 1 0 9Q-1 1-9 0Q-1-1 0-9Z"

BOARD_SIZE = 920
PANEL_WIDTH, PANEL_INNER_WIDTH = 400, 380
LONGEST_NAME = 40


def number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"


def element(name: str, /, *children: str, **attributes: object) -> str:
    """Write an element. `stroke_width` becomes stroke-width, `class_` class; None is left out."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{number(value) if isinstance(value, float) else escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>" if children else f"<{name}{written}/>"


def group(*children: str, at: Point | None = None, scale: float = 1, **attributes: object) -> str:
    moved = None if at is None else f"translate({number(at[0])} {number(at[1])})"
    scaled = None if scale == 1 else f"scale({scale:.3g})"
    return element("g", *children, transform=" ".join(filter(None, (moved, scaled))) or None, **attributes)


def circle(radius: float, fill: str, at: Point = (0, 0), **attributes: object) -> str:
    return element("circle", cx=at[0] or None, cy=at[1] or None, r=radius, fill=fill, **attributes)


def box(x: float, y: float, width: float, height: float, fill: str, rounding: float = 0, **attributes: object) -> str:
    return element("rect", x=x, y=y, width=width, height=height, rx=rounding or None, fill=fill, **attributes)


def shape(path: str, fill: str, **attributes: object) -> str:
    return element("path", d=path, fill=fill, **attributes)


def line(path: str, color: str, width: float, **attributes: object) -> str:
    return shape(path, "none", stroke=color, stroke_width=width, **attributes)


def through(points: Iterable[Point]) -> str:
    return "M" + "L".join(f"{number(x)} {number(y)}" for x, y in points)


def text(words: object, at: Point, size: float, fill: str = CREAM, anchor: str = "start", **attributes: object) -> str:
    """Write one line, with `at` half way up its capitals."""
    content = escape(printable(words), quote=False)
    place = {"x": float(at[0]), "y": at[1] + 0.36 * size, "text_anchor": None if anchor == "start" else anchor}
    return element("text", content, **place, font_size=size, fill=fill, **attributes)


def tooltip(words: str) -> str:
    return element("title", escape(printable(words), quote=False))


def printable(words: object) -> str:
    """Replace what XML forbids, and what a terminal would obey. Keep the joiners that Indian scripts need."""
    return "".join(
        letter if letter.isprintable() or letter in "\xa0\u200c\u200d" else "\N{REPLACEMENT CHARACTER}"
        for letter in str(words)
    )


def short_name(name: object) -> str:
    shown = printable(str(name)[: LONGEST_NAME + 1])
    return shown if len(shown) <= LONGEST_NAME else shown[: LONGEST_NAME - 1] + "…"


def text_width(words: str, size: float) -> float:
    """Estimate a line's width from above, in the widest of our fonts."""
    return size * sum(map(_letter_width, words))


def _letter_width(letter: str) -> float:
    if letter in " .,:;'!|iljftr()·":
        return 0.38
    if letter in "mwMW@%…" or (not letter.isascii() and unicodedata.category(letter) != "Ll"):
        return 1.08
    return 0.64 if letter.islower() or letter.isdigit() else 0.8


def clipped(words: str, size: float, width: float) -> str:
    """Shorten a line until it fits."""
    if text_width(words, size) <= width:
        return words
    kept = words[: int(width / size / 0.38)]
    while kept and text_width(kept + "…", size) > width:
        kept = kept[:-1]
    return kept.rstrip() + "…"


def fitted(words: str, largest: float, smallest: float, width: float) -> tuple[str, float]:
    """Give a line and its size: shrunk to fit, and shortened only if that is not enough."""
    size = max(smallest, min(largest, width / text_width(words or " ", 1)))
    return clipped(words, size, width + 0.01), size


def document(width: int, height: int, label: str, *children: str, **attributes: object) -> str:
    return element(
        "svg",
        box(0, 0, width, height, NIGHT, class_="backdrop"),
        *children,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        role="img",
        aria_label=printable(label),
        font_family=SANS,
        stroke_linecap="round",
        stroke_linejoin="round",
        **attributes,
    )


def in_rows(count: int, columns: int) -> list[Point]:
    """Lay things out one apart, in rows centred on (0, 0)."""
    rows = [min(columns, count - first) for first in range(0, count, columns)]
    return [
        (column - (length - 1) / 2, row - (len(rows) - 1) / 2)
        for row, length in enumerate(rows)
        for column in range(length)
    ]


def heading(title: str, stage: str, rules: str, status: str) -> str:
    """Write the top of a panel."""
    status, size = fitted(status, 17, 12, PANEL_INNER_WIDTH)
    return group(
        text(title, (2, 42), 36, GOLD, font_family=SERIF, letter_spacing=1),
        text(stage, (PANEL_INNER_WIDTH, 33), 17, CREAM, "end", class_="stage"),
        text(clipped(rules, 13, PANEL_INNER_WIDTH - 24 * len(title)), (PANEL_INNER_WIDTH, 54), 13, HAZE, "end"),
        line(f"M0 74H{PANEL_INNER_WIDTH}", GOLD, 1, opacity=0.4),
        text(status, (2, 97), size, class_="status"),
    )


def key(entries: Iterable[tuple[str, str]], top: float, columns: int, step: float) -> list[str]:
    """Lay out a panel's symbols, each with its meaning."""
    width = PANEL_INNER_WIDTH / columns
    return [
        group(symbol, text(meaning, (17, 0), 14), at=(13 + width * (n % columns), top + step * (n // columns)))
        for n, (symbol, meaning) in enumerate(entries)
    ]


def frame() -> str:
    """Draw the border of a board."""
    star = shape(STAR, GOLD)
    ends = (12, BOARD_SIZE - 12)
    border = box(12, 12, BOARD_SIZE - 24, BOARD_SIZE - 24, "#1a1d3c", stroke=GOLD, stroke_width=1.2)
    return group(border, *(group(star, at=(x, y)) for x in ends for y in ends))


def tabletop(game: str, label: str, board: str, panel: str | None) -> str:
    """Make the whole picture: a square board, and perhaps a panel to its right."""
    width = BOARD_SIZE + (PANEL_WIDTH if panel else 0)
    return document(width, BOARD_SIZE, label, board, panel or "", data_game=game)
