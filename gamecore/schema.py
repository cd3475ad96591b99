"""Checking what users write (options, boards, positions) with Pydantic, as people really type it."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from gamecore.errors import InputError, shorten, unknown

__all__ = ["Schema", "Whole", "one_of", "plain_name"]

Model = TypeVar("Model", bound="Schema")


def plain_name(text: object) -> str:
    """Spell a key or name our way: lower case, with underscores for hyphens and spaces."""
    return re.sub(r"[\s_\-]+", "_", str(text).strip().lower())


def plain_keys(data: Mapping[Any, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for key, value in data.items():
        if plain_name(key) in plain:
            raise InputError(f"{plain_name(key)!r} is given twice")
        plain[plain_name(key)] = value
    return plain


def one_of(kind: str, names: Iterable[str], aliases: Mapping[str, str] | None = None) -> BeforeValidator:
    """Annotate a string field that takes one of `names`, in any spelling."""
    spellings = {name: name for name in names} | dict(aliases or {})

    def check(value: object) -> str:
        if plain_name(value) not in spellings:
            raise unknown(kind, value, dict.fromkeys(spellings.values()))
        return spellings[plain_name(value)]

    return BeforeValidator(check)


def _no_flag(value: object) -> object:
    if isinstance(value, bool | np.bool_):
        raise InputError(f"should be a whole number, not {value}")
    return value


Whole = Annotated[int, BeforeValidator(_no_flag)]


class Schema(BaseModel):
    """A table that users write. Keys may be spelt freely, but none may be unknown."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        plain = plain_keys(data)
        for key in plain:
            if key not in cls.model_fields:
                raise unknown(cls.model_config.get("title") or "key", key, cls.model_fields)
        return plain


def parse(schema: type[Model], data: object, source: str = "") -> Model:
    """Check data against a schema. The first fault becomes one line: source, key and cause."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
        if fault["type"] == "value_error":
            cause = str(fault["ctx"]["error"])
        elif fault["type"] == "missing":
            cause = "is missing"
        else:
            cause = f"{fault['msg'].removeprefix('Input ')}, not {shorten(fault['input'])}"
        where = [source, key.removesuffix(".[key]").lstrip(".")]
        raise InputError(": ".join([*filter(None, where), cause])) from None
