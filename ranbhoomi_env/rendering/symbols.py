"""The sides' colours and shapes, and the marks of events. Each is about 24 wide around (0, 0)."""

from gamecore.showing import svg
from gamecore.showing.svg import CREAM, INK
from ranbhoomi_env.data import Event

BRIGHT = {"kaurava": "#ff8672", "pandava": "#6cc3ff"}
DEEP = {"kaurava": "#9c2737", "pandava": "#1d579f"}
FALLEN = "#9a9cad"

OUTLINES = {"kaurava": "M0-14L14 0L0 14L-14 0Z", "pandava": "M0 12a12 12 0 1 1 .01 0Z"}
MARKS = {
    "jump": "M-5 0L0-5L5 0M-5 5L0 0L5 5",
    "weapon": "M-5.5 5.5L5.5-5.5M1-5.5H5.5V-1M-4.5-4.5Q6-6 4.5 4.5Z",
    "skip": "M-4-6H4L-4 6H4Z",
    "death": "M-2.5 6V3.5A5.5 5.5 0 1 1 2.5 3.5V6ZM-2-1.5v.6M2-1.5v.6",
}
CROWN = "M-12 7L-14-7L-6-1L0-11L6-1L14-7L12 7ZM-12 9H12V12H-12Z"
CHARIOT_WHEEL = "M0 11a11 11 0 1 1 .01 0ZM0-11V11M-11 0H11M-7.8-7.8L7.8 7.8M-7.8 7.8L7.8-7.8"


def emblem(side: str, mark: str) -> str:
    """Draw an event: the outline names its side, and the mark what happens there."""
    return svg.shape(OUTLINES[side], DEEP[side], stroke=BRIGHT[side], stroke_width=1.3) + svg.line(
        MARKS[mark], CREAM, 1.3
    )


def event_emblem(event: Event) -> str:
    return emblem(event.side, event.special or ("weapon" if event.weapon else "jump"))


def token(side: str, seat: int, alive: bool = True) -> str:
    outline = OUTLINES[side]
    body = svg.shape(outline, BRIGHT[side] if alive else FALLEN, stroke=CREAM, stroke_width=1.3)
    number = svg.text(seat, (0, 0), 13, INK, "middle", font_weight="bold")
    return svg.line(outline, INK, 4) + body + number + ("" if alive else svg.line("M-10 10L10-10", INK, 1.6))
