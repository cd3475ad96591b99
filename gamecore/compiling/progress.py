"""Telling the user how far a long compilation has got."""

import contextlib
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import Any

from gamecore.compiling.fingerprints import Fingerprint

Function = Callable[..., Any]

LONG = 30  # functions to compile, which take a few seconds
STEPS = 5

_compiled: set[Function] = set()  # or loaded from the cache
_reports: list["Report"] = []


class Report:
    """A line that grows as the work goes on, which suits a terminal, a log and a notebook alike."""

    def __init__(self, functions: Collection[Function]) -> None:
        self._left, self._began = set(functions), time.monotonic()
        self._count = self._steps = 0  # no count until the work turns out to be long

    def announce(self, functions: Collection[Function]) -> None:
        if not self._count:
            self._count = len(self._left)
            [(package, _)] = Counter(".".join(one.__module__.split(".")[:2]) for one in functions).most_common(1)
            _say(f"Compiling {package} (only once):")

    def advance(self, done: Collection[Function]) -> None:
        self._left.difference_update(done)
        steps = STEPS * (self._count - len(self._left)) // (self._count + 1)  # the machine code is still to come
        if steps > self._steps:
            self._steps = steps
            _say(f" {steps / STEPS:.0%}")

    def end(self, has_failed: bool) -> None:
        if self._count:
            _say("\n" if has_failed else f" done in {time.monotonic() - self._began:.0f} s\n")


def _say(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)


def note_compiled(functions: Collection[Function]) -> None:
    _compiled.update(functions)
    for report in _reports:
        report.advance(functions)


@contextlib.contextmanager
def shown(kernel: Fingerprint) -> Iterator[bool]:
    """Say whether a kernel has much to compile. A loop over a game has one line, with the game's functions in it."""
    begins_report = bool(kernel.supplied) and not _reports
    if begins_report:
        _reports.append(Report(kernel.functions - _compiled))
    is_long = bool(_reports) and len(kernel.own_functions - _compiled) >= LONG
    has_failed = True
    try:
        if is_long:
            _reports[0].announce(kernel.own_functions - _compiled)
        yield is_long
        has_failed = False
    finally:
        if begins_report:
            _reports.pop().end(has_failed)
