"""The one error that a user's mistake raises, and the wording that goes with it."""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

MOST_LISTED = 14


class InputError(ValueError):
    """A mistake in what a user gave us. The message is one line that names the cause."""


class FaultIn(InputError):
    """A mistake with its place: a file, a key, a step or an agent."""

    def __init__(self, source: object, cause: object) -> None:
        self.source, self.cause = str(source), str(cause)
        super().__init__(f"{source}: {cause}")

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return FaultIn, (self.source, self.cause)


def require(condition: object, fault: str) -> None:
    if not condition:
        raise InputError(fault)


@contextlib.contextmanager
def faults_in(source: object) -> Iterator[None]:
    """Begin the message of any InputError with where the mistake is: a file, a key or a step."""
    try:
        yield
    except InputError as error:
        raise FaultIn(source, error) from error.__cause__


@contextlib.contextmanager
def muted(log: logging.Logger) -> Iterator[None]:
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def unknown(kind: str, word: object, choices: Iterable[str]) -> InputError:
    """Build the error for a name that is not among `choices`, with the nearest one as a hint."""
    names = list(choices)
    nearest = get_close_matches(str(word), names, n=1)
    if nearest:
        hint = f"; did you mean {nearest[0]!r}?"
    elif 0 < len(names) <= MOST_LISTED:
        hint = f"; choose from {', '.join(names)}"
    else:
        hint = ""
    return InputError(f"unknown {kind} {shorten(word)}{hint}")


def shorten(value: object, width: int = 60) -> str:
    """Quote a user's value so that it fits in a one-line message."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        text = "a huge number"
    return text if len(text) <= width else text[: width - 1] + "…"
