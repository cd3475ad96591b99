"""Options that take one number for all, or a number for each seat or colour."""

import functools
import re
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, create_model

from gamecore.errors import InputError, faults_in
from gamecore.schema import Schema, Whole, parse


def whole_number(value: object, least: int, most: int) -> int:
    return int(_checked(value, _bounded(least, most)))


def number_or_list(value: object, least: int, most: int) -> int | tuple[int, ...]:
    """Read 2, [2, 2, 3] or "2, 2, 3"."""
    if isinstance(value, str) and len(words := re.findall(r"[^\s,;\[\]()]+", value)) > 1:
        value = words
    if not isinstance(value, list | tuple | np.ndarray):
        return whole_number(value, least, most)
    numbers = []
    for seat, number in enumerate(list(value)):
        with faults_in(f"seat {seat}"):
            numbers.append(whole_number(number, least, most))
    return tuple(numbers)


def as_table(value: object) -> object:
    """Read "purple=1, red: 2", with or without braces, as a table; keep anything else."""
    pair = r"""["']?(\w+)["']?\s*[=: ]\s*(-?\d+)"""
    if not (isinstance(value, str) and re.fullmatch(rf"\s*{{?\s*({pair}[\s,;]*)+}}?\s*", value)):
        return value
    pairs = re.findall(pair, value)
    if len(dict(pairs)) < len(pairs):
        raise InputError(f"a name is given twice in {value!r}")
    return dict(pairs)


def table_of(table: Mapping[Any, Any], names: Any, least: int, most: int) -> dict[str, int]:
    """Check a table of numbers whose keys have the type `names`."""
    return dict(_checked(table, dict[names, _bounded(least, most)]))  # type: ignore[misc]


@functools.cache
def _bounded(least: int, most: int) -> Any:
    return Annotated[Whole, Field(ge=least, le=most)]


@functools.cache
def _holder(annotation: Any) -> type[Schema]:
    return create_model("Amount", __base__=Schema, amount=(annotation, ...))


def _checked(value: object, annotation: Any) -> Any:
    """Check it as a field of a schema, so that it is read and refused in the same words as any other option."""
    return parse(_holder(annotation), {"amount": value}, origins={"amount": ""}).amount  # type: ignore[attr-defined]
