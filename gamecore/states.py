"""Reading and copying states, each an array of one record."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gamecore.compiler import Array


class Sentence(NamedTuple):
    text: str
    state: Array  # just after it, which may be part way through what a step sets off


def actor_of(state: Array) -> int:
    return int(state["actor"][0])


def copy_states(states: Array, times: int = 1) -> Array:
    """Copy records as bytes: NumPy would go field by field, and leave the padding undefined."""
    return np.frombuffer(bytearray(states.tobytes() * times), states.dtype)


def join_records(parts: Sequence[Array]) -> Array:
    """Join arrays of records as bytes, for the same reason."""
    return np.frombuffer(bytearray(b"".join(part.tobytes() for part in parts)), parts[0].dtype)
