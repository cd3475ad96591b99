"""What a variant changes, in words."""

from collections.abc import Mapping
from typing import Any

from gamecore.game import Game
from gamecore.reading.data_tables import DataTable, Difference
from kreeda.rule_tools.writing import toml_value

MOST_LINES = 40  # for one board or deck
LONGEST_VALUE = 160


def describe_changes(game: Game, base: Game, changes: Mapping[str, Any]) -> list[str]:
    lines = []
    for key, value in changes.items():
        new, old = getattr(game.options, key, None), getattr(base.options, key, None)
        if isinstance(new, DataTable) and isinstance(old, DataTable):
            lines += _table_changes(key, new, old)
        elif key in game.data_options:
            lines.append(f"{key}: replaced")
        else:
            lines.append(f"{key}: unset" if value is None else f"{key} = {toml_value(value)}")
    return lines


def _table_changes(key: str, new: DataTable, usual: DataTable) -> list[str]:
    """Compare with the usual table, unless this is another built-in one with a few changes."""
    tables = {"": usual} | {name: type(new).model_validate(name) for name in new.built_in_names()}
    counts = {name: len(new.differences(table)) for name, table in tables.items()}
    nearest = min(counts, key=counts.__getitem__)
    if new == tables[nearest]:
        return [f"{key} = {toml_value(nearest)}"]
    nearest = nearest if 2 * counts[nearest] < len(getattr(new, new.rows.key)) else ""
    old, origin = tables[nearest], nearest and f", from {nearest}"
    found = [_in_words(difference) for difference in new.differences(old)] or ["in another order"]
    more = [f"and {len(found) - MOST_LINES} more"] if len(found) > MOST_LINES else []
    return [f"{key}{origin}{_row_counts(new, old)}:", *(f"  {line}" for line in found[:MOST_LINES] + more)]


def _row_counts(new: DataTable, old: DataTable) -> str:
    now, before = (len(getattr(table, new.rows.key)) for table in (new, old))
    return "" if now == before else f" ({new.rows.key}: {now}, where the base has {before})"


def _in_words(difference: Difference) -> str:
    place, before, after = difference
    if after is None:
        return f"{place}: removed"
    if isinstance(before, Mapping):
        return f"{place}: now {_shown(after)}"
    return f"{place}: added, {_shown(after)}" if before is None else f"{place} = {_shown(after)} (was {_shown(before)})"


def _shown(value: object) -> str:
    if isinstance(value, Mapping):
        value = {key: item for key, item in value.items() if item not in ("", [])}
    text = toml_value(value)
    return text if len(text) <= LONGEST_VALUE else text[: LONGEST_VALUE - 1] + "…"
