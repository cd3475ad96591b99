"""A tournament's TOML file."""

import os
from pathlib import Path
from typing import Any

from gamecore.errors import InputError
from gamecore.files import StrPath, read_toml
from gamecore.registry import game_class
from gamecore.schema import Schema, Whole, parse, plain_keys

FORMAT = 1


class Settings(Schema):
    format: Whole = FORMAT
    game: str | None = None
    rules: str | None = None
    players: Whole | None = None
    games: Whole | None = None
    seed: Whole | None = None
    move_time: float | None = None
    memory: Whole | None = None
    out: str | None = None
    entrants: list[str] | dict[str, str] = []
    options: dict[str, Any] = {}


def is_settings_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and os.fspath(value).lower().endswith(".toml") and not _is_agent(value)


def _is_agent(name: StrPath) -> bool:
    return ":" in os.fspath(name) and not os.path.isfile(name)  # such as `cmd:./bot config.toml`


def read_settings(path: StrPath, game: str | None) -> Settings:
    """Read the file, with the paths of its output, rule file and data files made to start from its folder."""
    data = read_toml(path)
    keys = plain_keys(data)
    if isinstance(keys.get("format"), int) and keys["format"] > FORMAT:
        raise InputError(f"{path}: has format {keys['format']}; this version of Kreeda reads {FORMAT}")
    entrants = keys.get("entrants", [])
    names = entrants.values() if isinstance(entrants, dict) else entrants
    if not isinstance(entrants, list | dict) or not all(isinstance(name, str) for name in names):
        raise InputError(f'{path}: entrants: should be a list of names, or a table of lines like label = "name"')
    settings = parse(Settings, data, str(path))
    if not (named := game or settings.game):
        raise InputError(f'{path}: game: is missing; add a line such as game = "vediic"')
    kind = game_class(named)
    if settings.game and game_class(settings.game) is not kind:
        raise InputError(f"{path}: is a tournament of {settings.game}, not of {kind.name}")

    folder = Path(path).expanduser().parent

    def beside(value: Any) -> Any:
        return str(folder / value) if isinstance(value, str) and os.path.isfile(folder / value) else value

    options = {key: beside(x) if key in kind.data_options else x for key, x in plain_keys(settings.options).items()}
    if settings.players is not None and options.setdefault("players", settings.players) != settings.players:
        raise InputError(f"{path}: players is given twice, with different values")
    out = str(folder / os.path.expanduser(settings.out)) if settings.out else None
    return settings.model_copy(update={"game": named, "rules": beside(settings.rules), "options": options, "out": out})
