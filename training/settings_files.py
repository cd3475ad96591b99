"""Reading a run's settings: a file, if there is one, with keywords or flags laid over it."""

import contextlib
import os
from collections.abc import Mapping
from typing import Any

from agents.editions import names_an_edition
from agents.names import agent_beside
from agents.weight_files import method_of
from gamecore.errors import InputError, faults_in, unknown
from gamecore.files import StrPath
from gamecore.game import Game
from gamecore.reading.settings_files import SettingsFile, join_options, read_settings_file
from gamecore.registry import game_class
from gamecore.schema import UNSET, parse, plain_keys, plain_name
from training.lineup import names_an_object
from training.method import SETTINGS, settings_class
from training.settings import SETTINGS_FORMAT, RunSettings, listed

DEFAULT_METHOD = "ppo"


def read_settings(
    config: StrPath | None,
    keywords: Mapping[str, Any],
    like: RunSettings | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> RunSettings:
    """A keyword is a setting or else an option of the game, and outranks the file, which outranks `defaults`.

    `like` is a stored run's settings, whose game and method stand unless others are named.
    """
    file = read_settings_file(config, _method_by_setting(), SETTINGS_FORMAT) if config else None
    game = keywords.get("game") or (file and file.table.get("game")) or (like and like.game)
    if not isinstance(game, str | Game):
        raise InputError(f"{config}: game: should name a game" if config else "name a game to train on")
    with faults_in(file.path) if file and not keywords.get("game") else contextlib.nullcontext():
        kind = type(game) if isinstance(game, Game) else game_class(game)
    written, given = _with_files_found(file, kind) if file else {}, _sorted_out(keywords, game, kind)
    for one, other in (("minutes", "steps"), ("steps", "minutes")):
        if one in given:
            written.pop(other, None)
    if "players" in given.get("options", {}) and not isinstance(game, Game):
        written.pop("players", None)
    if "variants" not in given and _is_list_of_tables(written.get("variants")):
        written["variants"], given = _outrank_variants(written, given)
    if isinstance(written.get("options"), dict):
        given["options"] = written["options"] | given.get("options", {})
    table = _with_method({**(defaults or {}), **written, **given, "game": kind.name}, like.method if like else None)
    return parse(settings_class(table["method"]), table, str(config or ""))


def _method_by_setting() -> dict[str, str]:
    """Give every setting's name, with a method that has it."""
    return {name: method for method in reversed(SETTINGS) for name in settings_class(method).model_fields}


def _sorted_out(keywords: Mapping[str, Any], game: str | Game, kind: type[Game]) -> dict[str, Any]:
    """Part the settings from the game's options. Either may come as a keyword, or within `options`."""
    known, game_options = _method_by_setting(), kind.options_schema.model_fields
    given = {key: value for key, value in keywords.items() if key in known and value is not None}
    loose = {key: value for key, value in keywords.items() if key not in known}
    if not isinstance(nested := given.pop("options", {}), Mapping):
        raise InputError("options: should be a table")
    options = join_options(nested, loose, names=[*known, *game_options])
    settings = {key: options.pop(key) for key in list(options) if key in known and key not in {"rules", *game_options}}
    given = join_options(given, settings, names=known)
    _require_players_once(given, options)
    if isinstance(game, Game) and "rules" not in given:
        given["rules"], options = game.rule_set, game.resolved_options() | options
    return given | {"options": options} if options else given


def _require_players_once(settings: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    if "players" in settings and "players" in options:
        counts = [", ".join(map(str, listed(table["players"]))) for table in (settings, options)]
        join_options(*({"players": count} for count in counts))


def _with_method(table: dict[str, Any], stored: str | None) -> dict[str, Any]:
    """Settle the method, which is that of the weights to start from unless it is named."""
    init = table.get("init")
    init_method, where = _split_init(init) if isinstance(init, str) and _is_set(init) else (None, "")
    if where and not init_method:
        if where.partition(":")[0] in ("expert", "level") and not os.path.exists(where):
            raise InputError(f"init: {where} has no weights of its own; start from planner or planner:RUN_FOLDER")
        init_method = DEFAULT_METHOD if names_an_edition(where) else table.get("method") or stored or method_of(where)
    method = plain_name(table.get("method") or init_method or stored or DEFAULT_METHOD)
    if method not in SETTINGS:
        raise unknown("method", table["method"], SETTINGS)
    if init_method and plain_name(init_method) != method:
        advice = f"; to learn from it, use --teacher {init}" if method == DEFAULT_METHOD else ""
        raise InputError(f"init: a {method} run cannot start from the weights of {init_method}{advice}")
    for key, owner in _method_by_setting().items():
        if key in table and key not in settings_class(method).model_fields:
            raise InputError(f"{key}: is a setting of the method {owner}, not of {method}")
    return table | {"method": method} | ({"init": f"{method}:{where}"} if init_method else {})


def _is_set(name: str) -> bool:
    return plain_name(name) not in ("", UNSET)


def _split_init(init: str) -> tuple[str | None, str]:
    """Weights to start from may be named as their agent is, or by their path alone."""
    kind, _, where = init.strip().partition(":")
    return (plain_name(kind), where) if plain_name(kind) in SETTINGS else (None, init.strip())


def _with_files_found(file: SettingsFile, game: type[Game]) -> dict[str, Any]:
    def agent(name: object) -> object:
        if isinstance(name, list):
            return [agent(one) for one in name]
        return agent_beside(name, file.folder) if isinstance(name, str) and not names_an_object(name) else name

    def init(name: object) -> object:
        if not isinstance(name, str) or not _is_set(name) or names_an_edition(name, file.folder):
            return name
        return agent(name) if _split_init(name)[0] else file.beside(name)

    def options(table: object) -> object:
        if isinstance(table, list):
            return [options(one) for one in table]
        return file.options(table, game) if isinstance(table, Mapping) else table

    finders = {"rules": file.named, "init": init, "teacher": agent, "opponents": agent}
    finders |= {"options": options, "variants": options}
    written = {key: finders[key](value) if key in finders else value for key, value in file.table.items()}
    if isinstance(written.get("options"), dict):
        with faults_in(file.path):
            _require_players_once(written, written["options"])
    return written


def _is_list_of_tables(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _outrank_variants(written: Mapping[str, Any], given: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """Give the file's variants as the flags leave them, and the flags that are still to be applied.

    `rules` or `players` replaces them, except that a run's own file, which has only variants, keeps
    its rules at a table of another size.
    """
    options = plain_keys(given.get("options", {}))
    variants = [plain_keys(variant, options) | options for variant in written["variants"]]
    if "rules" in given or ("players" in given and {"rules", "players"} & written.keys()):
        return [], given
    if "players" in given and variants:
        resized = [variant | {"players": count} for count in listed(given["players"]) for variant in variants]
        rest = {key: value for key, value in given.items() if key != "players"}
        return [one for at, one in enumerate(resized) if one not in resized[:at]], rest
    return variants, given
