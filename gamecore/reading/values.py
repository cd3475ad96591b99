"""A value, or several, as typed after `OPTION=`: reading it, and writing it for a reader."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gamecore.errors import InputError, shorten
from gamecore.reading.typed_toml import GROUPED_NUMBER, parse_strict_toml, refuse_unclear_commas
from gamecore.schema import UNSET

WHOLE_RANGE = re.compile(r"(-?\d{1,18})\s*(?:\.{2,3}|…)\s*(-?\d{1,18})|(\d{1,18})\s*[-–]\s*(\d{1,18})")


def read_value(text: str) -> Any:
    """Read a value as TOML where it is that; else as a word, or a list of words with commas."""
    if (table := parse_strict_toml(f"value = {text}")) is not None:
        return table["value"]
    listed = text.strip().removeprefix("[").removesuffix("]")
    if listed != text.strip():
        refuse_unclear_commas(listed)
    words = [word.strip(" '\"") for word in split_at_commas(listed)]
    return words if len(words) > 1 else text.strip()


def split_at_commas(text: str) -> list[str]:
    """Split a list, but not a number such as 1,000 or 1,00,000, whose parts would begin with zeros."""
    if re.fullmatch(GROUPED_NUMBER, text.strip()) and ",0" in text:
        return [text.strip()]
    refuse_unclear_commas(text)
    return [word.strip() for word in text.split(",")]


def read_values(text: str) -> Sequence[Any]:
    """Read "2,3,4", "2..5", "[red,blue],[green,gray]" or "red,blue;green,gray"."""
    text = text.strip()
    if found := WHOLE_RANGE.fullmatch(text):
        first, last = sorted(int(number) for number in found.groups() if number)
        return range(first, last + 1)
    pieces = _split_outside_brackets(text, ";")
    if len(pieces) == 1:
        pieces = _split_outside_brackets(text, ",") if re.search(r"[\[{]", text) else split_at_commas(text.rstrip(", "))
    if len(pieces) == 1 and re.fullmatch(r"\d+(\s+\d+)+", text):
        pieces = text.split()
    if len(pieces) == 1 and text[:1] + text[-1:] == "[]":
        inside = read_values(text[1:-1])
        if not all(isinstance(value, str) for value in inside):  # a list of words is one value, such as `sides`
            return inside
    words = {"true": True, "false": False}
    return [words.get(piece.lower(), read_value(piece)) for piece in pieces]


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    pieces, depth = [""], 0
    for letter in text.rstrip(separator + " "):
        depth += (letter in "[{") - (letter in "]}")
        if letter == separator and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += letter
    if depth:
        raise InputError(f"vary: the brackets do not match in {shorten(text)}")
    return [piece.strip() for piece in pieces]


def varied_settings(given: object) -> Iterator[tuple[str, Any]]:
    """Give each name with what is written for it, from {name: values} or from texts such as "win_cards=2,3"."""
    if isinstance(given, Mapping):
        yield from given.items()
    elif given is not None:
        for setting in given if isinstance(given, list | tuple) else [given]:
            key, equals, text = str(setting).partition("=")
            if not equals:
                raise InputError(f"vary takes OPTION=VALUES, such as max_rounds=50,100, not {shorten(setting)}")
            yield key, text


def describe_changes(changes: Mapping[str, Any]) -> list[str]:
    return [f"{key}={describe_value(value)}" for key, value in changes.items()]


def describe_value(value: object) -> str:
    if isinstance(value, Mapping):
        is_small = len(value) <= 3 and all(isinstance(item, int) for item in value.values())
        return str(value.get("name", f"{{{','.join(describe_changes(value))}}}" if is_small else "a table"))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(describe_value, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return UNSET
    return Path(value).name if isinstance(value, os.PathLike) else str(value)
