"""Replaying games into the rows of a Parquet file, a block at a time."""

import json
from collections import defaultdict
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gamecore import contract, driver
from gamecore.compiler import Array, kernel
from gamecore.envs.observer import Observer
from gamecore.errors import InputError
from gamecore.game import Game, copy_states
from kreeda.datasets.sources import PlayedGame

BLOCK_ROWS = 16_384
MOST_VARIANTS = 1000


class DecisionWriter:
    """Keeps the state at each decision until a block is full, and then writes the block as one row group."""

    def __init__(self, file: BinaryIO, first_game: Game, observation: str, forced: bool) -> None:
        self.variants: list[Game] = []
        self.observer = Observer([first_game], observation)
        self.decisions = 0
        self._forced = forced
        self._observers: list[Observer] = []
        self._variant_numbers: dict[str, int] = {}
        self._latest: tuple[Game | None, int] = None, 0
        self._states = np.zeros(BLOCK_ROWS, first_game.state_dtype)
        self._masks = np.zeros((BLOCK_ROWS, len(first_game.action_names)), np.int8)
        self._rows = 0
        self._columns: dict[str, list[Array]] = defaultdict(list)
        text = pa.string()
        self._schema = pa.schema({
            "game": pa.int64(), "step": pa.int32(), "round": pa.int32(), "seat": pa.int8(), "agent": text,
            "observation": pa.list_(pa.from_numpy_dtype(self.observer.dtype), len(self.observer.names)),
            "action_mask": pa.list_(pa.int8(), len(first_game.action_names)),
            "action": pa.int16(), "result": pa.float32(), "ending": text, "variant": pa.int16(),
        })  # fmt: skip
        self._parquet = pq.ParquetWriter(file, self._schema, compression="zstd", write_page_checksum=True)

    def add(self, played: PlayedGame) -> None:
        variant, state, luck = self._variant_of(played), copy_states(played.first_state), played.luck.copy()
        last_steps = np.array([played.forfeited_at.get(seat, len(played.steps)) for seat in range(len(played.agents))])
        steps_done = decisions_done = 0
        while steps_done < len(played.steps):
            steps, first = played.steps[steps_done : steps_done + BLOCK_ROWS - self._rows], self._rows
            places = np.empty(len(steps), np.int64)
            count = _replay(state, played.game.rules, luck, steps, self._states[first:], self._masks[first:], places)
            rows, places = slice(first, first + count), places[:count]
            seats = self._states["actor"][rows].astype(np.int64)
            is_kept = steps_done + places < last_steps[seats]
            if not self._forced:
                is_kept &= self._masks[rows].sum(axis=1) > 1
            for name, values in {
                "row": np.arange(first, first + count),
                "game": np.full(count, played.number),
                "step": decisions_done + np.arange(count),
                "seat": seats,
                "agent": np.array([name.encode(errors="replace").decode() for name in played.agents], object)[seats],
                "action": steps[places],
                "result": np.array(played.results, np.float32)[seats],
                "ending": np.full(count, played.ending, object),
                "variant": np.full(count, variant),
            }.items():
                self._columns[name].append(values[is_kept])
            steps_done, decisions_done, self._rows = steps_done + len(steps), decisions_done + count, first + count
            if self._rows == BLOCK_ROWS:
                self.flush()

    def flush(self) -> None:
        columns: dict[str, Any] = {name: np.concatenate(parts) for name, parts in self._columns.items()}
        rows = columns.pop("row", ())
        self._columns.clear()
        self._rows = 0
        if len(rows):
            columns["observation"] = _as_lists(self._observations(rows, columns["variant"], columns["seat"]))
            columns |= {"action_mask": _as_lists(self._masks[rows]), "round": self._states["round_number"][rows]}
            self._parquet.write_table(pa.table(columns, self._schema))
            self.decisions += len(rows)

    def close(self) -> None:
        self._parquet.close()

    def _observations(self, rows: Array, variants: Array, seats: Array) -> Array:
        observations = np.empty((len(rows), len(self.observer.names)), self.observer.dtype)
        firsts = np.flatnonzero(np.diff(variants, prepend=-1)).tolist()
        for part in map(slice, firsts, [*firsts[1:], len(rows)]):
            observer = self._observers[variants[part.start]]
            observer.observe(self._states, rows[part], np.zeros_like(rows[part]), seats[part], observations[part])
        return observations

    def _variant_of(self, played: PlayedGame) -> int:
        """Records may differ in their options, as long as their rows have the same columns."""
        game = played.game
        if game is not self._latest[0]:
            key = json.dumps([game.rule_set, game.resolved_options()])
            if key not in self._variant_numbers:
                observer = Observer([game], self.observer.form)
                if (observer.names, game.action_names) != (self.observer.names, self.observer.variants[0].action_names):
                    raise InputError("has other observations or actions than the games before it")
                if len(self.variants) == MOST_VARIANTS:
                    raise InputError(f"is past the limit of {MOST_VARIANTS:,} different sets of options")
                self._variant_numbers[key] = len(self.variants)
                self.variants.append(game)
                self._observers.append(observer)
            self._latest = game, self._variant_numbers[key]
        return self._latest[1]


def _as_lists(rows: Array) -> pa.FixedSizeListArray:
    return pa.FixedSizeListArray.from_arrays(rows.reshape(-1), rows.shape[1])


@kernel
def _replay(state: Array, rules: Array, luck: Array, steps: Array, states: Array, masks: Array, places: Array) -> int:
    """Play the steps. Note the state, the mask and the place of each decision, and return their number."""
    count = 0
    for place in range(len(steps)):
        if len(luck):
            driver.resolve_chance(state[0], rules[0], luck)
        if state[0].actor >= 0:
            states[count], places[count] = state[0], place
            driver.write_mask(state[0], rules[0], np.int64(state[0].actor), masks[count])  # type: ignore[arg-type]
            count += 1
        contract.apply(state[0], rules[0], steps[place])
    return count
