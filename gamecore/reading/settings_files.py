"""The one reader of the files that people write: rule, board, training, study and tournament files."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

from gamecore.errors import InputError, faults_in, shorten
from gamecore.schema import Schema, plain_keys, plain_name
from gamecore.storage.files import StrPath, read_toml

# In "boards\new.toml", TOML has taken the backslash and the letter after it for one character.
WINDOWS_SEPARATORS = str.maketrans({"\\": "/", "\b": "/b", "\f": "/f", "\n": "/n", "\r": "/r", "\t": "/t"})
JOINT = re.compile(r"(?:(?<=\.py)|(?<=\.txt))\s*\+\s*", re.IGNORECASE)  # between two files of house rules
FILE_OPTIONS = ("rules", "house_rules")  # beside each game's own data options


class Configurable(Protocol):
    """What a game declares about its options."""

    name: ClassVar[str]
    options_schema: ClassVar[type[Schema]]
    rule_sets: ClassVar[Mapping[str, Mapping[str, Any]]]
    former_rule_sets: ClassVar[Mapping[str, Mapping[str, Any]]]
    default_rules: ClassVar[str]
    added_options: ClassVar[tuple[str, ...]]
    data_options: ClassVar[tuple[str, ...]]


@dataclass(frozen=True)
class SettingsFile:
    """A file's top table, without its `format`. The files that it names are found from its own folder."""

    path: Path
    table: dict[str, Any]
    format: int = 1

    @property
    def folder(self) -> Path:
        return self.path.expanduser().parent

    def beside(self, name: StrPath) -> str:
        return beside(self.folder, name)

    def named(self, value: Any) -> Any:
        """Find the files among values that may also be built-in names, or tables of changes to a `base`."""
        if isinstance(value, Mapping):
            for key, base in value.items():
                if plain_name(key) == "base" and looks_like_path(base, self.folder):
                    return {name: item for name, item in value.items() if name != key} | {
                        "base": Path(self.beside(base))
                    }
        if isinstance(value, list | tuple):
            return [self.named(item) for item in value]
        return "+".join(map(self.beside, files_in(value))) if looks_like_path(value, self.folder) else value

    def options(self, table: Mapping[str, Any], game: type[Configurable]) -> dict[str, Any]:
        """Spell a table of options plainly, and find the files that it names."""
        with faults_in(self.path):
            options = plain_keys(table, [*FILE_OPTIONS, *game.options_schema.model_fields])
        may_be_files = (*FILE_OPTIONS, *game.data_options)
        return {key: self.named(value) if key in may_be_files else value for key, value in options.items()}


def read_settings_file(path: StrPath, keys: Iterable[str] = (), newest_format: int = 1) -> SettingsFile:
    """Read a file, spell its top keys as `keys` do, and check its format."""
    written = read_toml(path)
    with faults_in(path):
        table = plain_keys(written, ["format", *keys])
        stated = check_format(table.pop("format", newest_format), newest_format)
    return SettingsFile(Path(path), table, stated)


def check_format(value: object, newest: int = 1, source: object = "") -> int:
    """Read the format number of any file of ours, and refuse one that this release does not know."""
    found = re.fullmatch(r"([1-9]\d{0,8})(\.0)?", value.strip() if isinstance(value, str) else shorten(value))
    if found and int(found[1]) <= newest:
        return int(found[1])
    known = f"format {newest}" if newest == 1 else f"formats 1 to {newest}"
    advice = "; a newer Kreeda wrote it, so upgrade to open it" if found else ""
    place = f"{source}: " if source else ""
    raise InputError(f"{place}format: this Kreeda reads {known}, not {shorten(value)}{advice}")


def beside(folder: StrPath, name: StrPath) -> str:
    """Give the path of a file that is named in a file in `folder`, on whichever system that was typed."""
    return str(Path(folder, os.path.expanduser(os.fspath(name).strip(" \u00a0").translate(WINDOWS_SEPARATORS))))


def files_in(name: StrPath) -> list[StrPath]:
    """Split "a.py+b.py". A plus anywhere else is part of a name."""
    return [*JOINT.split(name)] if isinstance(name, str) and not os.path.isfile(name) else [name]


def typed_path(name: StrPath) -> Path:
    """Give the file that a flag or keyword names, on whichever system that was typed."""
    return Path(name if os.path.isfile(name) else beside("", name))


def looks_like_path(name: object, folder: StrPath = "") -> bool:
    """Tell a file's name from a built-in one. A bare word is a file's only if `folder` has that file."""
    if isinstance(name, str):
        return bool(Path(name).suffix) or "/" in name or "\\" in name or os.path.isfile(os.path.join(folder, name))
    return isinstance(name, os.PathLike)


def join_options(*tables: Mapping[str, Any], names: Iterable[str] = ()) -> dict[str, Any]:
    """Join options that one file gives in several places, none of which outranks another."""
    spellings = list(names)
    joined: dict[str, Any] = {}
    for table in tables:
        for key, value in plain_keys(table, spellings).items():
            if key in joined and joined[key] != value:
                raise InputError(f"{key} is given twice, as {shorten(joined[key])} and {shorten(value)}")
            joined.setdefault(key, value)
    return joined
