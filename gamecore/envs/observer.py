"""The two forms of observation, full and compact, behind one interface that every env uses."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from gamecore import contract, driver
from gamecore.compact import LAYOUT, build_layouts, expand_rows, write_compact
from gamecore.compiler import Array, kernel
from gamecore.compiling.rehearsals import rehearse
from gamecore.contract import MAX_SEATS
from gamecore.errors import InputError, unknown
from gamecore.game import Game, join_records
from gamecore.schema import plain_name

FORMS = ("full", "compact")
FIRST = np.zeros(1, np.int64)
NO_FULL_ROWS, NO_COMPACT_ROWS = np.empty((0, 0), np.float32), np.empty((0, 0), np.uint8)


class Observer:
    """Writes observations of one form, for any of some variants that share their features."""

    def __init__(self, variants: Sequence[Game], form: str = "full") -> None:
        self.variants, self.form = list(variants), plain_name(form)
        if self.form not in FORMS:
            raise unknown("value for observation", form, FORMS)
        self.is_compact = self.form == "compact"
        self.dtype = np.dtype(np.uint8 if self.is_compact else np.float32)
        self.names = self.variants[0].observation_names
        if self.is_compact:
            self.names, self._highs, self.layouts = build_layouts(variants)
        else:
            self.layouts = np.empty((0, MAX_SEATS), LAYOUT)
        game = self.variants[0]
        rehearse("gamecore.envs.observer:look_at_nothing", game.name)
        for other in self.variants[1:]:
            if (other.observation_names, other.action_names) != (game.observation_names, game.action_names):
                raise InputError(f"{game} and {other} differ in their observations or actions, so cannot share an env")

    def __reduce__(self) -> tuple[Any, ...]:
        return Observer, (self.variants, self.form)

    @cached_property
    def rules(self) -> Array:
        return self.variants[0].rules if len(self.variants) == 1 else join_records([one.rules for one in self.variants])

    def space(self, copies: int = 1) -> spaces.Box:
        if self.is_compact:
            return spaces.Box(0, np.tile(self._highs, copies), dtype=np.uint8)
        high = max(variant.observation_high for variant in self.variants)
        return spaces.Box(0.0, high, (copies * len(self.names),), np.float32)

    def kernel_rows(self, rows: Array) -> tuple[Array, Array]:
        """Kernels take a table of rows for each form, and fill the one that has any. So one compile serves both."""
        return (NO_FULL_ROWS, rows) if self.is_compact else (rows, NO_COMPACT_ROWS)

    def observe(self, states: Array, slots: Array, variants: Array, seats: Array, out: Array | None = None) -> Array:
        """Give a row for each i: what `seats[i]` sees of `states[slots[i]]`, under the variant `variants[i]`."""
        rows = np.empty((len(slots), len(self.names)), self.dtype) if out is None else out
        _observe(states, self.rules, self.layouts, slots, variants, seats, *self.kernel_rows(rows))
        return rows

    def observe_one(self, state: Array, seat: int) -> Array:
        if not self.is_compact:
            return self.variants[0].observation(state, seat)
        return self.observe(state, FIRST, FIRST, np.array([seat], np.int64))[0]

    def expand(self, compact: object) -> Array:
        """Turn compact observations, in an array of any shape that ends with their features, into full ones."""
        if not self.is_compact:
            return self._compact.expand(compact)
        rows, game = _as_bytes(compact, len(self.names)), self.variants[0]
        full = np.empty((*rows.shape[:-1], len(game.observation_names)), np.float32)
        flat, blank = rows.reshape(-1, len(self.names)), np.zeros(1, game.state_dtype)
        misfit = expand_rows(blank, self.rules, self.layouts, flat, full.reshape(-1, full.shape[-1]))
        if misfit >= 0:
            raise InputError(f"row {misfit} is no compact observation of these rules: {self._misfit(flat[misfit])}")
        return full

    @cached_property
    def _compact(self) -> "Observer":
        return Observer(self.variants, "compact")

    def _misfit(self, row: Array) -> str:
        """Name an option that the row has and no variant has, if there is one."""
        first_seats = self.layouts[:, 0]
        advice, variant = "give the options of the env that it came from", len(row) - 2
        for at in reversed(range(int(first_seats["copied"].max()), variant)):
            if row[at] not in first_seats["add"][:, at]:
                return f"it has {self.names[at]} = {row[at]}; {advice}"
        if row[variant] not in (marks := first_seats["add"][:, variant]):
            found = f"it has variant = {row[variant]} and not {marks[0]}"
            return f"{found}, so it was made on another board or with other options; {advice}"
        return "a value is past its bound"


def as_floats(space: Any) -> spaces.Box:
    """Stable-Baselines3 stores observations in their space's type, even after a wrapper has normalised them."""
    return spaces.Box(space.low.astype(np.float32), space.high.astype(np.float32), dtype=np.float32)


def _as_bytes(compact: object, size: int) -> Array:
    """Take any type of number, since libraries often store observations as floats."""
    try:
        given = np.asarray(compact)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"compact observations should be an array: {error}") from None
    if given.dtype.kind not in "iuf" or given.shape[-1:] != (size,):
        raise InputError(f"a compact observation has {size} numbers; this is {given.dtype} of shape {given.shape}")
    with np.errstate(invalid="ignore"):
        rows = np.require(given, np.uint8, ["C", "W"])
    if given.dtype != np.uint8 and not np.array_equal(rows, given):
        raise InputError("a compact observation holds whole numbers from 0 to 255; these have been scaled or changed")
    return rows


@kernel
def _observe(
    states: Array, rules: Array, layouts: Array, slots: Array, variants: Array, seats: Array,
    full: Array, compact: Array,
) -> None:  # fmt: skip
    for index in range(len(slots)):
        if len(compact):
            write_compact(states, slots[index], layouts[variants[index], seats[index]], compact[index])
        else:
            driver.write_observation(states[slots[index]], rules[variants[index]], seats[index], full[index])


def look_at_nothing(game: Game) -> None:
    """Compile all that an env needs of a game but `apply`, which takes the longest."""
    _look(np.zeros(0, game.state_dtype), game.rules, np.empty(0, np.int8), np.empty(0, np.float32), FIRST[:0])


@kernel
def _look(states: Array, rules: Array, mask: Array, observation: Array, numbers: Array) -> None:
    for state in states:
        driver.write_observation(state, rules[0], state.actor, observation)
        driver.write_mask(state, rules[0], state.actor, mask)
        contract.chance_weights(state, rules[0], numbers, numbers)
