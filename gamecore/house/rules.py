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
from gamecore.house.option import RuleFile
from gamecore.house.program import Change, program_for
from gamecore.house.quoted_names import QuotedNames
from gamecore.house.rewriting import numbers_among
from gamecore.house.script import RuleSource, moments_of
from gamecore.house.table import HouseTable, Quoted, Within
from gamecore.schema import plain_keys, plain_name
from gamecore.states import Sentence, copy_states

LARGEST_CONSTANT = 10**9
TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}

script_of: Callable[[str, str, type[HouseTable]], RuleSource] = functools.lru_cache(64)(RuleSource)  # type: ignore[assignment]


class HouseRules:
    """A file of house rules, with a value for each of its constants."""

    def __init__(self, file: RuleFile, table: type[HouseTable], changed: Mapping[str, Any]) -> None:
        self.file, self.name, self.hash, self.path, self.source = file, file.name, file.hash, file.path, file.text
        self._script = script = script_of(file.name, file.text, table)
        self.summary = script.summary
        self.moments = tuple(script.moments)
        self.questions = tuple(script.listed["questions"])
        self.seat_counters = tuple(script.listed["seat_counters"])
        self.table_counters = tuple(script.listed["table_counters"])
        self.used = frozenset(script.used)  # the names of the table's members
        self.grants_turns = "grant_turn" in script.used
        self.peeks = table.peeking is None or not table.peeking.isdisjoint(script.used)
        self.all_moments = tuple(moments_of(table))  # of the game: the first has the number 1
        declared = {plain_name(name): name for name in script.defaults}
        given = plain_keys(changed, declared)
        self.constants = {
            key: _as_kind_of(script.defaults[name], key, given.get(key, script.defaults[name]))
            for key, name in declared.items()
        }
        self._values = script.values({declared[key]: value for key, value in self.constants.items()})
        if len(numbers_among(self._values)) > calls.MOST_CONSTANTS:
            raise script.fault(0, f"a house rule has {calls.MOST_CONSTANTS} numbers as constants at most")

    def __repr__(self) -> str:
        return f"<house rules {self.name}>"

    def reference(self) -> dict[str, Any]:
        return {"name": self.name, "hash": self.hash, "constants": dict(self.constants)}

    def feature_names(self, seats: int) -> tuple[str, ...]:
        """Name the features that the rule adds to the observation of a game with room for so many seats."""
        by_seat = (*(f"counter {name}" for name in self.seat_counters), *["extra_turns"] * self.grants_turns)
        return (
            *(f"question {number}" for number in range(1, len(self.questions) + 1)),
            *(f"table counter {name}" for name in self.table_counters),
            *(f"seat +{places} {name}" for name in by_seat for places in range(seats)),
        )

    def install(self, game: Any) -> None:
        """Compile the rule for a prepared game, and write it into the game's rules record."""
        table, rules = self._script.table, game.rules[0]
        self._vocabulary = table.vocabulary(game)
        names = QuotedNames(table, game)
        self._program = program_for(self._script, self._values, names, game.state_dtype, game.rules.dtype)
        numbers = list(numbers_among(self._values).values())
        rules.house_key = self._program.key
        rules.house_moments = set_of(1 + self.all_moments.index(moment) for moment in self.moments)
        rules.house_constants[: len(numbers)] = numbers
        rules.questions_used = len(self.questions)
        rules.seat_counters_used, rules.table_counters_used = len(self.seat_counters), len(self.table_counters)
        rules.grants_turns = self.grants_turns

    def changes(self, state: Array, rules: Record) -> list[Change]:
        """List what the call that a state holds will do. That is nothing, if it must first ask or throw."""
        now, call = copy_states(state)[0], np.zeros(1, calls.CALL)[0]
        calls.prepare(call, int(now.moment))
        call.arguments[:] = now.arguments
        changes = self._program.run_plain(now, rules, call)
        return changes if call.status == calls.RUNNING else []

    def sentences(self, state: Array, rules: Record, names: Sequence[str]) -> Iterator[Sentence]:
        """Tell what the call that a state holds will do."""
        for change in self.changes(state, rules):
            words = {key: self._word(change.method, key, value, names) for key, value in change.arguments.items()}
            if change.method == "say":
                text = words["text"].replace("{seat}", words["seat"])
            else:
                template = self._script.members[change.method].function.sentence  # type: ignore[attr-defined]
                text = template.format(**words, done=change.result, s="s" if change.result != 1 else "")
            ending = "" if text.endswith((".", "!", "?")) else "."
            yield Sentence(f"House rule: {text}{ending}", np.frombuffer(bytearray(change.state.tobytes()), state.dtype))

    def _word(self, method: str, argument: str, value: Any, names: Sequence[str]) -> str:
        kind = self._script.members[method].kinds[argument]
        if isinstance(kind, Quoted):
            return self._script.listed[kind.listed_in][value]
        if isinstance(kind, Within) and kind.noun == "seat":
            return names[value] if value >= 0 else "nobody"
        words = self._vocabulary.get(kind.noun) if isinstance(kind, Within) else None
        return str(value) if words is None else words[value]


def constant_names(file: RuleFile, table: type[HouseTable], options: Iterable[str]) -> list[str]:
    """Name a file's constants as options are named. None may have an option's name."""
    script, taken = script_of(file.name, file.text, table), ["rules", *options]
    for name, value in script.assignments:
        if name in script.defaults:
            if next(iter(plain_keys({name: None}, taken))) in taken:
                raise script.fault(
                    value, f"{name} is the name of an option or another constant: choose a different one"
                )
            taken.append(plain_name(name))
    return [plain_name(name) for name in script.defaults]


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
