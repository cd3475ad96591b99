"""Output for people and for programs: results on stdout, progress on stderr, users' text as text."""

import contextlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from gamecore.showing.svg import printable


def plain(text: object) -> Text:
    """Show text as it is: no markup, and no control character for the terminal to obey."""
    return Text(printable(text))


def text_table(headers: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> Table:
    """Make a table whose first `text_columns` are aligned left and the rest right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column, header in enumerate(headers):
        table.add_column(plain(header), justify="left" if column < text_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def show(*parts: Table | str) -> None:
    console = Console(highlight=False)
    for part in parts:
        console.print(plain(part) if isinstance(part, str) else part, soft_wrap=isinstance(part, str))


def show_json(data: object) -> None:
    print(json.dumps(data, indent=1, allow_nan=False))


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function of (done, total) that moves a bar on stderr, if that is a terminal."""
    console = Console(stderr=True)
    columns = TextColumn(label, markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
