"""A tournament's TOML file."""

import os
from typing import Any

from gamecore.errors import InputError, faults_in
from gamecore.files import StrPath
from gamecore.reading.settings_files import join_options, read_settings_file
from gamecore.registry import game_class, game_names
from gamecore.schema import Schema, Whole, parse

FORMAT = 1


class Settings(Schema):
    game: str | None = None
    rules: str | None = None
    players: Whole | None = None
    games: Whole | None = None
    seed: Whole | None = None
    move_time: float | None = None
    memory: Whole | None = None
    review_games: Whole | None = None
    out: str | None = None
    entrants: list[str] | dict[str, str] = []
    options: dict[str, Any] = {}


def is_settings_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and os.fspath(value).lower().endswith(".toml") and not _is_agent(value)


def _is_agent(name: StrPath) -> bool:
    return ":" in os.fspath(name) and not os.path.isfile(name)  # such as `cmd:./bot config.toml`


def read_settings(path: StrPath, game: str | None) -> Settings:
    """Read the file, with the paths of its output, rule file and data files made to start from its folder."""
    file = read_settings_file(path, Settings.model_fields, FORMAT)
    entrants = file.table.get("entrants", [])
    names = entrants.values() if isinstance(entrants, dict) else entrants
    if not isinstance(entrants, list | dict) or not all(isinstance(name, str) for name in names):
        raise InputError(f'{path}: entrants: should be a list of names, or a table of lines like label = "name"')
    settings = parse(Settings, file.table, str(path))
    if not (named := game or settings.game):
        raise InputError(f'{path}: game: is missing; add a line such as game = "{game_names()[-1]}"')
    with faults_in(path):
        kind = game_class(settings.game or named)
    if game_class(named) is not kind:
        raise InputError(f"{path}: is a tournament of {kind.name}, not of {game_class(named).name}")
    options = file.options(settings.options, kind)
    with faults_in(path):
        options = join_options({} if settings.players is None else {"players": settings.players}, options)
    out = file.beside(settings.out) if settings.out else None
    return settings.model_copy(
        update={"game": named, "rules": file.named(settings.rules), "options": options, "out": out}
    )
