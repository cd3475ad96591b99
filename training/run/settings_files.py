"""Reading a run's settings. Keywords and flags may be settings or options, and the method decides the model."""

import os
from collections.abc import Collection, Mapping
from typing import Any

from agents.spec import AgentSpec, absolute_network_name, split_network
from agents.weights.files import method_of
from gamecore.errors import InputError, faults_in, unknown
from gamecore.game import Game
from gamecore.reading.settings import Table, class_of, load_settings
from gamecore.reading.settings_files import SettingsFile, join_options
from gamecore.schema import UNSET, parse, plain_keys, plain_name
from gamecore.storage.files import StrPath
from training.run.lineup import names_an_object
from training.run.method import SETTINGS, settings_class
from training.run.settings import RunSettings, listed

DEFAULT_METHOD = "ppo"


def read_settings(
    config: StrPath | None,
    keywords: Mapping[str, Any],
    like: RunSettings | None = None,
    defaults: Mapping[str, Any] | None = None,
) -> RunSettings:
    """A keyword is a setting or else an option of the game.

    `like` is a stored run's settings, whose game and method stand unless others are named.
    """
    game = keywords.get("game") or (like and like.game)
    if not (config or game):
        raise InputError("name a game to train on")
    given, unclear = _sorted_out(keywords)

    class OfAnyMethod(RunSettings):
        @classmethod
        def with_files_found(cls, written: Table, file: SettingsFile, game: type[Game]) -> Table:
            return _with_files_found(written, file, game)

        @classmethod
        def names(cls) -> Collection[str]:
            return _method_by_setting()

        @classmethod
        def overlaid(cls, written: Table, given: Table) -> Table:
            return {**(defaults or {}), **super().overlaid(*_without_outranked(written, given))}

        @classmethod
        def checked(cls, table: Table, source: str) -> Any:
            table = _with_method(table | {"game": class_of(table["game"]).name}, like.method if like else None)
            return parse(settings_class(table["method"]), table, source)

    settings = load_settings(OfAnyMethod, game, config, given)
    for rule in filter(None, (one.house_rules for one in settings.games()) if unclear else ()):
        for name in sorted(unclear & rule.constants.keys()):
            raise InputError(
                f"{name}: is both a setting of training and a constant of {rule.name}; rename the constant"
            )
    return settings


def _without_outranked(written: Table, given: Table) -> tuple[Table, Table]:
    written = dict(written)
    for one, other in (("minutes", "steps"), ("steps", "minutes")):
        if one in given:
            written.pop(other, None)
    if "players" in given.get("options", {}) and not isinstance(given["game"], Game):
        written.pop("players", None)
    if "variants" not in given and _is_list_of_tables(written.get("variants")):
        written["variants"], given = _outrank_variants(written, given)
    return written, given


def _method_by_setting() -> dict[str, str]:
    """Give every setting's name, with a method that has it."""
    return {name: method for method in reversed(SETTINGS) for name in settings_class(method).model_fields}


def _sorted_out(keywords: Mapping[str, Any]) -> tuple[Table, set[str]]:
    """Part the settings from the game's options. Either may come as a keyword, or within `options`.

    Also name the settings that stood where a house rule's constant would.
    """
    known, game = _method_by_setting(), keywords.get("game")
    given = {key: value for key, value in keywords.items() if key in known and value is not None}
    loose = {key: value for key, value in keywords.items() if key not in known}
    if not isinstance(nested := given.pop("options", {}), Mapping):
        raise InputError("options: should be a table")
    options = join_options(nested, loose, names=known)
    settings = {key: options.pop(key) for key in list(options) if key in known and key not in ("rules", "players")}
    unclear = {*settings, *(given if "house_rules" in loose else ())}
    given = join_options(given, settings, names=known)
    _require_players_once(given, options)
    if isinstance(game, Game) and "rules" not in given:
        given["rules"], options = game.rule_set, game.resolved_options() | options
    return given | {"options": options} if options else given, unclear


def _require_players_once(settings: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    if "players" in settings and "players" in options:
        counts = [", ".join(map(str, listed(table["players"]))) for table in (settings, options)]
        join_options(*({"players": count} for count in counts))


def _with_method(table: dict[str, Any], stored: str | None) -> dict[str, Any]:
    """Settle the method, which is that of the weights to start from unless it is named."""
    init = table.get("init")
    init_method, where = _split_init(init) if isinstance(init, str) and _is_set(init) else (None, "")
    where, network = split_network(where)
    table = {"network": network} | table if network else table
    if where and not init_method:
        if where.partition(":")[0] in ("expert", "level") and not os.path.exists(where):
            raise InputError(f"init: {where} has no weights of its own; start from planner or planner:RUN_FOLDER")
        init_method = table.get("method") or stored or method_of(where)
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


def _with_files_found(table: Table, file: SettingsFile, game: type[Game]) -> Table:
    def agent(name: object) -> object:
        if isinstance(name, list):
            return [agent(one) for one in name]
        is_named = isinstance(name, str) and not names_an_object(name)
        return AgentSpec.parse(str(name), file.folder).absolute_name if is_named else name

    def init(name: object) -> object:
        if not isinstance(name, str) or not _is_set(name):
            return name
        return agent(name) if _split_init(name)[0] else file.beside(name)

    def options(table: object) -> object:
        if isinstance(table, list):
            return [options(one) for one in table]
        return file.options(table, game) if isinstance(table, Mapping) else table

    finders = {"rules": file.named, "init": init, "teacher": agent, "opponents": agent, "variants": options}
    finders["network"] = lambda name: absolute_network_name(name, file.folder) if isinstance(name, str) else name
    written = {key: finders[key](value) if key in finders else value for key, value in table.items()}
    with faults_in(file.path):
        _require_players_once(written, written.get("options", {}))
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
