"""From a rule set's name or a rule file, plus single options, to checked options."""

import contextlib
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gamecore.errors import InputError, faults_in, muted, require, shorten, unknown
from gamecore.reading.data_tables import DataTable, overlay
from gamecore.reading.settings_files import Configurable, SettingsFile, looks_like_path, read_settings_file, typed_path
from gamecore.schema import Schema, UnknownKey, parse, plain_keys, plain_name
from gamecore.storage.files import StrPath

RULE_FILE_FORMAT = 2
HEADER_KEYS = ("format", "game", "base")
MOST_FILES_IN_A_CHAIN = 8

log = logging.getLogger("kreeda.rules")
_warned: set[str] = set()


def resolve_options(game: type[Configurable], rules: StrPath | None, overrides: Mapping[str, Any]) -> tuple[str, Any]:
    """Return the base rule set's name and the options. Later sources outrank earlier ones."""
    source = ""
    written: dict[str, Any] = {}
    base = game.default_rules if rules is None else plain_name(rules)
    if base not in game.rule_sets:
        if not looks_like_path(rules):
            raise unknown(f"{game.name} rule set", rules, game.rule_sets)
        source = os.fspath(rules)  # type: ignore[arg-type]
        base, written = read_rule_file(game, typed_path(source))
    given = plain_keys(overrides, game.options_schema.model_fields)
    for key in game.data_options:
        # Readers of strangers' options keep paths out by this key's plain name, so no other may stand for it.
        if key in given and key not in plain_keys(overrides):
            raise InputError(f"the option {key!r} is misspelt")
    beneath = {} if _are_resolved(game, given) else game.rule_sets[base]
    merged = overlay_options(game, overlay_options(game, beneath, written), given)
    origins = {key: key for key in (option_of(game, name) for name in given)}
    typed = {key: f"{source}: {key}" for key in game.data_options if key in written and key not in origins}
    for key in [key for key in game.data_options if key in merged]:
        origin = origins.get(key, f"{source}: {key}")
        if looks_like_path(merged[key]):
            typed[key] = origins[key] = f"{origin}: {merged[key]}"
        elif key in origins and isinstance(merged[key], Mapping) and "name" not in merged[key]:
            typed[key] = origin  # resolved options, which were checked when they were typed, have a name
        with faults_in(origin):
            merged[key] = _with_files_read(game, key, merged[key])
    try:
        options = parse(game.options_schema, merged, source, origins)
    except UnknownKey as error:
        advice = source and error.key not in given and _placement_advice(game, source, written, error.key)
        raise InputError(advice) if advice else error from None
    for key, origin in typed.items():
        data = getattr(options, key)
        for warning in data.warnings() if isinstance(data, DataTable) else ():
            _warn_once(f"{origin}: {warning}")
    return base, options


def _are_resolved(game: type[Configurable], options: Mapping[str, Any]) -> bool:
    """Stored options are whole, but for those at their default. They take nothing from a rule set, which may change."""
    fields = game.options_schema.model_fields
    return all(key in options or key in game.added_options or fields[key].default is None for key in fields)


def former_options(game: type[Configurable], rule_set: str) -> dict[str, Any]:
    """Give the options that turn one of our own rule sets into what its name meant up to release 0.3.0."""
    if rule_set not in game.former_rule_sets:
        return {}
    fields = game.options_schema.model_fields
    return {key: fields[key].default for key in game.rule_sets[rule_set]} | dict(game.former_rule_sets[rule_set])


def _warn_once(line: str) -> None:
    if line not in _warned and not log.disabled:
        _warned.add(line)
        log.warning("kreeda: warning: %s", line)


def warnings_withheld() -> contextlib.AbstractContextManager[None]:
    return muted(log)


def option_of(game: type[Configurable], key: str) -> str:
    """Name the option that a key sets: "board" for "board.events.97.block", and otherwise the key itself."""
    option = key.partition(".")[0]
    return option if table_type(game, option) else key


def table_type(game: type[Configurable], option: str) -> type[DataTable] | None:
    schema = game.options_schema.model_fields[option].annotation if option in game.data_options else None
    return schema if isinstance(schema, type) and issubclass(schema, DataTable) else None


def overlay_options(game: type[Configurable], lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    """Let `upper` outrank `lower`. Changes to a board or deck apply to the one that lies beneath them."""
    merged = dict(lower)
    dotted: dict[str, Any] = {}
    for key, value in upper.items():
        if option_of(game, key) == key:
            merged[key] = _laid_on(game, key, merged.get(key), value)
            continue
        for part in reversed(key.split(".", 4)):
            value = {part: value}
        dotted = overlay(dotted, value)
    return merged | {key: _laid_on(game, key, merged.get(key), changes) for key, changes in dotted.items()}


def _laid_on(game: type[Configurable], option: str, lower: Any, upper: Any) -> Any:
    schema = table_type(game, option)
    if lower is None or not schema or not schema.is_change(upper) or "base" in plain_keys(upper):
        return upper
    return {"base": Path(lower) if looks_like_path(lower) else lower, **upper}


def _with_files_read(game: type[Configurable], option: str, value: Any, files_read: int = 0) -> Any:
    """Replace a data file's path with its table. A `base` is opened only if it is a Path, which no JSON gives."""
    if looks_like_path(value):
        require(files_read < MOST_FILES_IN_A_CHAIN, f"{value}: these files name each other in a circle")
        return _with_files_read(game, option, _read_data_file(game, option, typed_path(value)), files_read + 1)
    if isinstance(value, Mapping) and isinstance(base := value.get("base"), os.PathLike | Mapping):
        return {**value, "base": _with_files_read(game, option, base, files_read)}
    return value


def _read_data_file(game: type[Configurable], option: str, path: Path) -> Any:
    """Read a board's or deck's own file, or take that part of a whole rule file."""
    file = SettingsFile(path, read_versioned(path, game))
    if not _is_rule_file(game, option, file.table):
        return file.named(file.table)
    require(option in file.table, f"{path}: is a rule file that gives no {option}")
    return file.named(file.table[option])


def _is_rule_file(game: type[Configurable], option: str, table: Mapping[str, Any]) -> bool:
    schema = game.options_schema.model_fields[option].annotation
    own_keys = schema.model_fields.keys() if isinstance(schema, type) and issubclass(schema, Schema) else table.keys()
    only_the_option = table.keys() == {option} and not isinstance(table[option], list)
    other_options = table.keys() & (game.options_schema.model_fields.keys() - own_keys)
    return bool(other_options) or only_the_option or plain_name(table.get("base")) in game.rule_sets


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
        if isinstance(schema, type) and issubclass(schema, Schema) and not _is_rule_file(game, option, table):
            given = plain_keys(table, schema.model_fields)
            lists = [name for name, field in schema.model_fields.items() if field.is_required()]
            if lists and all(isinstance(given.get(name), list | Mapping) for name in lists):
                return option
            if issubclass(schema, DataTable) and plain_name(given.get("base")) in schema.built_in_names():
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
    former = former_options(game, base)
    if former and read_settings_file(path, HEADER_KEYS, RULE_FILE_FORMAT).format == 1:
        if former.keys() - written.keys():
            _warn_once(
                f"{path}: in format 1, base = {base!r} means the rules of release 0.3.0; add format = 2 for today's"
            )
        written = former | written
    return base, written | {key: file.named(written[key]) for key in game.data_options if key in written}
