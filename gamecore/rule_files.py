"""From a rule set's name or a rule file, plus single options, to checked options."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gamecore.errors import InputError, unknown
from gamecore.files import StrPath, read_toml
from gamecore.schema import parse, plain_keys, plain_name

if TYPE_CHECKING:
    from gamecore.game import Game

RULE_FILE_FORMAT = 1


def resolve_options(game: "type[Game]", rules: StrPath | None, overrides: Mapping[str, Any]) -> tuple[str, Any]:
    """Return the base rule set's name and the options. Later sources outrank earlier ones."""
    source, written = "", {}
    base = game.default_rules if rules is None else plain_name(rules)
    if base not in game.rule_sets:
        if not looks_like_path(rules):
            raise unknown(f"{game.name} rule set", rules, game.rule_sets)
        source = os.fspath(rules)  # type: ignore[arg-type]
        base, written = read_rule_file(game, Path(source))
    merged = {**game.rule_sets[base], **written, **plain_keys(overrides)}
    return base, parse(game.options_schema, merged, source)


def looks_like_path(name: object) -> bool:
    if isinstance(name, str):
        return bool(Path(name).suffix) or "/" in name or os.path.isfile(name)
    return isinstance(name, os.PathLike)


def read_rule_file(game: "type[Game]", path: Path) -> tuple[str, dict[str, Any]]:
    data = read_toml(path)
    try:
        written = plain_keys(data)
        if str(written.pop("format", RULE_FILE_FORMAT)) != str(RULE_FILE_FORMAT):
            raise InputError(f"format: this version of Kreeda reads format {RULE_FILE_FORMAT}")
        named_game = plain_name(written.pop("game", game.name))
        if named_game != game.name:
            raise InputError(f"game: these are rules for {named_game!r}, not for {game.name!r}")
        base = plain_name(written.pop("base", game.default_rules))
        if base not in game.rule_sets:
            raise InputError(f"base: {unknown('rule set', base, game.rule_sets)}")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    for key in game.data_options:  # a board's file is found beside the rule file that names it
        if looks_like_path(written.get(key)):
            written[key] = path.parent / Path(written[key]).expanduser()
    return base, written


def load_data(kind: str, value: object, built_in: Path) -> object:
    """Turn a built-in board's or deck's name, or a file's path, into its table; keep a table."""
    if not isinstance(value, str | os.PathLike):
        return value
    files = {file.stem: file for file in sorted(built_in.glob("*.toml"))}
    if plain_name(value) in files:
        return read_toml(files[plain_name(value)])
    if not looks_like_path(value):
        raise unknown(kind, value, files)
    return read_toml(value)
