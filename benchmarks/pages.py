"""Putting a measured table or chart into its place in the docs."""

import io
import re

from gamecore.storage.files import write_atomically


def publish(page, name, text):
    """Print the text, and put it between `<!-- name -->` and `<!-- end -->` in the page."""
    print(text, flush=True)
    between = re.compile(rf"(<!-- {name} -->\n).*?(<!-- end -->)", re.DOTALL)
    if not between.search(page.read_text()):
        raise SystemExit(f"{page} has no place marked {name}")
    write_atomically(page, between.sub(lambda marks: f"{marks[1]}{text}\n{marks[2]}", page.read_text()))


def publish_figure(path, figure):
    picture = io.BytesIO()
    figure.savefig(picture, format="svg", metadata={"Date": None})
    write_atomically(path, picture.getvalue())


def win_rate_cell(result):
    return f"{result.win_rate:.1%} ({100 * result.low:.1f}–{100 * result.high:.1f})"
