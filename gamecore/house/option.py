"""The option `house_rules`: giving a file, and naming one in stored options without running it."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from gamecore.errors import InputError, faults_in, require, shorten, unknown
from gamecore.reading.settings_files import typed_path
from gamecore.schema import Schema, plain_keys, plain_name
from gamecore.storage.files import StrPath, read_text

KEY = "house_rules"
MAX_BYTES = 200_000
MAX_LINES = 5000
NO_RULE_WORDS = ("none", "", "unset", "off", "false")


class RuleFile(NamedTuple):
    name: str
    text: str
    path: Path | None = None

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


class Reference(Schema):
    """What stored options hold of a house rule. A rule file may give its name alone."""

    name: str = Field(max_length=255)
    hash: str = Field("", max_length=64)
    constants: dict[str, Any] = {}


def _read_reference(value: object) -> object:
    if means_no_rule(value):
        return None
    require(not isinstance(value, list | tuple), "a game takes one file, so put all the rules' functions into it")
    require(isinstance(value, str | os.PathLike | Mapping | Reference), f"should name a .py file, not {shorten(value)}")
    return {"name": os.fspath(value)} if isinstance(value, str | os.PathLike) else value


HouseRulesOption = Annotated[
    Reference | None,
    BeforeValidator(_read_reference),
    Field(description='A Python file of house rules, or "none".', json_schema_extra={"unset": "none"}),
]

_given: dict[str, RuleFile] = {}  # by hash: the files that this process has been given


def means_no_rule(value: object) -> bool:
    return value is None or (isinstance(value, str | bool) and plain_name(value) in NO_RULE_WORDS)


def is_key(key: object) -> bool:
    return KEY in plain_keys({key: None}, [KEY])


def refuse_code(options: Mapping[str, Any]) -> None:
    """Refuse options from a record, a request or the like, if making a game of them would load a file of code."""
    value = plain_keys(options, [KEY]).get(KEY)
    is_stored = isinstance(value, Mapping) and "path" not in plain_keys(value)
    if not (is_stored or means_no_rule(value)):
        raise InputError(f"{KEY}: a house rule is code, so it cannot be loaded from here: {shorten(value)}")


def give(file: RuleFile) -> RuleFile:
    """Note that the person has given this file, so that stored options may now name it."""
    _given[file.hash] = file
    return file


def read_rule(path: StrPath) -> RuleFile:
    """Read a file as editors save it. Its hash does not depend on the encoding, line endings or trailing spaces."""
    file = typed_path(path)
    with faults_in(KEY):
        lines = read_text(file, MAX_BYTES).replace("\u00a0", " ").split("\n")
    require(len(lines) <= MAX_LINES, f"{file}: a house rule has {MAX_LINES:,} lines at most")
    return RuleFile(file.name, "\n".join(line.rstrip() for line in lines).rstrip() + "\n", file.resolve())


def take_file(options: dict[str, Any]) -> RuleFile | None:
    """Read the file that the keyword names, if any, and leave only what may be stored in `options`."""
    value = options.get(KEY)
    if isinstance(value, Mapping) and "path" in value:
        options[KEY] = stored = {key: item for key, item in value.items() if key != "path"}
        if str(stored.get("hash")) not in _given:
            give_again(stored, value["path"])
    elif isinstance(value, str | os.PathLike) and not means_no_rule(value):
        del options[KEY]
        return give(read_rule(value))
    return None


def named_in(options: Mapping[str, Any]) -> RuleFile | None:
    """Give the file that stored options name, if this process has been given it."""
    value = options.get(KEY)
    return _given.get(str(value.get("hash"))) if isinstance(value, Mapping) else None


def give_again(stored: Mapping[str, Any], path: StrPath) -> None:
    """Take a file for the house rule that stored options name, if it is that very rule."""
    file = read_rule(path)
    if file.hash != stored.get("hash"):
        raise InputError(
            f"{path} is not the house rule {shorten(stored.get('name'))} as it was then:"
            f" its hash is {file.hash}, not {shorten(stored.get('hash'))}"
        )
    give(file)


def stored_constants(stored: Reference | None, file: RuleFile, declared: Sequence[str]) -> dict[str, Any]:
    """Give the constants that a rule file or stored options hold for this rule. Another rule's do not carry over."""
    if stored is None or (stored.hash != file.hash and typed_path(stored.name).name != file.name):
        return {}
    constants = plain_keys(stored.constants, declared)
    for name in constants:
        if name not in declared and stored.hash in ("", file.hash):  # else an edit may have taken it away
            raise unknown(f"constant of {file.name}:", name, declared)
    return constants


def find(reference: Reference) -> RuleFile:
    if reference.hash not in _given:
        raise InputError(
            f"{KEY}: these rules need the house rule {shorten(reference.name)}. It is code, so it runs only if you give"
            " its file yourself, as house_rules=FILE in Python or with --house-rules FILE or --set house_rules=FILE"
        )
    return _given[reference.hash]._replace(name=reference.name)
