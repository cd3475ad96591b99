"""Checking what users write (options, boards, positions) with Pydantic, as people really type it."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, TypeVar, get_args

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, field_validator, model_validator

from gamecore.errors import InputError, shorten, unknown
from gamecore.reading.typed_toml import GROUPED_NUMBER, DottedThousand

__all__ = ["Schema", "Whole", "one_of", "parse", "plain_name", "rows_of"]

Model = TypeVar("Model", bound="Schema")

UNSET = "unset"  # stands for None, which TOML lacks
BRITISH_SPELLINGS = {"colour": "color", "favour": "favor", "grey": "gray"}
EXPECTED_TYPES = {
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "string": "text in quotes",
    "tuple": "a list",
    "list": "a list",
    "dict": "a table",
    "model": "a table",
}


class UnknownKey(InputError):
    """A key that its table does not have."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


def plain_name(text: object) -> str:
    """Spell a key or name our way: lower case, with underscores for hyphens and spaces."""
    return re.sub(r"[\s_\-‐-―]+", "_", unicodedata.normalize("NFKC", str(text)).strip().lower())


@functools.lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    """Give what all spellings of a name share: MaxRounds, max-rounds and "max rounds" are one."""
    letters = plain_name(name).replace("_", "")
    for british, ours in BRITISH_SPELLINGS.items():
        letters = letters.replace(british, ours)
    return letters


def plain_keys(data: Mapping[Any, Any], names: Iterable[str] = ()) -> dict[str, Any]:
    """Spell each key our way, or as the one of `names` that it means."""
    spellings = {_letters(name): name for name in names}
    plain: dict[str, Any] = {}
    for key, value in data.items():
        name = spellings.get(_letters(str(key))) or plain_name(key)
        if name in plain:
            raise InputError(f"{shorten(name)} is given twice")
        plain[name] = value
    return plain


def one_of(kind: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> BeforeValidator:
    """Annotate a string field that takes one of `names`, in any spelling."""
    meanings = {name: name for name in names} | dict(aliases or {})
    spellings = {_letters(spelling): name for spelling, name in meanings.items()}

    def check(value: object) -> str:
        if _letters(str(value)) not in spellings:
            raise unknown(kind, value, dict.fromkeys(spellings.values()))
        return spellings[_letters(str(value))]

    choices = tuple(dict.fromkeys(meanings.values()))  # a form makes its menu from them
    return BeforeValidator(check, json_schema_input_type=Literal[choices])


def _read_whole(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        raise InputError(f"should be a whole number, not {value}")
    typed = f"{value:.3f}" if isinstance(value, DottedThousand) else value
    if not isinstance(typed, str):
        return value
    if re.fullmatch(r"[1-9]\d{0,2}\.000", typed):
        raise InputError(f"{typed} can be read in two ways: write {typed[:-4]} or {typed.replace('.', '')}")
    grouped = re.sub(r"\s", ",", typed)
    return grouped.replace(",", "") if re.fullmatch(GROUPED_NUMBER, grouped) else typed


Whole = Annotated[int, BeforeValidator(_read_whole)]


class Schema(BaseModel):
    """A table that users write. Keys may be spelt freely, but none may be unknown or stand twice."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        fields = cls.model_fields
        plain = plain_keys(data, fields)
        for key, value in plain.items():
            if key not in fields:
                raise UnknownKey(str(unknown(cls.model_config.get("title") or "key", key, fields)), key)
            if isinstance(value, str):
                unset = _letters(value) == UNSET and type(None) in get_args(fields[key].annotation)
                plain[key] = None if unset else unicodedata.normalize("NFC", value).replace("\u00a0", " ").strip()
        return plain

    @field_validator("*", mode="wrap")
    @classmethod
    def _refuse_misreadings(cls, value: Any, check: Callable[[Any], Any]) -> Any:
        """Left to itself, Pydantic reads true as 1, and keeps the last of two names for one key."""
        checked = check(value)
        _refuse_truth_as_number(value, checked)
        if isinstance(value, Mapping) and isinstance(checked, dict) and len(checked) < len(value):
            typed_as: dict[Any, Any] = {}
            for key in value:
                for name in check({key: value[key]}):
                    if typed_as.setdefault(name, key) != key:
                        raise InputError(f"{name} is given twice, as {shorten(typed_as[name])} and {shorten(key)}")
        return checked


def _refuse_truth_as_number(typed: object, read: object) -> None:
    if isinstance(typed, bool | np.bool_) and type(read) in (int, float):
        raise InputError(f"should be a number, not {str(typed).lower()}")
    if isinstance(typed, Mapping) and isinstance(read, Mapping):
        typed, read = list(typed.values()), list(read.values())
    if isinstance(typed, list | tuple) and isinstance(read, list | tuple) and len(typed) == len(read):
        for pair in zip(typed, read, strict=True):
            _refuse_truth_as_number(*pair)


def parse(schema: type[Model], data: object, source: str = "", origins: Mapping[str, str] | None = None) -> Model:
    """Check data against a schema. The first fault becomes one line: source, key and cause.

    For a key that did not come from `source`, `origins` gives the words that lead to its value.
    """
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
    path, raised = fault["loc"], fault.get("ctx", {}).get("error")
    top_key = raised.key if isinstance(raised, UnknownKey) and not path else path and path[0]
    if origins and isinstance(top_key, str) and top_key in origins:
        source, path = origins[top_key] if path else "", path[1:]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    message = ": ".join(filter(None, [source, key.removesuffix(".[key]").lstrip("."), _cause(fault)]))
    raise UnknownKey(message, raised.key) if isinstance(raised, UnknownKey) else InputError(message)


def rows_of(schema: type[Schema], noun: str, known_by: str = "") -> BeforeValidator:
    """Annotate a list of tables, so that a fault names its row as people would: by its
    `known_by` key, or else by its place, counted from 1."""

    def label(number: int, row: object) -> str:
        for key, value in row.items() if known_by and isinstance(row, Mapping) else ():
            if plain_name(key) == known_by:
                return f"{noun} {shorten(value, 40)}"
        return f"{'row' if known_by else noun} {number}"

    def check(rows: object) -> object:
        if isinstance(rows, Mapping):
            raise InputError("should be a list of tables, each under a header with [[double brackets]]")
        if not isinstance(rows, list | tuple):
            return rows
        return [parse(schema, row, label(number, row)) for number, row in enumerate(rows, 1)]

    return BeforeValidator(check)


def _cause(fault: Mapping[str, Any]) -> str:
    kind, _, problem = fault["type"].partition("_")
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if fault["type"] == "missing":
        return "is missing"
    if fault["type"] == "too_long":
        return f"{fault['ctx']['actual_length'] or 'these'} are more than the limit of {fault['ctx']['max_length']}"
    if kind in EXPECTED_TYPES and problem in ("type", "parsing", "from_float"):
        return f"should be {EXPECTED_TYPES[kind]}, not {shorten(fault['input'])}"
    return f"{fault['msg'].removeprefix('Input ')}, not {shorten(fault['input'])}"
