"""The colours, and the symbols that stand in for them. Each is a path about 24 wide around (0, 0)."""

from gamecore.showing import svg
from gamecore.showing.svg import CREAM, GOLD, INK, NIGHT, Point

BRIGHT = {
    "yellow": "#f9dc4f", "purple": "#b78cf7", "blue": "#5cb0fb", "green": "#53d394",
    "red": "#fa6666", "gray": "#dde1ea", "orange": "#fd9c42",
}  # fmt: skip
CORNER = {
    "yellow": "#b39324", "purple": "#7450bd", "blue": "#2f74c4", "green": "#248a5e",
    "red": "#bb3848", "gray": "#7c849e", "orange": "#c96a1f",
}  # fmt: skip
DEEP = {
    "yellow": "#715d1c", "purple": "#402b74", "blue": "#1b4079", "green": "#15513f",
    "red": "#6e2034", "gray": "#464c66", "orange": "#7d401a",
}  # fmt: skip
DANGER = "#ff8a8a"

GLYPHS = {
    "yellow": "M-8-5C-7-11 2-11 1-4C.5 0-3 3-8 5H9M5-8V10",
    "purple": "M-4-10V6M-8-6H1M-4 1C0-5 7-3 6 2C5.5 5 2 7 5 10",
    "blue": "M0 1.5a5.7 5.7 0 1 1 .01 0ZV11M-4.5 6.5H4.5",
    "green": "M-4.5-11a4.5 4.5 0 0 0 9 0M0 3.5a4.8 4.8 0 1 1 .01 0ZV11.5M-4 7.5H4",
    "red": "M-2.5 8.5a6 6 0 1 1 .01 0ZM2-2L8.5-8.5M2.5-8.5H8.5V-2.5",
    "gray": "M4-9A9.3 9.3 0 1 0 4 9A11 11 0 0 1 4-9Z",
    "orange": "M0 8.5a8.5 8.5 0 1 1 .01 0ZM0 1a1 1 0 1 1 .01 0Z",
    "justice": "M0-9V9M-4 9H4M-7-6H7M-7-6L-10.5 2Q-7 5-3.5 2ZM7-6L3.5 2Q7 5 10.5 2Z",
}
LOTUS = (
    "M0 8Q-11 9-13-1Q-4-1 0 8ZM0 8Q11 9 13-1Q4-1 0 8Z"
    "M0 8Q-10 3-8-7Q-1-3 0 8ZM0 8Q10 3 8-7Q1-3 0 8ZM0 8Q-8-1 0-11Q8-1 0 8Z"
)
PAWN = "M-17 23Q-19 4-7-8A10.5 10.5 0 1 1 7-8Q19 4 17 23Q0 28-17 23Z"
PAWN_HEIGHT = 54


def glyph(name: str, at: Point, size: float, color: str = INK) -> str:
    return svg.group(svg.line(GLYPHS[name], color, 1.9 if name == "justice" else 2.5), at=at, scale=size / 24)


def token(name: str, at: Point, radius: float, retrograde: bool = False) -> str:
    """Draw a planet or Justice as a disc; a retrograde planet is a dark diamond instead."""
    if retrograde:
        reach = 1.22 * radius
        diamond = svg.through([(0, -reach), (reach, 0), (0, reach), (-reach, 0)]) + "Z"
        body = svg.shape(diamond, NIGHT, stroke=BRIGHT[name], stroke_width=max(1.5, radius / 9))
        return svg.group(body, glyph(name, (0, 0), 1.2 * radius, BRIGHT[name]), at=at)
    body = svg.circle(radius, BRIGHT.get(name, CREAM), stroke=NIGHT, stroke_width=1.5)
    return svg.group(body, glyph(name, (0, 0), 1.45 * radius), at=at)


def pawn(color: str | None) -> str:
    body = svg.shape(PAWN, BRIGHT.get(color or "", svg.HAZE), stroke=INK, stroke_width=2.5)
    edge = svg.line(PAWN, CREAM, 6)
    return edge + body + (glyph(color, (0, 9), 22) if color else "")


def lotus(at: Point, size: float, lit: bool = True) -> str:
    flower = svg.shape(LOTUS, GOLD if lit else "#3c4070", stroke=svg.DUSK, stroke_width=1)
    return svg.group(flower, at=at, scale=size / 24)
