"""The option `house_rules`: giving a file, and naming one in stored options without running it."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from gamecore.errors import InputError, faults_in, require, shorten, unknown
from gamecore.reading.settings_files import files_in, typed_path
from gamecore.schema import Schema, plain_keys, plain_name
from gamecore.storage.files import StrPath, read_text

KEY = "house_rules"
MAX_BYTES = 200_000
MAX_LINES = 5000
MAX_FILES, MAX_LINES_IN_ALL = 8, 15_000
NO_RULE_WORDS = ("none", "", "unset", "off", "false")


class RuleFile(NamedTuple):
    name: str
    text: str
    path: Path | None = None

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


class RuleFiles(tuple[RuleFile, ...]):
    """The files of one game, in their order. Their names, hashes and paths are joined by "+"."""

    @property
    def name(self) -> str:
        return "+".join(file.name for file in self)

    @property
    def hash(self) -> str:
        return "+".join(file.hash for file in self)

    @property
    def path(self) -> str | None:
        return "+".join(str(file.path) for file in self) if all(file.path for file in self) else None


class Reference(Schema):
    """What stored options hold of a house rule. A rule file may give its name alone."""

    name: str = Field(max_length=256 * MAX_FILES)
    hash: str = Field("", max_length=17 * MAX_FILES)
    constants: dict[str, Any] = {}


def _read_reference(value: object) -> object:
    if means_no_rule(value):
        return None
    if isinstance(value, Mapping | Reference):
        return value
    return {"name": "+".join(map(str, _paths_in(value)))}


def _paths_in(value: Any) -> list[StrPath]:
    given = value if isinstance(value, list | tuple) else [value]
    for one in given:
        require(isinstance(one, str | os.PathLike), f"should name a .py file, not {shorten(one)}")
    paths = [path for one in given if not means_no_rule(one) for path in files_in(one)]
    require(len(paths) <= MAX_FILES, f"a game takes {MAX_FILES} files at most")
    return paths


HouseRulesOption = Annotated[
    Reference | None,
    BeforeValidator(_read_reference),
    Field(
        description='A Python file of house rules, several joined by "+", or "none".',
        json_schema_extra={"unset": "none"},
    ),
]

_given: dict[str, RuleFile] = {}  # by hash: the files that this process has been given


def means_no_rule(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(map(means_no_rule, value))
    return value is None or (isinstance(value, str | bool) and plain_name(value) in NO_RULE_WORDS)


def is_key(key: object) -> bool:
    return KEY in plain_keys({key: None}, [KEY])


def refuse_code(options: Mapping[str, Any]) -> None:
    """Refuse options from a record, a request or the like, if making a game of them would load a file of code."""
    value = plain_keys(options, [KEY]).get(KEY)
    is_stored = isinstance(value, Mapping) and "path" not in plain_keys(value)
    if not (is_stored or means_no_rule(value)):
        raise InputError(f"{KEY}: a house rule is code, so it cannot be loaded from here: {shorten(value)}")


def give(files: RuleFiles) -> RuleFiles:
    """Note that the person has given these files, so that stored options may now name them."""
    _given.update({file.hash: file for file in files})
    return files


def read_rules(paths: Any) -> RuleFiles:
    """Read a file, several that are joined by "+", or a list of them."""
    with faults_in(KEY):
        listed = _paths_in(paths)
    files = RuleFiles(map(_read_rule, listed))
    for place, file in enumerate(files):
        require(all(file.name != other.name for other in files[:place]), f"{KEY}: two files are called {file.name}")
    lines = sum(file.text.count("\n") for file in files)
    require(lines <= MAX_LINES_IN_ALL, f"{KEY}: the files may have {MAX_LINES_IN_ALL:,} lines in all")
    return files


def _read_rule(path: StrPath) -> RuleFile:
    """Read a file as editors save it. Its hash does not depend on the encoding, line endings or trailing spaces."""
    file = typed_path(path)
    with faults_in(KEY):
        lines = read_text(file, MAX_BYTES).replace("\u00a0", " ").split("\n")
    require(len(lines) <= MAX_LINES, f"{file}: a house rule has {MAX_LINES:,} lines at most")
    return RuleFile(file.name, "\n".join(line.rstrip() for line in lines).rstrip() + "\n", file.resolve())


def take_files(options: dict[str, Any]) -> RuleFiles | None:
    """Read the files that the keyword names, if any, and leave only what may be stored in `options`."""
    value = options.get(KEY)
    if isinstance(value, Mapping) and "path" in value:
        options[KEY] = stored = {key: item for key, item in value.items() if key != "path"}
        if not named_in(options):
            give_again(stored, value["path"])
    elif isinstance(value, str | os.PathLike | list | tuple) and not means_no_rule(value):
        del options[KEY]
        return give(read_rules(value))
    return None


def named_in(options: Mapping[str, Any]) -> RuleFiles | None:
    """Give the files that stored options name, if this process has been given them."""
    value = options.get(KEY)
    return _known(str(value.get("name")), str(value.get("hash"))) if isinstance(value, Mapping) else None


def _known(joined_names: str, joined_hashes: str) -> RuleFiles | None:
    hashes = joined_hashes.split("+")
    if not all(one in _given for one in hashes):
        return None
    names = [os.fspath(one) for one in files_in(joined_names)] if hashes[1:] else [joined_names]
    names = names if len(names) == len(hashes) else [_given[one].name for one in hashes]
    return RuleFiles(_given[one]._replace(name=name) for one, name in zip(hashes, names, strict=True))


def give_again(stored: Mapping[str, Any], paths: Any) -> None:
    """Take the files for the house rule that stored options name, if they are that very rule."""
    files = read_rules(paths)
    if sorted(files.hash.split("+")) != sorted(str(stored.get("hash")).split("+")):
        raise InputError(
            f"{'+'.join(map(str, _paths_in(paths)))} is not the house rule {shorten(stored.get('name'))} as it was"
            f" then: its hash is {files.hash}, not {shorten(stored.get('hash'))}"
        )
    give(files)


def stored_constants(stored: Reference | None, files: RuleFiles, declared: Sequence[str]) -> dict[str, Any]:
    """Give the constants that a rule file or stored options hold for this rule. Another rule's do not carry over."""
    if stored is None:
        return {}
    if stored.hash != files.hash and "+".join(typed_path(one).name for one in files_in(stored.name)) != files.name:
        return {}
    constants = plain_keys(stored.constants, declared)
    for name in constants:
        if name not in declared and stored.hash in ("", files.hash):  # else an edit may have taken it away
            raise unknown(f"constant of {files.name}:", name, declared)
    return constants


def find(reference: Reference) -> RuleFiles:
    files = _known(reference.name, reference.hash)
    given_names = {file.name for file in _given.values()}
    if files is None and reference.hash and set(reference.name.split("+")) <= given_names:
        raise InputError(
            f"{KEY}: the house rule {shorten(reference.name)} has changed since this was stored. It opens only with"
            " the file as it was then"
        )
    if files is None:
        raise InputError(
            f"{KEY}: these rules need the house rule {shorten(reference.name)}. It is code, so it runs only if you give"
            " its file yourself, as house_rules=FILE in Python or with --house-rules FILE or --set house_rules=FILE"
        )
    return files
