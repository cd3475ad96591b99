"""Telling the user how far a long compilation has got."""

import contextlib
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import Any

Function = Callable[..., Any]

LONG = 30  # functions to compile, which take a few seconds
STEPS = 5

_compiled: set[Function] = set()  # or loaded from the cache
_reports: list["Report"] = []


class Report:
    """A line that grows as the work goes on, which suits a terminal, a log and a notebook alike."""

    def __init__(self, functions: Collection[Function]) -> None:
        self._left, self._count, self._steps, self._began = set(functions), len(functions), 0, time.monotonic()
        [(package, _)] = Counter(".".join(one.__module__.split(".")[:2]) for one in functions).most_common(1)
        _say(f"Compiling {package} (only once):")

    def advance(self, done: Collection[Function]) -> None:
        self._left.difference_update(done)
        steps = STEPS * (self._count - len(self._left)) // (self._count + 1)  # the machine code is still to come
        if steps > self._steps:
            self._steps = steps
            _say(f" {steps / STEPS:.0%}")

    def end(self, has_failed: bool) -> None:
        _say("\n" if has_failed else f" done in {time.monotonic() - self._began:.0f} s\n")


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


def note_compiled(functions: Collection[Function]) -> None:
    _compiled.update(functions)
    for report in _reports:
        report.advance(functions)


def is_long(functions: Collection[Function]) -> bool:
    return len(set(functions) - _compiled) >= LONG


@contextlib.contextmanager
def shown(functions: Collection[Function]) -> Iterator[None]:
    """Report on these functions, unless they are part of a larger piece that is reported on."""
    if _reports:
        yield
        return
    _reports.append(Report(set(functions) - _compiled))
    has_failed = True
    try:
        yield
        has_failed = False
    finally:
        _reports.pop().end(has_failed)
