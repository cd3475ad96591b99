"""From a rule set's name or a rule file, plus single options, to checked options."""

import copy
import functools
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gamecore.errors import InputError, faults_in, shorten, unknown
from gamecore.files import StrPath
from gamecore.reading.settings_files import WINDOWS_SEPARATORS as WINDOWS_SEPARATORS
from gamecore.reading.settings_files import Configurable, SettingsFile, read_settings_file
from gamecore.reading.settings_files import looks_like_path as looks_like_path
from gamecore.schema import Schema, UnknownKey, parse, plain_keys, plain_name

RULE_FILE_FORMAT = 1
HEADER_KEYS = ("format", "game", "base")


def resolve_options(game: type[Configurable], rules: StrPath | None, overrides: Mapping[str, Any]) -> tuple[str, Any]:
    """Return the base rule set's name and the options. Later sources outrank earlier ones."""
    source = ""
    written: dict[str, Any] = {}
    base = game.default_rules if rules is None else plain_name(rules)
    if base not in game.rule_sets:
        if not looks_like_path(rules):
            raise unknown(f"{game.name} rule set", rules, game.rule_sets)
        source = os.fspath(rules)  # type: ignore[arg-type]
        base, written = read_rule_file(game, Path(source))
    given = plain_keys(overrides, game.options_schema.model_fields)
    merged = {**game.rule_sets[base], **written, **given}
    origins = {key: key for key in given}
    for key in game.data_options:
        # Readers of strangers' options keep paths out by this key's plain name, so no other may stand for it.
        if key in given and key not in plain_keys(overrides):
            raise InputError(f"the option {key!r} is misspelt")
        if looks_like_path(merged.get(key)):
            origin = origins.get(key, f"{source}: {key}")
            origins[key] = f"{origin}: {merged[key]}"
            with faults_in(origin):
                merged[key] = read_versioned(merged[key], game)
    try:
        return base, parse(game.options_schema, merged, source, origins)
    except UnknownKey as error:
        advice = source and error.key not in given and _placement_advice(game, source, written, error.key)
        raise InputError(advice or str(error)) from None


def _placement_advice(game: type[Configurable], source: str, written: Mapping[str, Any], key: str) -> str | None:
    """Explain an unknown key that is spelt well but stands in the wrong place."""
    top_keys = {*HEADER_KEYS, *game.options_schema.model_fields}
    if kind := data_kind(game, written):
        return f'{source}: holds only a {kind} table; name it in a rule file, as {kind} = "{Path(source).name}"'
    for table, content in written.items():
        if not isinstance(content, Mapping | list):
            continue
        strays = [name for name in _keys_within(content, top_keys) if table == key or name == key]
        if strays:
            return f"{source}: {strays[0]}: stands under [{table}], but options belong above the first [table]"
    return None


def _keys_within(content: object, names: set[str]) -> list[str]:
    if isinstance(content, Mapping):
        here = [name for key in content for name in plain_keys({key: None}, names) if name in names]
        return here + _keys_within(list(content.values()), names)
    return [name for item in content for name in _keys_within(item, names)] if isinstance(content, list) else []


def data_kind(game: type[Configurable], table: Mapping[str, Any]) -> str | None:
    """Name the option, such as "board", if this table is that option's data and not a rule file."""
    for option in game.data_options:
        schema = game.options_schema.model_fields[option].annotation
        if isinstance(schema, type) and issubclass(schema, Schema):
            given = plain_keys(table, schema.model_fields)
            lists = [name for name, field in schema.model_fields.items() if field.is_required()]
            options = given.keys() & (game.options_schema.model_fields.keys() | {"base"})
            if lists and all(isinstance(given.get(name), list) for name in lists) and options <= set(lists):
                return option
    return None


def read_versioned(path: StrPath, game: type[Configurable] | None = None) -> dict[str, Any]:
    """Read a rule file or a data file, and check the format and the game that it names, if any."""
    keys = [*HEADER_KEYS, *(game.options_schema.model_fields if game else ())]
    table = read_settings_file(path, keys, RULE_FILE_FORMAT).table
    if game and plain_name(named := table.pop("game", game.name)) != game.name:
        raise InputError(f"{path}: game: these are rules for {shorten(named)}, not for {game.name!r}")
    return table


def read_rule_file(game: type[Configurable], path: Path) -> tuple[str, dict[str, Any]]:
    file = SettingsFile(path, read_versioned(path, game))
    written = file.table
    base = plain_name(written.pop("base", game.default_rules))
    if base not in game.rule_sets:
        raise InputError(f"{path}: base: {unknown('rule set', base, game.rule_sets)}")
    if "rules" in written:
        raise InputError(f'{path}: rules: a file names its rule set as base = "NAME"')
    return base, written | {key: file.named(written[key]) for key in game.data_options if key in written}


def load_data(kind: str, value: object, built_in: Path) -> object:
    """Turn a built-in board's or deck's name, or a file's path, into its table; keep a table."""
    if not isinstance(value, str | os.PathLike):
        return value
    tables = _built_in_tables(built_in)
    if plain_name(value) in tables:
        return copy.deepcopy(tables[plain_name(value)])
    if not looks_like_path(value):
        raise unknown(kind, value, tables)
    return read_versioned(value)


@functools.cache
def _built_in_tables(folder: Path) -> dict[str, dict[str, Any]]:
    return {file.stem: read_versioned(file) for file in sorted(folder.glob("*.toml"))}
