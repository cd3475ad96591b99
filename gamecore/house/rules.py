"""A house rule as part of a game: its file, its constants, and what it adds to sentences and observations."""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from gamecore.bits import set_of
from gamecore.compiler import Array, Record
from gamecore.errors import InputError, shorten
from gamecore.house import calls
from gamecore.house.joined import JoinedSources
from gamecore.house.members import moments_of
from gamecore.house.menu import Menu
from gamecore.house.moments import numbered
from gamecore.house.option import RuleFiles
from gamecore.house.program import VERDICT, Change, program_for
from gamecore.house.quoted_names import QuotedNames
from gamecore.house.rewriting import checked_arguments, numbers_among
from gamecore.house.script import RuleSource, parameters_of
from gamecore.house.table import HouseTable, Quoted, Within
from gamecore.schema import plain_keys, plain_name
from gamecore.states import Sentence, copy_states

LARGEST_CONSTANT = 10**9
TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}

script_of: Callable[[str, str, type[HouseTable]], RuleSource] = functools.lru_cache(64)(RuleSource)  # type: ignore[assignment]


def sources_of(files: RuleFiles, table: type[HouseTable]) -> JoinedSources:
    return JoinedSources([script_of(file.name, file.text, table) for file in files])


class HouseRules:
    """The files of a game's house rules, with a value for each constant. Later `changes` outrank earlier ones."""

    menu: Menu

    def __init__(self, files: RuleFiles, table: type[HouseTable], *changes: Mapping[str, Any]) -> None:
        self.files, self.name, self.hash = files, files.name, files.hash
        self.sources = sources = sources_of(files, table)
        self.summary = " ".join(script.summary for script in sources.scripts if script.summary)
        self.moments = tuple(sources.moments)
        self.new_actions = tuple(new.name for _, new in sources.actions)
        self.questions = tuple(text for _, text in sources.listed["questions"])
        self.seat_counters, self.table_counters = sources.titles("seat_counters"), sources.titles("table_counters")
        self.used = frozenset(sources.used)  # the names of the table's members
        self.grants_turns = "grant_turn" in self.used
        self.all_moments = numbered(table.own_moments)  # of the game: the first has the number 1
        self.declared = moments_of(table)
        has_amounts = any(self.declared[name].amounts is not None for name in self.moments)
        self.shows_amount = has_amounts and bool(self.questions)
        self.peeks = table.peeking is None or not table.peeking.isdisjoint(self.used) or self._hears_secrets()
        self._set_constants(changes)

    def _hears_secrets(self) -> bool:
        return any(
            self.declared[name].secret
            in self.declared[name].arguments[: len(parameters_of(script.functions[name])) - 1]
            for script in self.sources.scripts
            for name in script.moments
        )

    def _set_constants(self, changes: Iterable[Mapping[str, Any]]) -> None:
        """A name that several files have sets the constant of each."""
        declared = list(self.sources.constants())
        self.constants: dict[str, Any] = {key: script.defaults[name] for script, name, key in declared}
        for changed in changes:
            given = plain_keys(changed, [one for _, name, key in declared for one in (key, plain_name(name))])
            for script, name, key in declared:
                if set_as := next((one for one in (key, plain_name(name)) if one in given), None):
                    self.constants[key] = _as_kind_of(script.defaults[name], set_as, given[set_as])
        self.settable = {plain_name(name): self.constants[key] for _, name, key in declared} | self.constants
        self._values = [
            one.values({name: self.constants[key] for script, name, key in declared if script is one})
            for one in self.sources.scripts
        ]
        if len(numbers_among(self._values)) > calls.MOST_CONSTANTS:
            raise self.sources.fault(0, f"a house rule has {calls.MOST_CONSTANTS} numbers as constants at most")

    def __repr__(self) -> str:
        return f"<house rules {self.name}>"

    @property
    def causes(self) -> range:
        """The numbers of all that can go wrong in play."""
        return range(calls.FIRST_OWN_CAUSE + len(checked_arguments(self.sources)))

    def reference(self) -> dict[str, Any]:
        return {"name": self.name, "hash": self.hash, "constants": dict(self.constants)}

    def feature_names(self, seats: int) -> tuple[str, ...]:
        """Name the features that the rule adds to the observation of a game with room for so many seats."""
        by_seat = (*(f"counter {name}" for name in self.seat_counters), *["extra_turns"] * self.grants_turns)
        return (
            *(f"question {number}" for number in range(1, len(self.questions) + 1)),
            *["amount"] * self.shows_amount,
            *(f"table counter {name}" for name in self.table_counters),
            *(f"seat +{places} {name}" for name in by_seat for places in range(seats)),
        )

    def add_choices(self, game: Any) -> None:
        """Add the rule's actions and outcomes to those of a prepared game."""
        self._vocabulary = self.sources.table.vocabulary(game)
        self.menu = Menu(game, self.sources, self._vocabulary)

    def install(self, game: Any) -> None:
        """Compile the rule for that game, and write it into the game's rules record."""
        names, rules = QuotedNames(self.sources.table, game), game.rules[0]
        self._program = program_for(self.sources, self._values, names, game.state_dtype, game.rules.dtype)
        numbers = list(numbers_among(self._values).values())
        rules.house_key = self._program.key
        rules.house_moments = set_of(1 + self.all_moments.index(moment) for moment in self.moments)
        rules.house_constants[: len(numbers)] = numbers
        rules.questions_used = len(self.questions)
        rules.seat_counters_used, rules.table_counters_used = len(self.seat_counters), len(self.table_counters)
        rules.grants_turns, rules.shows_amount = self.grants_turns, self.shows_amount

    def sentences(self, state: Array, rules: Record, names: Sequence[str]) -> Iterator[Sentence]:
        """Tell what the call that a state holds will do. That is nothing, if it must first wait."""
        after, call = copy_states(state), np.zeros(1, calls.CALL)[0]
        calls.prepare(call, int(after[0].moment))
        call.arguments[:], call.amount = after[0].arguments, after[0].amount
        changes = self._program.run_plain(after[0], rules, call)
        if call.status != calls.RUNNING:
            return
        for change in changes:
            text, reached = self._told(change, names), np.frombuffer(bytearray(change.state.tobytes()), state.dtype)
            yield Sentence(f"House rule: {text}{'' if text.endswith(('.', '!', '?')) else '.'}", reached)

    def _told(self, change: Change, names: Sequence[str]) -> str:
        if change.method == VERDICT:
            moment = self.declared[self.all_moments[change.arguments["moment"] - 1]]
            changed = f"{change.result} in place of {change.arguments['amount']}"
            return f"{moment.effect} is {'cancelled' if moment.amounts is None else changed}"
        words = {key: self._word(change.method, key, value, names) for key, value in change.arguments.items()}
        if change.method == "say":
            return words["text"].replace("{seat}", words["seat"])
        template = self.sources.members[change.method].function.sentence  # type: ignore[attr-defined]
        return str(template.format(**words, done=change.result, s="s" if change.result != 1 else ""))

    def _word(self, method: str, argument: str, value: Any, names: Sequence[str]) -> str:
        kind = self.sources.members[method].kinds[argument]
        if isinstance(kind, Quoted):
            return self.sources.listed[kind.listed_in][value][1]
        if isinstance(kind, Within) and kind.noun == "seat":
            return names[value] if value >= 0 else "nobody"
        words = self._vocabulary.get(kind.noun) if isinstance(kind, Within) else None
        return str(value) if words is None else words[value]


def constant_names(files: RuleFiles, table: type[HouseTable], options: Iterable[str]) -> list[str]:
    """Name the files' constants as options are named. None may have an option's name."""
    sources = sources_of(files, table)
    for script in sources.scripts:
        taken = ["rules", *options]
        for name, value in script.assignments:
            if name in script.defaults:
                if next(iter(plain_keys({name: None}, taken))) in taken:
                    cause = f"{name} is the name of an option or another constant: choose a different one"
                    raise script.fault(value, cause)
                taken.append(plain_name(name))
    return list(dict.fromkeys(one for _, name, key in sources.constants() for one in (key, plain_name(name))))


def _as_kind_of(default: float, name: str, value: Any) -> Any:
    """A constant keeps the type that the file gives it, since the compiled code is made for that."""
    if isinstance(default, bool):
        if plain_name(value) not in TRUTHS:
            raise InputError(f"{name}: should be true or false, not {shorten(value)}")
        return TRUTHS[plain_name(value)]
    try:
        number = math.nan if isinstance(value, bool | np.bool_) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) <= LARGEST_CONSTANT or (isinstance(default, int) and not number.is_integer()):
        kind = "a whole number" if isinstance(default, int) else "a number"
        raise InputError(f"{name}: should be {kind} of at most {LARGEST_CONSTANT:,}, not {shorten(value)}")
    return type(default)(number)
