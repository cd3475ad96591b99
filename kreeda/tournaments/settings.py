"""A tournament's TOML file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gamecore.errors import InputError, faults_in
from gamecore.game import Game
from gamecore.reading.settings import Settings as CommandSettings
from gamecore.reading.settings import Table, load_settings
from gamecore.reading.settings_files import SettingsFile
from gamecore.registry import game_class
from gamecore.schema import Whole, parse
from gamecore.storage.files import StrPath


class Settings(CommandSettings):
    """What is left as None comes from the ladder, if there is one."""

    rules: str | Path | None = None
    games: Whole | None = None
    seed: Whole | None = None
    move_time: float | None = None
    memory: Whole | None = None
    review_games: Whole | None = None
    out: Path | None = None
    entrants: list[str] | dict[str, str] = []

    @classmethod
    def with_files_found(cls, written: Table, file: SettingsFile, game: type[Game]) -> Table:
        entrants = written.get("entrants", [])
        names = entrants.values() if isinstance(entrants, dict) else entrants
        with faults_in(file.path):
            if not isinstance(entrants, list | dict) or not all(isinstance(name, str) for name in names):
                raise InputError('entrants: should be a list of names, or a table of lines like label = "name"')
            settings = parse(cls, {"game": game.name} | written)
            if (named := game_class(settings.game)) is not game:
                raise InputError(f"is a tournament of {named.name}, not of {game.name}")
        return written | {"rules": file.named(settings.rules), "out": settings.out and file.beside(settings.out)}


def is_settings_file(value: object) -> bool:
    return isinstance(value, str | os.PathLike) and os.fspath(value).lower().endswith(".toml") and not _is_agent(value)


def _is_agent(name: StrPath) -> bool:
    return ":" in os.fspath(name) and not os.path.isfile(name)  # such as `cmd:./bot config.toml`


def read_settings(game: StrPath | Game, entrants: Any, given: Table) -> tuple[Settings, Path | None, Any]:
    """Find the TOML file, which stands in the game's place or among the entrants. Give the other entrants too."""
    if not isinstance(game, Game) and is_settings_file(game):
        return load_settings(Settings, None, game, given), Path(game), entrants
    if isinstance(entrants, Mapping):
        return load_settings(Settings, game, None, given), None, entrants
    listed = [entrants] if isinstance(entrants, str | os.PathLike) else list(entrants)
    files = list(filter(is_settings_file, listed))
    if len(files) > 1:
        raise InputError(f"a tournament has one TOML file, not {len(files)}")
    file = Path(files[0]) if files else None
    return load_settings(Settings, game, file, given), file, [one for one in listed if not is_settings_file(one)]
