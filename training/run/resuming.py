"""What `resume` may be asked for: the run as it was begun, or the same run made longer."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from agents.bots.naming import BotName
from agents.spec import AgentSpec
from agents.weights.files import digest_of, read_any_weights
from gamecore.errors import InputError
from gamecore.game import Game
from gamecore.schema import parse, plain_name
from gamecore.storage import upgrades
from gamecore.storage.checksums import TOML_COMMENT, store_toml
from gamecore.storage.files import StrPath, read_text
from training.run.folder import TrainingFolder
from training.run.lineup import names_an_object, opponent_names, weights_of
from training.run.settings import RunSettings
from training.run.settings_files import read_settings

LENGTHS = {"minutes", "steps"}


def extension_asked(folder: TrainingFolder, config: StrPath | None, given: dict[str, Any]) -> dict[str, float]:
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


def extend(folder: TrainingFolder, changes: dict[str, float]) -> None:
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
        case "network":  # an object's number holds in one process alone
            name = settings.network_name() or ""
            return name.split()[0] if names_an_object(name) else name and _agent(name, game)
        case "opponents":
            return [_agent(name, game) for name in opponent_names(settings, game)]
    return getattr(settings, key)


def _agent(name: str, game: Game) -> object:
    """A run has its own copy of any weights, so those are compared by their contents."""
    if names_an_object(name):
        return name
    spec = AgentSpec.parse(name)
    if file := weights_of(spec, game):
        return spec.kind, spec.strength, "shipped" if spec.weights is None or _was_shipped(file) else digest_of(file)
    return plain_name(str(replace(BotName.parse(spec.absolute_name), found={})))


def _was_shipped(file: Path) -> bool:
    """What was shipped when a run began still counts as what is shipped, so that the same command resumes it."""
    weights = read_any_weights(file)
    return weights.facts.get("shipped", False) or weights.digest in upgrades.ONCE_SHIPPED
