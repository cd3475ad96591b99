"""Eight numbers that compiled code works on at once, such as one for each colour or seat.

Lanes take `+ - * / >> & | ~` and comparisons, with each other or with a single number, and none of
it can branch. In plain Python they are NumPy arrays. Compiled, they are one vector register: of
flags, of 32-bit numbers, or of 64-bit ones if they were read from such, as sets are. A single
number takes the width of the lanes that it meets; between two single numbers, `where` gives 32 bits.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from gamecore.compiler import Array
from gamecore.compiling import vectors
from gamecore.compiling.vectors import LANES as LANES
from gamecore.compiling.vectors import compiled_as

Lanes: TypeAlias = Any


@compiled_as(vectors.lane_numbers)
def lane_numbers() -> Lanes:
    return np.arange(LANES)


@compiled_as(vectors.lanes)
def lanes(values: Array) -> Lanes:
    """Read the start of a contiguous array. Lanes past its end are 0."""
    return lanes_of(values[:LANES].tolist())


@compiled_as(vectors.lanes_of)
def lanes_of(values: Sequence[int]) -> Lanes:
    """Put a tuple of sets into the first lanes, and 0 into the others."""
    return np.array([*values, *[0] * (LANES - len(values))])


@compiled_as(vectors.load)
def load(values: Array, first: int) -> Lanes:
    """Read eight values of a contiguous array, which must all exist."""
    return lanes(values[first + np.arange(LANES)])


@compiled_as(vectors.store)
def store(target: Array, first: int, values: Lanes, count: int) -> None:
    """Write the first `count` lanes, a constant number, into a contiguous array."""
    target[first + np.arange(count)] = values[:count]


@compiled_as(vectors.lane)
def lane(values: Lanes, number: int) -> Any:
    return values[number]


@compiled_as(vectors.where)
def where(flags: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(flags, chosen, otherwise)


@compiled_as(vectors.total)
def total(values: Lanes) -> int:
    """Add up whole numbers, or count flags."""
    return int(values.sum())


@compiled_as(vectors.union)
def union(sets: Lanes) -> int:
    return int(np.bitwise_or.reduce(sets))


@compiled_as(vectors.write_rows)
def write_rows(target: Array, first: int, row_size: int, rows: int, top_lane: int, columns: Sequence[Lanes]) -> None:
    """Write a row of float32 for each of the first `rows` lanes, starting with `top_lane` and going round."""
    for number in range(rows):
        at = first + (number - top_lane) % rows * row_size
        target[at : at + len(columns)] = [column[number] for column in columns]
