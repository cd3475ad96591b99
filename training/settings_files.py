"""Reading a settings file, and laying flags over it."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from agents.editions import names_an_edition
from agents.names import policy_in
from gamecore.errors import InputError
from gamecore.files import StrPath, read_toml
from gamecore.reading.rule_files import WINDOWS_SEPARATORS, looks_like_path
from gamecore.schema import UNSET, parse, plain_keys, plain_name
from training.settings import SETTINGS_FORMAT, Settings, listed


def read_settings(config: StrPath | None, given: dict[str, Any]) -> Settings:
    """Read a settings file, if there is one, and let `given` outrank it."""
    written = _read_file(Path(config).expanduser()) if config else {}
    for one, other in (("minutes", "steps"), ("steps", "minutes")):
        if one in given:
            written.pop(other, None)
    if "variants" not in given and _is_list_of_tables(written.get("variants")):
        written["variants"], given = _outrank_variants(written, given)
    if isinstance(written.get("options"), dict):
        given = given | {"options": plain_keys(written["options"]) | given.get("options", {})}
    return parse(Settings, written | given, str(config or ""))


def as_policy_name(init: str) -> str:
    """A run to start from may be named as an agent is, or by its path alone."""
    kind, _, path = init.partition(":")
    return f"ppo:{path if plain_name(kind) == 'ppo' else init}"


def _read_file(path: Path) -> dict[str, Any]:
    """The files that it names are found from its own folder."""

    def beside(name: str) -> str:
        return str(path.parent / os.path.expanduser(name.translate(WINDOWS_SEPARATORS).strip()))

    def file(name: str) -> str:
        return beside(name) if looks_like_path(name) else name

    def agent(name: str) -> str:
        lead, policy = policy_in(name) or ("", "")
        return lead + beside(policy) if policy and not names_an_edition(policy, path.parent) else name

    def init(name: str) -> str:
        return name if plain_name(name) in ("", UNSET) else agent(as_policy_name(name.strip()))

    written = plain_keys(read_toml(path), Settings.model_fields)
    if isinstance(version := written.get("format"), int) and version > SETTINGS_FORMAT:
        raise InputError(f"{path}: a newer Kreeda wrote it (format {version}); upgrade to open it")
    for key, find in {"rules": file, "init": init, "teacher": agent, "opponents": agent}.items():
        if key in written:
            written[key] = _each_text(written[key], find)
    for tables in ([written.get("options")], written.get("variants")):
        for table in tables if isinstance(tables, list) and _is_list_of_tables(tables) else ():
            table.update({key: beside(value) for key, value in table.items() if _is_toml_file(value)})
    return written


def _each_text(value: object, change: Callable[[str], str]) -> object:
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def _is_toml_file(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower().endswith(".toml")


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
