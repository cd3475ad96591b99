"""Boards and decks: tables that may be given by name, in full, or as changes to another."""

import copy
import functools
import random
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError, model_validator

from gamecore.errors import InputError, faults_in, require, shorten, unknown
from gamecore.reading.settings_files import read_settings_file
from gamecore.schema import Schema, Whole, parse, plain_keys, plain_name

Table = dict[str, Any]
Item = TypeVar("Item")

SHUFFLED = re.compile(r"shuffled_?:_?(\d{1,18})(?::_?(\w+))?")
CHANGED = ", changed"
LONGEST_NAME = 80
MOST_KEYS_APART = 3  # a row that differs in more is told as one difference


class Rows(NamedTuple):
    """A table's one list of tables, such as a board's events."""

    key: str
    schema: type[Schema]
    noun: str
    known_by: str = ""  # the key that tells rows apart; if there is none, their `number` from 1 does


class Difference(NamedTuple):
    """What is None was not there before, or is there no longer."""

    place: str
    before: Any
    after: Any


class DataTable(Schema):
    """A board or a deck. It has a `name` and one list of rows."""

    kind: ClassVar[str]
    folder: ClassVar[Path]  # of the built-in ones
    default: ClassVar[str]
    rows: ClassVar[Rows]

    @classmethod
    def shuffled(cls, table: Table, number: int) -> Table:
        """Deal anew the parts of a built-in table that the rule book leaves open."""
        raise InputError(f"there is no series of shuffled {cls.kind}s for this game")

    @classmethod
    def row_name(cls, typed: object) -> object:
        try:
            return TypeAdapter(Whole).validate_python(typed)
        except ValidationError:
            raise InputError(f"a {cls.rows.noun} is known by its number, not by {shorten(typed)}") from None

    @classmethod
    def changed_row(cls, row: Table, changes: Table) -> Table:
        return overlay(row, changes)

    def warnings(self) -> list[str]:
        """Name what is allowed, but more likely a slip than meant."""
        return []

    @classmethod
    def built_in_names(cls) -> list[str]:
        return list(_built_in_tables(cls.folder))

    @classmethod
    def is_change(cls, value: object) -> bool:
        """Tell changes from a whole table, which lists its rows and names no `base`."""
        if not isinstance(value, Mapping):
            return False
        table = plain_keys(value, cls.model_fields)
        rows = table.get(cls.rows.key, {})
        numbered = isinstance(rows, list) and any(isinstance(row, Mapping) and "number" in row for row in rows)
        return "base" in table or isinstance(rows, Mapping) or numbered

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, value: Any) -> Any:
        """This opens no file that `value` names, for it may be a stranger's."""
        if isinstance(value, str):
            return cls._built_in(value)
        return cls._with_changes(plain_keys(value, cls.model_fields)) if cls.is_change(value) else value

    @classmethod
    def _built_in(cls, name: str) -> Table:
        tables, plain = _built_in_tables(cls.folder), plain_name(name)
        series = SHUFFLED.fullmatch(plain)
        require(series or not plain.startswith("shuffle"), f"write shuffled:N, with N from 0, not {shorten(name)}")
        original = (series[2] or cls.default) if series else plain
        if original not in tables:
            raise unknown(cls.kind, original if series else name, tables)
        table = copy.deepcopy(tables[original])
        if not series:
            return table
        title = f"{table['name']}, shuffled {int(series[1])}"
        return cls.shuffled(table, int(series[1])) | {"name": title, "reconstructed": True}

    @classmethod
    def _with_changes(cls, changes: Table) -> Table:
        base = changes.pop("base", cls.default)
        if isinstance(base, str) and Path(base).suffix:
            raise InputError(f"base: only a file, or a Path from Python, may name a file such as {shorten(base)}")
        before = parse(cls, base, "base").model_dump(mode="json")
        loose = [key for key, value in changes.items() if key not in cls.model_fields and isinstance(value, Mapping)]
        named = [*cls._named_rows(changes.pop(cls.rows.key, {})), *((key, changes.pop(key)) for key in loose)]
        after = overlay(before, changes) | {cls.rows.key: cls._changed_rows(cls._rows_by_name(before), named)}
        if after != before and "name" not in changes:
            after["name"] = before["name"].removesuffix(CHANGED)[: LONGEST_NAME - len(CHANGED)] + CHANGED
        return after

    @classmethod
    def _named_rows(cls, rows: object) -> Iterator[tuple[object, object]]:
        if isinstance(rows, Mapping):
            yield from rows.items()
            return
        key = cls.rows.known_by or "number"
        for row in rows if isinstance(rows, list | tuple) else [rows]:
            fields = plain_keys(row) if isinstance(row, Mapping) else {}
            require(key in fields, f"{cls.rows.key}: each change is a table that gives its {key}, not {shorten(row)}")
            yield fields.pop(key), fields

    @classmethod
    def _rows_by_name(cls, table: Table) -> dict[object, Table]:
        key = cls.rows.known_by
        return {row[key] if key else number: row for number, row in enumerate(table[cls.rows.key], 1)}

    @classmethod
    def _changed_rows(cls, rows: dict[object, Table], named: Iterable[tuple[object, object]]) -> list[Table]:
        _, schema, noun, known_by = cls.rows
        seen = set()
        for typed, given in named:
            name = cls.row_name(typed)
            require(name not in seen, f"{noun} {name!r} is changed twice")
            seen.add(name)
            with faults_in(f"{noun} {name!r}"):
                if not isinstance(given, Mapping):
                    raise InputError(f"should be a table of what changes, not {shorten(given)}")
                changes = plain_keys(given, schema.model_fields)
                removed = parse(_Removal, {"remove": changes.pop("remove", False)}).remove
                if name not in rows:
                    cls._check_new_row(name, changes, removed, rows)
                    rows[name] = {known_by: name} | changes
                elif removed:
                    del rows[name]
                else:
                    rows[name] = cls.changed_row(rows[name], changes)
        return list(rows.values())

    @classmethod
    def _check_new_row(cls, name: object, row: Table, removed: bool, known: Iterable[object]) -> None:
        _, schema, noun, known_by = cls.rows
        lacking = [key for key, field in schema.model_fields.items() if field.is_required() and key not in row]
        lacking = [key for key in lacking if key != known_by]
        if removed or lacking or not known_by:
            fault = unknown(noun, name, map(str, known)) if isinstance(name, str) else "the base has nothing there"
            needs = f" (a new one needs its {' and '.join(lacking)})" if lacking and not removed else ""
            raise InputError(f"{fault}{needs}")

    def differences(self, base: "DataTable") -> list[Difference]:
        before, after = base.model_dump(mode="json"), self.model_dump(mode="json")
        old_rows, new_rows = self._rows_by_name(before), self._rows_by_name(after)
        found = [one for one in _differing_keys(before, after) if one.place != self.rows.key]
        for name in old_rows | new_rows:
            place, old, new = f"{self.rows.noun} {name}", old_rows.get(name), new_rows.get(name)
            keys = _differing_keys(old or {}, new or {})
            if old and new and len(keys) <= MOST_KEYS_APART:
                found += [one._replace(place=f"{place}: {one.place}") for one in keys]
            else:
                found.append(Difference(place, old, new))
        return found


class _Removal(Schema):
    remove: bool


def _differing_keys(before: Table, after: Table) -> list[Difference]:
    pairs = (Difference(key, before.get(key), after.get(key)) for key in before | after)
    return [pair for pair in pairs if pair.before != pair.after]


def overlay(lower: Table, upper: Table) -> Table:
    """Lay one table over another. Tables within them are joined; anything else is replaced."""
    tables = [key for key in upper if isinstance(upper[key], Mapping) and isinstance(lower.get(key), Mapping)]
    return lower | upper | {key: overlay(dict(lower[key]), dict(upper[key])) for key in tables}


def shuffle(items: Iterable[Item], luck: random.Random) -> list[Item]:
    """Shuffle alike in every Python: of a generator's methods, only `random` is promised to stay."""
    return sorted(items, key=lambda _: luck.random())


@functools.cache
def _built_in_tables(folder: Path) -> dict[str, Table]:
    return {file.stem: read_settings_file(file).table for file in sorted(folder.glob("*.toml"))}
