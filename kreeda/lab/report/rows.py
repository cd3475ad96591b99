"""The table with one row for each game of the main experiment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from gamecore.storage.checksums import Arrays
from kreeda.lab.design.experiments import Condition
from kreeda.lab.design.lineups import MAIN
from kreeda.lab.design.variants import Variant
from kreeda.lab.listeners import listener_for
from kreeda.reports import TableWriter

GAMES_STEM = "games"
MOST_ROWS_IN_MEMORY = 500_000
NO_WINNER = -1
GENERIC_COUNTS = ("rounds", "capped", "turns", "decisions", "real_decisions")


class GameRows:
    """Writes the rows into `folder` as they come, inside a `with` block. Without a folder they are `kept`, if few."""

    def __init__(self, folder: Path | None, variants: Sequence[Variant], conditions: Sequence[Condition]) -> None:
        self._variants, self._conditions = variants, conditions
        self._writer = folder and TableWriter(folder / GAMES_STEM)
        self._count = 0
        self.kept: list[pa.Table] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        if self._writer:
            self._writer.__exit__(*error)

    def write(self, variant: int, first: int, games: Arrays) -> None:
        seats = max(one.game.players for one in self._variants)
        rows = game_rows(self._variants[variant].name, self._conditions[variant], first, games, seats)
        self._count += len(rows)
        if self._writer:
            self._writer.write(rows)
        elif self._count <= MOST_ROWS_IN_MEMORY:
            self.kept.append(rows)
        else:
            self.kept.clear()


def game_rows(name: str, condition: Condition, first: int, games: Arrays, seats: int) -> pa.Table:
    """Every variant gets the same columns: those of seats that it lacks are empty."""
    listener, wins = listener_for(condition.game), games["wins"]
    columns: dict[str, Any] = {
        "variant": pa.repeat(name, len(wins)),
        "seed": np.full(len(wins), condition.seed, np.uint64),
        "deal": np.arange(first, first + len(wins)),
        "winner": np.where(games["capped"], NO_WINNER, wins.argmax(axis=1)),
        **{key: games[key] for key in (*GENERIC_COUNTS, *listener.counted)},
    }
    if listener.knows_standings:
        columns["lead_changes"] = games["lead_changes"]
    labels: Sequence[str] = [one.label for one in condition.lineup.tiers[MAIN]]
    for key, values in {"win": wins, "agent": np.array(labels)[games["seatings"]], **listener.words(games)}.items():
        if values.ndim == 1:
            columns[key] = values
            continue
        by_seat = [pa.array(column) for column in values.T]
        by_seat += [pa.nulls(len(wins), by_seat[0].type)] * (seats - len(by_seat))
        columns |= {f"{key}_{seat}": column for seat, column in enumerate(by_seat)}
    return pa.table(columns)
