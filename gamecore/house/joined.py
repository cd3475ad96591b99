"""Several files as one house rule. They run in their order, and each keeps its own constants and counters."""

import ast
import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from gamecore.errors import InputError
from gamecore.house.calls import MOST_NEW_ACTIONS
from gamecore.house.new_actions import NewAction
from gamecore.house.script import MOST_LISTED, RuleSource
from gamecore.schema import plain_name


class JoinedSources:
    def __init__(self, scripts: Sequence[RuleSource]) -> None:
        self.scripts, self.table, self.members = scripts, scripts[0].table, scripts[0].members
        self.name = "+".join(script.name for script in scripts)
        self.lines_before = [0, *itertools.accumulate(script.lines for script in scripts[:-1])]
        self.used = {name for script in scripts for name in script.used}
        self.moments = list(dict.fromkeys(moment for script in scripts for moment in script.moments))
        self.actions: list[tuple[RuleSource, NewAction]] = [(one, new) for one in scripts for new in one.actions]
        # Questions, sayings and counters, each with its file.
        self.listed = {kind: [(one, text) for one in scripts for text in one.listed[kind]] for kind in MOST_LISTED}
        counts = {kind: len(found) for kind, found in self.listed.items()} | {"new_actions": len(self.actions)}
        for kind, most in (MOST_LISTED | {"new_actions": MOST_NEW_ACTIONS}).items():
            if counts[kind] > most:
                raise InputError(f"{self.name}: a game takes {most} {kind.replace('_', ' ')} at most")

    def titles(self, kind: str) -> tuple[str, ...]:
        """Name the counters or questions of one kind. Those that two files call alike get their file's name too."""
        uses = Counter(text for _, text in self.listed[kind])
        return tuple(text if uses[text] == 1 else f"{text} ({one.name})" for one, text in self.listed[kind])

    def constants(self) -> Iterator[tuple[RuleSource, str, str]]:
        """Give each constant's file, its name there, and its name as an option."""
        uses = Counter(plain_name(name) for script in self.scripts for name in script.defaults)
        for script in self.scripts:
            for name in script.defaults:
                stem = plain_name(PurePath(script.name).name.partition(".")[0])
                yield script, name, plain_name(name) if uses[plain_name(name)] == 1 else f"{stem}_{plain_name(name)}"

    def fault(self, line: int, cause: object) -> InputError:
        """`line` counts through all the files."""
        if not line:
            return InputError(f"{self.name}: {cause}")
        place = bisect.bisect_left(self.lines_before, line) - 1
        return self.scripts[place].fault(line - self.lines_before[place], cause)

    def line_of_function(self, moment: str) -> int:
        """Give 0 unless just one file has it."""
        found: list[tuple[int, ast.FunctionDef]] = [
            (before, script.functions[moment])
            for before, script in zip(self.lines_before, self.scripts, strict=True)
            if moment in script.moments
        ]
        return found[0][0] + found[0][1].lineno if len(found) == 1 else 0
