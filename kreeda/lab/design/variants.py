"""The rule variants of a study, and how `--vary` is read."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gamecore.errors import InputError, shorten
from gamecore.game import Game
from gamecore.reading.rule_files import former_options, option_of, overlay_options
from gamecore.reading.settings_files import looks_like_path
from gamecore.reading.values import describe_changes, describe_value, read_value, read_values, varied_settings
from gamecore.registry import game_class, make_game
from gamecore.schema import plain_keys, plain_name

MAX_VARIANTS = 64
MAX_VALUES = 100_000
LONGEST_NAME = 120
RULE_BOOK = "the rule book"
MOST_CHANGES_TITLED = 2
HOUSE_RULES = "house_rules"


@dataclass(frozen=True)
class Variant:
    name: str  # in tables and JSON
    game: Game
    title: str = ""  # in sentences and pictures: "the rule book", or only what was changed
    reference: int = 0  # the place of the variant that it is compared with: a baseline's is its own
    column: str = ""  # its title, without the number of players if several are played


@dataclass(frozen=True)
class Base:
    """A rule set or rule file with the options set on top of it: what variants are made from."""

    game: str | Game
    rules: Any
    options: Mapping[str, Any]
    constants: Sequence[str] = ()  # of all the study's house rules; a variant takes those of its own
    former: bool = False  # a rule set's name means what it did in the release that began the study

    def changed(self, changes: Mapping[str, Any]) -> Game:
        kind = _class_of(self.game)
        beneath = former_options(kind, plain_name(self.rules)) if self.former else {}
        options = overlay_options(kind, {**beneath, **self.options}, changes)
        game = make_game(self.game, self.rules, **{k: v for k, v in options.items() if k not in self.constants})
        if options.keys().isdisjoint(self.constants):
            return game
        return make_game(
            self.game,
            self.rules,
            **{k: v for k, v in options.items() if k not in self.constants or k in game.option_names},
        )


def _class_of(game: str | Game) -> type[Game]:
    return type(game) if isinstance(game, Game) else game_class(game)


def names_an_option(game: str | Game, name: str, known: Sequence[str]) -> bool:
    """A part of a board or deck, as in `cards.brahmastra.copies`, counts too."""
    return option_of(_class_of(game), name) in known


def option_names(game: str | Game) -> list[str]:
    return list(game.option_names if isinstance(game, Game) else game_class(game).options_schema.model_fields)


def constants_of(game: str | Game, house_rules: Iterable[Any]) -> list[str]:
    """Name the constants that any of these house rules declares."""
    games = [make_game(game, None, house_rules=one) for one in house_rules]
    games += [game] if isinstance(game, Game) else []
    return list(dict.fromkeys(name for one in games if one.house_rules for name in one.house_rules.settable))


def read_vary(game: str | Game, given: object) -> dict[str, Sequence[Any]]:
    """Read {option: values}, or texts such as "win_cards=2,3,4". An option named twice gets both lists."""
    names = option_names(game)
    varied: dict[str, Sequence[Any]] = {}
    for key, written in (part for setting in varied_settings(given) for part in _dotted(game, *setting)):
        (name,) = plain_keys({key: None}, names)
        if name == "rules":
            raise InputError("vary: to compare rule sets or rule files, give --rules once for each")
        values = read_values(written) if isinstance(written, str) else written
        if isinstance(written, str) and _is_one_list(game, name, written):
            values = [read_value(written)]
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


def _is_one_list(game: str | Game, option: str, text: str) -> bool:
    """Where an option takes a number for each seat, brackets always hold one such value: `[0,1,2,3]`."""
    field = _class_of(game).options_schema.model_fields.get(option)
    return field is not None and "tuple" in str(field.annotation) and bool(re.fullmatch(r"\s*\[[\d, ]+\]\s*", text))


def _dotted(game: str | Game, key: str, written: Any) -> list[tuple[str, Any]]:
    """TOML reads `board.events.97.block = [90, 96]` as tables within tables: give it its dotted name again."""
    if not isinstance(written, Mapping) or not names_an_option(game, key, _class_of(game).data_options):
        return [(key, written)]
    parts = [part for inner, value in written.items() for part in _dotted(game, f"{key}.{inner}", value)]
    are_values = all(isinstance(one, list) and one and not isinstance(one[0], Mapping) for _, one in parts)
    return parts if parts and are_values else [(key, written)]


def make_variants(
    bases: Sequence[Base],
    vary: Mapping[str, Sequence[Any]],
    named: Mapping[str, Mapping[str, Any]],
    player_counts: Sequence[Any] = (),
) -> list[Variant]:
    """Give every variant at every table. Each table has its own baseline."""
    if len(player_counts) < 2:
        return _at_one_table(bases, vary, named)
    if "players" in vary:
        raise InputError("players: give several either with --players or with --vary, not with both")
    variants: list[Variant] = []
    for count in dict.fromkeys(player_counts[: MAX_VARIANTS + 1]):
        seated, first = [replace(base, options={**base.options, "players": count}) for base in bases], len(variants)
        for one in _at_one_table(seated, vary, named):
            name, title = (f"{text}, {one.game.players} players" for text in (one.name, one.title))
            variants.append(replace(one, name=name, title=title, reference=first + one.reference))
        _check_size(len(variants))
    return variants


def _at_one_table(
    bases: Sequence[Base], vary: Mapping[str, Sequence[Any]], named: Mapping[str, Mapping[str, Any]]
) -> list[Variant]:
    """The baseline is the first rules as they stand, and is added if need be."""
    _check_size(len(bases) * math.prod(map(len, vary.values())) + len(named))
    baseline = bases[0].changed({})
    variants: list[Variant] = []
    for base, *values in itertools.product(bases, *vary.values()):
        changes = dict(zip(vary, values, strict=True))
        source = [_base_name(base, baseline)] if len(bases) > 1 or not changes else []
        one = _variant(", ".join([*source, *describe_changes(changes)]), base, changes)
        changes = {
            key: value for key, value in changes.items() if key not in base.constants or key in one.game.option_names
        }
        other_rules = [] if base is bases[0] else [_rules_name(base.rules, baseline)]
        title = ", ".join([*other_rules, *describe_real_changes(changes, one.game, baseline)])
        is_repeat = len(changes) < len(values) and any(_same_rules(one.game, other.game) for other in variants)
        if not is_repeat:  # as each value of a constant would be, without its house rule
            variants.append(Variant(", ".join([*source, *describe_changes(changes)])[:LONGEST_NAME], one.game, title))
    for name, written in named.items():
        changes = plain_keys(written, [*option_names(baseline), *bases[0].constants])
        base = replace(bases[0], rules=changes.pop("rules", bases[0].rules))
        variants.append(_variant(name, base, changes))
    same = [place for place, one in enumerate(variants) if _same_rules(one.game, baseline)]
    if not same:
        variants.insert(0, Variant(_base_name(bases[0], baseline), baseline))
    _check_size(len(variants))
    place = same[0] if same else 0
    variants[place] = replace(variants[place], title=_baseline_title(bases[0], baseline))
    return [replace(one, reference=place, column=one.title) for one in _with_distinct_names(variants)]


def describe_real_changes(changes: Mapping[str, Any], game: Game, baseline: Game) -> list[str]:
    """Leave out each change that only repeats what the baseline has."""
    told = []
    for key, value in changes.items():
        if value_in(game, key) != value_in(baseline, key):
            if key == HOUSE_RULES:
                told.append(game.house_rules.name if game.house_rules else f"{key}=none")
            else:
                told.append(f"{key}={describe_value(Path(value) if looks_like_path(value) else value)}")
    return told


def plain_value(value: object) -> object:
    return value if isinstance(value, int | float | str | None) else describe_value(value)


def _check_size(count: int) -> None:
    if count > MAX_VARIANTS:
        raise InputError(f"this study has {count:,} variants; the limit is {MAX_VARIANTS}")


def _variant(name: str, base: Base, changes: Mapping[str, Any]) -> Variant:
    try:
        return Variant(name.strip()[:LONGEST_NAME] or "unnamed", base.changed(changes))
    except InputError as error:
        raise InputError(f"variant {shorten(name)}: {error}" if changes else str(error)) from None


def value_in(game: Game, name: str) -> Any:
    """Give an option's resolved value, or a house rule's constant; for a part of a board or deck, the whole."""
    options = game.every_option() | dict(game.house_rules.settable if game.house_rules else {})
    value = options.get(option_of(type(game), name))
    return {key: item for key, item in value.items() if key != "constants"} if name == HOUSE_RULES and value else value


def _baseline_title(base: Base, baseline: Game) -> str:
    is_own = looks_like_path(base.rules) or baseline.rule_set in baseline.own_rule_sets
    source, changes = _rules_name(base.rules, baseline) if is_own else RULE_BOOK, _set_on_top(base, baseline)
    if len(changes) > MOST_CHANGES_TITLED:
        return "the baseline"
    return f"{source} with {' and '.join(changes)}" if changes else source


def _base_name(base: Base, baseline: Game) -> str:
    changes = _set_on_top(base, base.changed({}))
    name = _rules_name(base.rules, baseline)
    return f"{name} with {', '.join(changes)}"[:LONGEST_NAME] if changes else name


def _set_on_top(base: Base, game: Game) -> list[str]:
    """Describe how a game differs from the rule set or rule file that it was made from."""
    plain = replace(base, rules=base.rules or game.rule_set, options={}).changed({})
    changed = [key for key in option_names(plain) if key != "players" and value_in(game, key) != value_in(plain, key)]
    return describe_real_changes({key: value_in(game, key) for key in changed}, game, plain)


def is_by_the_book(game: Game) -> bool:
    """Whether it plays as one of the rule book's own rule sets does, at any table and from any setup."""
    books = [type(game)(name) for name in game.rule_sets if name not in game.own_rule_sets]
    keys = [key for key in option_names(books[0]) if key not in ("players", *game.setup_options)]
    return any(all(value_in(game, key) == value_in(book, key) for key in keys) for book in books)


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
        is_taken = not one.title or any(one.title == other.title for other in distinct.values())
        distinct[name] = Variant(name, one.game, name if is_taken else one.title[:LONGEST_NAME])
    return list(distinct.values())
