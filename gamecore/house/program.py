"""A house rule made runnable: compiled for the kernels, and as plain Python for telling what it does."""

import ast
import functools
import hashlib
import math
import re
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.extending import register_jitable

from gamecore.compiler import JIT_ENABLED, Record, compiled
from gamecore.compiling.kernel import Kernel
from gamecore.errors import InputError
from gamecore.house import calls, entry_points
from gamecore.house.arithmetic import ARITHMETIC, EXACT
from gamecore.house.calls import CALL, FIRST_OWN_CAUSE, RAISED
from gamecore.house.dispatch import DISPATCH
from gamecore.house.guards import GUARDS, NOT_WHOLE, RULE_OPTIONS
from gamecore.house.joined import JoinedSources
from gamecore.house.members import Accessor
from gamecore.house.quoted_names import QuotedNames
from gamecore.house.rewriting import MEMBER_PREFIX, Values, checked_arguments, rewritten
from gamecore.house.table import Among, Context, Within, stop

CAUSES = {
    calls.STOPPED_EARLIER: "a fault of this house rule has stopped the game; start a new one",
    calls.ENDLESS_ROUND: f"never lets a turn or a round end: round {{}} has had {calls.MOST_STEPS_IN_ROUND:,} steps",
    calls.FORBIDS_ALL: "forbids every action that seat {} could play",
    calls.NOBODY_PLAYED: "ends the game before any seat has had a decision",
    calls.WRONG_WINNER: "winner should give a seat that is in the game, or None, not {}",
    calls.ENDLESS_LOOP: "this loop does not end: one call may go round {:,} times",
    calls.RAISED: "this failed in play: a division by zero, an index past the end, an empty list or a missing value",
    calls.TOO_MANY_ANSWERS: "one call may ask or throw {} times at most",
    calls.WRONG_AMOUNT: "{} cannot be this moment's amount: the manual gives its range",
    calls.OUT_OF_RANGE: f"this gives no number between −{EXACT:,} and {EXACT:,}, and a house rule has no others",
    calls.FRACTIONAL_POWER: "a whole number to a negative power is a fraction: write the base as one, such as 2.0",
    calls.ENDLESS_DEEDS: "this deed sets off another without end: they may nest {} deep",
    calls.NARROW_LIST: "this list cannot hold that value: begin one for fractions with 0.0, and one for counts with 0",
    calls.LONG_LIST: "this list grows too long: one call's lists and loops may have {:,} items and passes in all",
}
BLAMED_MOMENTS = {calls.FORBIDS_ALL: "forbids", calls.WRONG_WINNER: "winner"}
# What Numba reports, and what that means to the rule's author. The first that fits counts.
COMPILER_CAUSES = {
    re.escape(NOT_WHOLE): NOT_WHOLE,
    r"Cannot unify .* for '([^\W\d]\w*)": r"\1 is given values of different types, but a variable keeps one type",
    r"Can't unify return type": "this function returns values of different types",
    r"Cannot infer the type of variable '(\w+)'": r"nothing shows what the list \1 is to hold",
    r"use of getiter with parameters \(u?int": "a loop cannot go over a number: write range(...) round it",
    r"NotDefinedError|is not defined": "a variable is used before it is set",
    r">>> (\w+)\((.*)\)(?=(?:(?!>>>)[\s\S])*No match)": r"\1 does not work on \2",
}
COMPILER_NOISE = (
    "No implementation",
    ">>>",
    "There are",
    "- Of which",
    "Overload",
    "With arg",
    "Rejected",
    "Failed in",
)

VERDICT = ""  # in place of a method, for what a moment has made of its effect

_programs: dict[int, "CompiledRule"] = {}
_lock = threading.RLock()
_compiled_member = functools.cache(compiled)


class Change(NamedTuple):
    """A call of a table's method that changed the game or said something."""

    method: str
    arguments: dict[str, Any]
    result: Any
    state: Record  # a copy, just after it


class _Watched(Context):
    changes: list[Change]


_of_thread = threading.local()  # the changes of the outermost call, to which a nested one adds


def program_for(
    sources: JoinedSources, values: Values, names: QuotedNames, state: np.dtype[Any], rules: np.dtype[Any]
) -> "CompiledRule":
    """Compile a rule, unless this process or the disk cache has it already."""
    module = rewritten(sources, values, names)
    texts = [sources.titles(kind) for kind in sources.listed]
    identity = repr((sources.name, sources.table.__module__, texts, ast.unparse(module)))
    key = (int.from_bytes(hashlib.sha256(identity.encode()).digest()[:7]) + 1) * 2  # the next is `drop_forbidden`'s
    with _lock:
        if key not in _programs:
            _programs[key] = CompiledRule(key, sources, module, (state, rules, CALL))
        return _programs[key]


class CompiledRule:
    def __init__(
        self, key: int, sources: JoinedSources, module: ast.Module, records: tuple[np.dtype[Any], ...]
    ) -> None:
        self.key, self.sources = key, sources
        self._names = [one.name for one in module.body if isinstance(one, ast.FunctionDef)]
        self._code = compile(module, sources.name, "exec", dont_inherit=True)
        self._dispatch = self._functions(_watching)[DISPATCH]
        machine_code = self._compile(records) if JIT_ENABLED else None
        entry_points.register(key, self._entry_point(machine_code, self.run_plain))
        if "forbids" in sources.moments:
            drop = sources.table.drop_forbidden
            entry_points.register(key + 1, self._entry_point(JIT_ENABLED and _compiled_filter(drop, records), drop))

    def run_plain(self, state: Record, rules: Record, call: Record) -> list[Change]:
        """Run the function for the call's moment as plain Python, and list what it did."""
        context = _Watched(state, rules, call)
        context.changes = _of_thread.changes = _of_thread.changes if call.depth else []
        amount = int(call.amount)
        try:
            self._dispatch(context)
        except Exception:
            stop(call, RAISED, 0, call.line)
        if call.amount != amount:
            told = {"moment": int(call.moment), "amount": amount}
            context.changes.append(Change(VERDICT, told, int(call.amount), entry_points.copy_of(state)))
        return context.changes

    def explain(self, cause: int, line: int, value: int) -> str:
        sources = self.sources
        if cause < FIRST_OWN_CAUSE:
            where = line or sources.line_of_function(BLAMED_MOMENTS.get(cause, ""))
            return str(sources.fault(where, CAUSES[cause].format(value)))
        method, argument = checked_arguments(sources)[cause - FIRST_OWN_CAUSE]
        kind = sources.members[method].kinds[argument]
        kind = kind.each if isinstance(kind, Among) else kind
        if not isinstance(kind, Within):
            return str(sources.fault(line, f"{method}: {value} is not a possible {argument}"))
        if isinstance(kind.end, int):
            limits = f"the {kind.noun} should be from {kind.first} to {kind.end - 1}, not {value}"
            return str(sources.fault(line, f"{method}: {limits}"))
        return str(sources.fault(line, f"{method}: there is no {kind.noun} {value} in this game"))

    def _entry_point(self, machine_code: Any, plain: Callable[..., object]) -> entry_points.EntryPoint:
        name = machine_code and machine_code.fndesc.llvm_cfunc_wrapper_name
        address = machine_code.library.get_pointer_to_function(name) if machine_code else 0
        return entry_points.EntryPoint(address, plain, self.explain, machine_code)

    def _functions(self, wrap: Callable[[str, Accessor], Any]) -> dict[str, Any]:
        members = {MEMBER_PREFIX + name: wrap(name, self.sources.members[name]) for name in self.sources.used}
        namespace = {"__name__": __name__, "__math": math, **GUARDS, **ARITHMETIC, **members}
        exec(self._code, namespace)  # it only defines functions
        return namespace

    def _compile(self, records: tuple[np.dtype[Any], ...]) -> Any:
        namespace = self._functions(lambda name, member: _compiled_member(member.function))
        for name in self._names:
            register_jitable(**RULE_OPTIONS)(namespace[name])
        dispatch = namespace[DISPATCH]

        def house_rule(state: Record, rules: Record, call: Record) -> int:
            try:
                dispatch(Context(state, rules, call))
            except Exception:
                stop(call, RAISED, 0, call.line)
            return 0

        try:
            return _compiled_for_c(house_rule, records, _nrt=True)
        except Exception as error:  # Numba's faults share no base class
            raise self._compiler_fault(error) from None

    def _compiler_fault(self, error: Exception) -> InputError:
        """Find the user's line and the first cause in Numba's report, which nests one for each caller."""
        report = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        line = re.search(rf'{re.escape(self.sources.name)}(?:", line | \()(\d+)', report)
        return self.sources.fault(int(line[1]) if line else 0, f"cannot be compiled: {_first_cause(report, error)}")


def _first_cause(report: str, error: Exception) -> str:
    report = re.sub(r"Literal\[(\w+)\]\([^()]*\)|<iv=[^>]*>", r"\1", report)
    for pattern, cause in COMPILER_CAUSES.items():
        if found := list(re.finditer(pattern, report)):
            return found[-1].expand(cause)[:200]
    lines = (line.strip().removeprefix("TypingError: ") for line in report.splitlines())
    return next((line for line in lines if line and not line.startswith(COMPILER_NOISE)), type(error).__name__)[:200]


def _compiled_for_c(function: Callable[..., int], records: tuple[np.dtype[Any], ...], **options: Any) -> Any:
    dispatcher = Kernel(function, no_cpython_wrapper=True, **options)
    arguments = tuple(map(numba.from_dtype, records))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", numba.NumbaWarning)
        dispatcher.compile(arguments)
    return dispatcher.overloads[arguments]


@functools.cache
def _compiled_filter(drop_forbidden: Callable[..., None], records: tuple[np.dtype[Any], ...]) -> Any:
    """This reaches the rule by its key, so it is compiled once for a game, and no edit to a rule touches it."""

    def house_rule_filter(state: Record, rules: Record, call: Record) -> int:
        drop_forbidden(state, rules, call)
        return 0

    return _compiled_for_c(house_rule_filter, records)


def _watching(name: str, member: Accessor) -> Callable[..., Any]:
    """Wrap a method for plain Python: it gives Python's numbers, as wide as compiled code's, and notes its change."""

    def watched(context: _Watched, *arguments: Any) -> Any:
        before = context.state.tobytes() if member.changes_game else b""
        result = member.function(context, *arguments)
        result = result.item() if isinstance(result, np.generic) else result
        if name == "say" or (member.changes_game and result is not False and context.state.tobytes() != before):
            named = dict(zip(member.kinds, arguments, strict=True))
            context.changes.append(Change(name, named, result, entry_points.copy_of(context.state)))
        return result

    return watched
