"""Passing on what a bot prints, as text and within a limit."""

import sys
from collections import Counter
from collections.abc import Iterable

from agents.bots.keys import without_keys
from gamecore.showing.svg import printable

MOST_ECHOED = 16 * 1024  # of each bot's output


def echo(echoed: Counter[str], label: str, data: bytes) -> None:
    """`echoed` counts the bytes that each bot has printed so far."""
    room = MOST_ECHOED - echoed[label]
    echoed[label] += len(data)
    lines = without_keys(data[: max(room, 0)].decode(errors="replace")).expandtabs().splitlines()
    if 0 <= room < len(data):
        lines.append("(the rest of its output is not shown)")
    print_as_text(f"[{label}] {line}" for line in lines)


def print_as_text(lines: Iterable[str]) -> None:
    """Write to stderr, without anything that the terminal would obey."""
    for line in lines:
        print(printable(line), file=sys.stderr)
