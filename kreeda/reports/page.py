"""One HTML file with no script and nothing to fetch, built block by block from plain text."""

import base64
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from gamecore import __version__
from gamecore.showing.svg import printable
from gamecore.storage.files import StrPath, write_atomically

TEMPLATE = Path(__file__).with_name("page.html")


class Item(NamedTuple):
    """A line of a list. The tone, "good", "bad", "warn" or "plain", colours its tag."""

    text: str
    detail: str = ""
    tag: str = ""
    tone: str = "plain"


class Cell(NamedTuple):
    """A table's cell with smaller text, such as an interval, below it."""

    text: str
    detail: str = ""
    strong: bool = False
    link: str = ""  # the path of another file of the report
    tag: str = ""  # above the text, as an item's
    tone: str = "plain"


def _printable_lines(text: object) -> str:
    return "\n".join(map(printable, str(text).split("\n")))


class Page:
    """Every string given to a page is shown as it is."""

    def __init__(self, title: str, subtitle: str = "") -> None:
        self._title, self._subtitle = title, subtitle
        self._blocks: list[dict[str, Any]] = []

    def section(self, heading: str) -> None:
        """Begin a part that the page's menu lists."""
        self._add("section", text=heading)

    def heading(self, text: str) -> None:
        self._add("heading", text=text)

    def paragraph(self, text: str) -> None:
        self._add("paragraph", text=text)

    def note(self, text: str) -> None:
        """Add a warning that stands out."""
        self._add("note", text=text)

    def link(self, text: str, path: str) -> None:
        """Add a line that leads to another file of the report."""
        self._add("link", text=text, path=path)

    def code(self, text: str) -> None:
        self._add("code", text=text)

    def items(self, items: Iterable[Item | str], folded_under: str = "") -> None:
        lines = [Item(item) if isinstance(item, str) else item for item in items]
        self._add("items", lines=lines, fold=folded_under)

    def numbered(self, sentences: Iterable[str]) -> None:
        """Add a list in order of importance, in large type."""
        self._add("numbered", lines=list(sentences))

    def table(
        self, headers: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1, folded_under: str = ""
    ) -> None:
        """Add a table whose first `text_columns` are aligned left and the rest right."""
        cells = [[cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in row] for row in rows]
        self._add("table", headers=headers, rows=cells, text_columns=text_columns, fold=folded_under)

    def figure(self, svg: str, caption: str) -> None:
        """Add a picture, such as `plots` makes."""
        self.figures([(svg, caption)])

    def figures(self, pictures: Iterable[tuple[str, str]], folded_under: str = "") -> None:
        """Add pictures with their captions, side by side where they fit."""
        encoded = [(base64.b64encode(svg.encode()).decode(), text) for svg, text in pictures]
        self._add("figures", pictures=encoded, fold=folded_under)

    def html(self) -> str:
        environment = jinja2.Environment(
            autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=_printable_lines
        )
        template = environment.from_string(TEMPLATE.read_text(encoding="utf-8"))
        return template.render(title=self._title, subtitle=self._subtitle, blocks=self._blocks, version=__version__)

    def save(self, path: StrPath) -> None:
        write_atomically(path, self.html())

    def _add(self, kind: str, **content: Any) -> None:
        self._blocks.append({"kind": kind, **content})
