"""Named observation features, so that compiled code writes `row[SEAT.hand_size]`, not `row[3]`."""

from collections import namedtuple
from collections.abc import Iterable
from typing import Any

import numpy as np

from gamecore.compiler import Array, compiled
from gamecore.compiling.branches import seldom_run

__all__ = ["feature_names", "features", "flag", "make_room"]

ZERO_AND_ONE = np.array([0, 1], np.float32)


@compiled
def flag(condition: bool) -> float:
    """Give 1 or 0. A plain conversion compiles to a jump, which the processor often guesses wrong."""
    return ZERO_AND_ONE[np.uint8(condition)]


def features(*names: str) -> Any:
    """Number the features of one block. The result is a named tuple of their offsets."""
    return namedtuple("Features", names)(*range(len(names)))


def feature_names(block: Any, owners: Iterable[str]) -> list[str]:
    """Name a block that stands once for each owner: "red held", "red bank", ..."""
    return [f"{owner} {name}" for owner in owners for name in block._fields]


@compiled
def make_room(observation: Array, first_site: int, site_values: int, count: int) -> None:
    """Move the sites' rows up, leaving `count` zeros before them for the features that only some rules add."""
    seldom_run()
    for index in range(first_site + site_values - 1, first_site - 1, -1):
        observation[index + count] = observation[index]
    for index in range(first_site, first_site + count):
        observation[index] = 0
