"""The rule variants of a study, and how `--vary` is read."""

import itertools
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gamecore.errors import InputError, shorten, unknown
from gamecore.game import Game
from gamecore.reading.settings_files import looks_like_path
from gamecore.reading.values import read_value, split_at_commas
from gamecore.registry import game_class, make_game
from gamecore.schema import UNSET, plain_keys

MAX_VARIANTS = 64
MAX_VALUES = 100_000
LONGEST_NAME = 120
WHOLE_RANGE = re.compile(r"(-?\d{1,18})\s*(?:\.{2,3}|…)\s*(-?\d{1,18})|(\d{1,18})\s*[-–]\s*(\d{1,18})")


@dataclass(frozen=True)
class Variant:
    name: str
    game: Game


@dataclass(frozen=True)
class Base:
    """A rule set or rule file with the options set on top of it: what variants are made from."""

    game: str | Game
    rules: Any
    options: Mapping[str, Any]

    def changed(self, changes: Mapping[str, Any]) -> Game:
        return make_game(self.game, self.rules, **{**self.options, **changes})


def option_names(game: str | Game) -> list[str]:
    return list((game if isinstance(game, Game) else game_class(game)).options_schema.model_fields)


def read_vary(game: str | Game, given: object) -> dict[str, Sequence[Any]]:
    """Read {option: values}, or texts such as "win_cards=2,3,4". An option named twice gets both lists."""
    names = option_names(game)
    varied: dict[str, Sequence[Any]] = {}
    for key, written in given.items() if isinstance(given, Mapping) else map(_split_setting, _texts(given)):
        (name,) = plain_keys({key: None}, names)
        if name == "rules":
            raise InputError("vary: to compare rule sets or rule files, give --rules once for each")
        if name not in names:
            raise InputError(f"vary: {unknown('option', key, names)}")
        values = read_values(written) if isinstance(written, str) else written
        if isinstance(values, Mapping | str) or not isinstance(values, Iterable):
            values = [values]
        if not isinstance(values, range):
            values = list(itertools.islice(values, MAX_VALUES + 1))
        if len(values) > MAX_VALUES:
            raise InputError(f"vary: {name} has {len(values):,} values; a study takes {MAX_VARIANTS} variants at most")
        if not values or any(isinstance(value, str) and not value for value in values):
            raise InputError(f"vary: {name} lacks a value in {shorten(written)}")
        varied[name] = [*varied.get(name, ()), *values]
    return varied


def read_values(text: str) -> Sequence[Any]:
    """Read "2,3,4", "2..5", "[red,blue],[green,gray]" or "red,blue;green,gray"."""
    text = text.strip()
    if found := WHOLE_RANGE.fullmatch(text):
        first, last = sorted(int(number) for number in found.groups() if number)
        return range(first, last + 1)
    pieces = _split_outside_brackets(text, ";")
    if len(pieces) == 1:
        pieces = _split_outside_brackets(text, ",") if re.search(r"[\[{]", text) else split_at_commas(text.rstrip(", "))
    if len(pieces) == 1 and re.fullmatch(r"\d+(\s+\d+)+", text):
        pieces = text.split()
    if len(pieces) == 1 and text[:1] + text[-1:] == "[]":
        inside = read_values(text[1:-1])
        if not all(isinstance(value, str) for value in inside):  # a list of words is one value, such as `sides`
            return inside
    words = {"true": True, "false": False}
    return [words.get(piece.lower(), read_value(piece)) for piece in pieces]


def _split_outside_brackets(text: str, separator: str) -> list[str]:
    pieces, depth = [""], 0
    for letter in text.rstrip(separator + " "):
        depth += (letter in "[{") - (letter in "]}")
        if letter == separator and depth == 0:
            pieces.append("")
        else:
            pieces[-1] += letter
    if depth:
        raise InputError(f"vary: the brackets do not match in {shorten(text)}")
    return [piece.strip() for piece in pieces]


def _texts(given: object) -> Iterable[object]:
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


def _split_setting(setting: object) -> tuple[str, str]:
    key, equals, text = str(setting).partition("=")
    if not equals:
        raise InputError(f"vary takes OPTION=VALUES, such as max_rounds=50,100, not {shorten(setting)}")
    return key, text


def make_variants(
    bases: Sequence[Base], vary: Mapping[str, Sequence[Any]], named: Mapping[str, Mapping[str, Any]]
) -> tuple[list[Variant], int]:
    """Give every variant, and the place of the baseline: the first rules as they stand, added if need be."""
    _check_size(len(bases) * math.prod(map(len, vary.values())) + len(named))
    baseline = bases[0].changed({})
    variants = []
    for base, *values in itertools.product(bases, *vary.values()):
        changes = dict(zip(vary, values, strict=True))
        source = [_rules_name(base.rules, baseline)] if len(bases) > 1 or not changes else []
        variants.append(_variant(", ".join([*source, *describe_changes(changes)]), base, changes))
    for name, written in named.items():
        changes = plain_keys(written, option_names(baseline))
        base = Base(bases[0].game, changes.pop("rules", bases[0].rules), bases[0].options)
        variants.append(_variant(name, base, changes))
    same = [place for place, one in enumerate(variants) if _same_rules(one.game, baseline)]
    if not same:
        variants.insert(0, Variant(_rules_name(bases[0].rules, baseline), baseline))
    _check_size(len(variants))
    return _with_distinct_names(variants), same[0] if same else 0


def describe_changes(changes: Mapping[str, Any]) -> list[str]:
    return [f"{key}={describe_value(value)}" for key, value in changes.items()]


def describe_value(value: object) -> str:
    if isinstance(value, Mapping):
        return str(value.get("name", "a table"))
    if isinstance(value, list | tuple):
        return f"[{','.join(map(describe_value, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if value is None:
        return UNSET
    return Path(value).name if isinstance(value, os.PathLike) else str(value)


def _check_size(count: int) -> None:
    if count > MAX_VARIANTS:
        raise InputError(f"this study has {count:,} variants; the limit is {MAX_VARIANTS}")


def _variant(name: str, base: Base, changes: Mapping[str, Any]) -> Variant:
    try:
        return Variant(name.strip()[:LONGEST_NAME] or "unnamed", base.changed(changes))
    except InputError as error:
        raise InputError(f"variant {shorten(name)}: {error}" if changes else str(error)) from None


def _same_rules(one: Game, other: Game) -> bool:
    """Tell also where an option only spells out its default, as `hand_size=11` may."""
    return one.resolved_options() == other.resolved_options() or one.rules.tobytes() == other.rules.tobytes()


def _rules_name(rules: Any, baseline: Game) -> str:
    return Path(rules).name if looks_like_path(rules) else f"{rules or baseline.rule_set} rules"


def _with_distinct_names(variants: Sequence[Variant]) -> list[Variant]:
    distinct: dict[str, Variant] = {}
    for one in variants:
        numbered = (f"{one.name} ({number})" for number in itertools.count(2))
        name = next(name for name in itertools.chain([one.name], numbered) if name not in distinct)
        distinct[name] = Variant(name, one.game)
    return list(distinct.values())
