"""Which runs a sweep has: one for each combination of the varied settings and each seed."""

import functools
import itertools
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from gamecore.errors import InputError, require, shorten
from gamecore.reading.values import read_value, read_values, varied_settings
from gamecore.schema import plain_name
from gamecore.storage.files import StrPath

KIND = "sweep"
SEEDS, MAX_RUNS = 5, 1000
LISTS = ("widths",)  # where brackets always hold one value
LONGEST_NAME = 60
UNVARIED = "all runs"


class Setting(NamedTuple):
    """One combination of the varied values."""

    label: str
    folder: str
    changes: dict[str, Any]


def is_sweep(out: StrPath, seeds: object, vary: object) -> bool:
    return seeds is not None or bool(vary) or Path(out, f"{KIND}.json").expanduser().is_file()


def read_varied(given: object) -> dict[str, list[Any]]:
    varied: dict[str, list[Any]] = {}
    for key, written in varied_settings(given):
        name, values = plain_name(key), written
        require(name != "seed", "vary: seed is what --seeds varies")
        if isinstance(written, str):
            is_one_list = name in LISTS and re.fullmatch(r"\s*\[[\d, ]+\]\s*", written)
            values = [read_value(written)] if is_one_list else read_values(written)
        if isinstance(values, Mapping | str) or not isinstance(values, Iterable):
            values = [values]
        for value in itertools.islice(values, MAX_RUNS + 1):
            if value not in varied.setdefault(name, []):
                varied[name].append(value)
        if not varied.get(name) or "" in varied[name]:
            raise InputError(f"vary: {name} lacks a value in {shorten(written)}")
    return varied


def settings_of(varied: Mapping[str, list[Any]], seeds: int) -> list[Setting]:
    runs = seeds * math.prod(map(len, varied.values()))
    require(runs <= MAX_RUNS, f"this sweep has {runs:,} runs; the limit is {MAX_RUNS:,}")
    settings: list[Setting] = []
    for number, values in enumerate(itertools.product(*varied.values()), 1):
        changes = dict(zip(varied, values, strict=True))
        label = " ".join(f"{name}={_shown(value)}" for name, value in changes.items()) or UNVARIED
        if label in [one.label for one in settings]:
            label += f" #{number}"
        settings.append(Setting(label, f"{number}-{re.sub(r'[^A-Za-z0-9_.]+', '-', label)[:LONGEST_NAME]}", changes))
    return [one._replace(folder=one.folder.rstrip(".-")) for one in settings]


def _shown(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_shown, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return str(value if isinstance(value, str | Path | int | float | Mapping) else _name_of(value))


def _name_of(value: object) -> str:
    if isinstance(value, functools.partial):
        return ":".join([_name_of(value.func), *(f"{key}={_shown(one)}" for key, one in value.keywords.items())])
    return getattr(value, "__name__", type(value).__name__)
