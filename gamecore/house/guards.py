"""The checks that a rewritten house rule calls as it runs. Each has its name there, after two underscores."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.core import errors, types
from numba.extending import overload, register_jitable

from gamecore.compiler import INNER_OPTIONS, Record, compiled
from gamecore.house.calls import ENDLESS_LOOP, MOST_LOOPS, RUNNING
from gamecore.house.table import Context, stop

# A rule may build lists, which need Numba's runtime, and must fail as Python would rather than read past an end.
RULE_OPTIONS = {**INNER_OPTIONS, "_nrt": True, "error_model": "python", "boundscheck": True}
NOT_WHOLE = "the table takes whole numbers here (divide with //, or use int)"


def whole(value: Any) -> int:
    return operator.index(value)


@overload(whole, jit_options=INNER_OPTIONS, strict=False)
def _whole(value: Any) -> Any:
    if not isinstance(getattr(value, "type", value), types.Integer | types.Boolean):
        raise errors.TypingError(NOT_WHOLE)
    return lambda value: np.int64(value + 0)  # the sum unwraps a value that may be None


@compiled
def at(context: Context, line: int) -> None:
    if context.call.status == RUNNING:
        context.call.line = line


@compiled
def within(context: Context, value: Any, first: int, end: int, cause: int, line: int) -> int:
    number = whole(value)
    if first <= number < end:
        return number
    stop(context.call, cause, number, line)
    return first


@compiled
def spend(context: Context, loops: int, line: int) -> bool:
    """Count passes through loops. Say whether the loop must stop, as all do once the call has stopped."""
    context.call.loops += min(loops, MOST_LOOPS + 1)
    if context.call.loops > MOST_LOOPS:
        stop(context.call, ENDLESS_LOOP, MOST_LOOPS, line)
    return context.call.status != RUNNING


@compiled
def length(context: Context, items: int, line: int) -> int:
    return 0 if spend(context, max(items, 0), line) else items


@compiled
def counted_range(context: Context, start: int, end: int, step: int, line: int) -> range:
    first, last, stride = whole(start), whole(end), whole(step)
    return range(first, first if spend(context, len(range(first, last, stride)), line) else last, stride)


@compiled
def keep(call: Record, result: Any) -> None:
    if result is not None:
        call.result = whole(result)


@register_jitable(**RULE_OPTIONS)
def any_of(items: Iterable[Any]) -> bool:
    for item in items:
        if item:
            return True
    return False


@register_jitable(**RULE_OPTIONS)
def all_of(items: Iterable[Any]) -> bool:
    for item in items:
        if not item:
            return False
    return True


GUARDS = {
    "__at": at, "__within": within, "__spend": spend, "__length": length, "__range": counted_range, "__keep": keep,
    "__any": any_of, "__all": all_of, "__bool": bool, "__int": int, "__float": float,
}  # fmt: skip
