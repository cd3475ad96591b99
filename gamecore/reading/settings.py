"""The one loader of a command's settings.

A flag or keyword outranks the settings file, and the file outranks the defaults.
"""

from collections.abc import Collection, Mapping
from typing import Any, Self, TypeVar

from pydantic import ConfigDict

from gamecore.errors import InputError, faults_in
from gamecore.game import Game
from gamecore.reading.settings_files import SettingsFile, join_options, read_settings_file
from gamecore.registry import game_class, game_names
from gamecore.schema import Schema, parse, plain_keys
from gamecore.storage.files import StrPath

FORMAT = 1

Table = dict[str, Any]


class Settings(Schema):
    """Each command's model says which of its settings name files, and which of them outrank others."""

    model_config = ConfigDict(title="setting", allow_inf_nan=False)

    game: Any
    options: dict[str, Any] = {}

    @classmethod
    def names(cls) -> Collection[str]:
        return cls.model_fields

    @classmethod
    def with_files_found(cls, written: Table, file: SettingsFile, game: type[Game]) -> Table:
        """Make the paths among a file's settings start from its folder. Those among its `options` do already."""
        return written

    @classmethod
    def overlaid(cls, written: Table, given: Table) -> Table:
        """Lay what was given over what was written. A table of options is changed key by key."""
        tables = {key: written[key] | given[key] for key in ("options", "vary") if key in written and key in given}
        return written | given | tables

    @classmethod
    def checked(cls, table: Table, source: str) -> Self:
        return parse(cls, table)


Model = TypeVar("Model", bound=Settings)


def load_settings(model: type[Model], game: object, file: StrPath | None, given: Mapping[str, Any]) -> Model:
    """`game` is a game or its name, or None for that of the file. What is `given` as None was not given."""
    written = _read(model, file, game) if file else {}
    game = game or written["game"]
    given = {key: value for key, value in given.items() if value is not None}
    if "options" in given:
        given["options"] = plain_keys(given["options"], option_names(class_of(game)))
    return model.checked(model.overlaid(written, given | {"game": game}), str(file or ""))


def class_of(game: Any) -> type[Game]:
    return type(game) if isinstance(game, Game) else game_class(game)


def option_names(game: type[Game]) -> list[str]:
    return [*game.options_schema.model_fields]


def _read(model: type[Settings], path: StrPath, game: object) -> Table:
    file = read_settings_file(path, model.names(), FORMAT)
    written = dict(file.table)
    with faults_in(path):
        if "base" in written:
            raise InputError("this is a rule file, not a file of settings: give it after the game's name, as --rules")
        if not game and not isinstance(written.get("game"), str):
            raise InputError(f'game: is missing; add a line such as game = "{game_names()[-1]}"')
        kind = class_of(game or written["game"])
        if not isinstance(options := written.pop("options", {}), Mapping):
            raise InputError("options: should be a table")
        # An option such as `win_cards` may stand among the settings.
        names = set(option_names(kind)) - set(model.names())
        loose = {key: written.pop(key) for key in list(written) if plain_keys({key: 0}, names).keys() <= names}
        options = join_options(options, loose, names=option_names(kind))
    written |= {"options": file.options(options, kind)} if options else {}
    return model.with_files_found(written, file, kind)
