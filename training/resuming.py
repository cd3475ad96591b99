"""What `resume` may be asked for: the run as it was begun, or the same run made longer."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from agents.bots.naming import BotName
from agents.editions import FIRST_EDITION, shipped_weights
from agents.names import agent_beside, split_label
from agents.weight_files import digest_of
from gamecore.errors import InputError
from gamecore.files import StrPath, read_text
from gamecore.game import Game
from gamecore.schema import parse, plain_name
from gamecore.stored import TOML_COMMENT, store_toml
from training.lineup import names_an_object, opponent_names, weights_in
from training.run_folder import RunFolder
from training.settings import RunSettings
from training.settings_files import read_settings

LENGTHS = {"minutes", "steps"}


def extension_asked(folder: RunFolder, config: StrPath | None, given: dict[str, Any]) -> dict[str, float]:
    """Give the settings that a longer run changes, if one is asked for. Any other change is refused."""
    stored = folder.read_settings()
    asked = read_settings(config, given, like=stored)
    keys = asked.model_fields_set - {"rules", "players", "options"}
    if plain_name(asked.game) != plain_name(stored.game):
        keys = {"game"}
    elif asked.method != stored.method:
        keys = {"method"}
    elif asked.rules or asked.players or asked.options or asked.variants:
        keys |= {"variants"}
    is_longer = bool(keys & LENGTHS) and asked.unit == stored.unit and asked.length > stored.length
    changes = {key: getattr(asked, key) for key in keys & {stored.unit, "keep_every"}} if is_longer else {}
    game = stored.games()[0]
    for key in sorted(keys - changes.keys()):
        if _essence(asked, key, game) != _essence(stored, key, game):
            longer = f", or for more than its {stored.length:,.12g} {stored.unit}" if key in LENGTHS else ""
            raise InputError(
                f"{folder.path} was begun with other {'rules' if key == 'variants' else key};"
                f" --resume goes on with the run's own settings{longer}"
            )
    parse(type(stored), stored.model_dump() | changes)  # a longer run may keep too many weights
    return changes


def extend(folder: RunFolder, changes: dict[str, float]) -> None:
    """Change these settings in the run's own file, and leave the rest of its text as it is."""
    text = read_text(folder.settings_file)
    document = tomlkit.parse(text.partition("\n")[2] if text.startswith(TOML_COMMENT) else text)
    document.update(changes)
    store_toml(folder.settings_file, tomlkit.dumps(document))


def _essence(settings: RunSettings, key: str, game: Game) -> object:
    match key:
        case "game":
            return plain_name(settings.game)
        case "variants":  # made anew, since a later release may have more options
            return [(one.rule_set, one.resolved_options()) for one in settings.games()]
        case "init" | "teacher":
            return (name := getattr(settings, key)) and _agent(name, game)
        case "opponents":
            return [_agent(name, game) for name in opponent_names(settings, game)]
    return getattr(settings, key)


def _agent(name: str, game: Game) -> object:
    """A run has its own copy of any weights, so those are compared by their contents. What was
    shipped when the run began still counts as what is shipped."""
    if trained := weights_in(name, game):
        shipped = {digest_of(file) for method in FIRST_EDITION for file in shipped_weights(game, method).values()}
        digest = digest_of(trained[1])
        return trained[0], "shipped" if digest in shipped else digest
    if names_an_object(name):
        return name
    return plain_name(str(replace(BotName.parse(agent_beside(split_label(name)[1], Path.cwd())), found={})))
