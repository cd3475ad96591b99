"""Restricted play: a table of the actions that one seat may not use, by the phase of the game."""

from typing import Any

import numpy as np
from numba.extending import overload

from gamecore.compiler import INNER_OPTIONS, Array, Record, compiled

NOTHING_BARRED = np.zeros((0, 0), np.bool_)


def phase_of(state: Record) -> int:
    """Give the state's field `phase`. A game that has no such field is always in phase 0."""
    return int(state.phase) if "phase" in state.dtype.names else 0


@overload(phase_of, jit_options=INNER_OPTIONS, strict=False)
def _compile_phase_of(state: Any) -> Any:
    return (lambda state: np.int64(state.phase)) if "phase" in state.fields else (lambda state: 0)


@compiled
def is_barred(state: Record, barred: Array, action: int) -> bool:
    """Look an action up in `barred`, which is [phase, action]. A table of one row holds for every phase."""
    phase = phase_of(state) if len(barred) > 1 else 0
    return 0 <= phase < len(barred) and barred[phase, action]
