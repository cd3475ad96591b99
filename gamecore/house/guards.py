"""The checks that a rewritten house rule calls as it runs. Each has its name there, after two underscores."""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numba.core import errors, types
from numba.extending import overload, register_jitable

from gamecore.bits import bit
from gamecore.compiler import INNER_OPTIONS, compiled
from gamecore.driver import seat_after
from gamecore.house.calls import ENDLESS_LOOP, MOST_LOOPS, NOBODY, RUNNING, WRONG_AMOUNT, WRONG_WINNER
from gamecore.house.table import Context, follow_deed, stop

# A rule may build lists, which need Numba's runtime, and must fail as Python would rather than read past an end.
RULE_OPTIONS = {**INNER_OPTIONS, "_nrt": True, "error_model": "python", "boundscheck": True}
NOT_WHOLE = "the table takes whole numbers here (divide with //, or use int)"


def whole(value: Any) -> int:
    return int(operator.index(value))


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
def may_pass(context: Context, line: int) -> bool:
    """Count a pass through a comprehension, which has no `break`."""
    spend(context, 1, line)
    if context.call.loops > MOST_LOOPS:
        raise OverflowError
    return True


@compiled
def counted_range(context: Context, start: int, end: int, step: int, line: int) -> range:
    first, last, stride = whole(start), whole(end), whole(step)
    return range(first, first if spend(context, len(range(first, last, stride)), line) else last, stride)


@register_jitable(**RULE_OPTIONS)
def set_within(context: Context, values: Iterable[Any], first: int, end: int, cause: int, line: int) -> int:
    members = 0
    for value in values:
        members |= int(bit(within(context, value, first, end, cause, line)))
    return members


@compiled
def give_truth(context: Context, value: Any) -> None:
    if value is not None:
        context.call.result = whole(value) > 0


@compiled
def give_leave(context: Context, value: Any) -> None:
    if value is not None and whole(value) == 0:
        context.call.amount = 0


@compiled
def give_amount(context: Context, value: Any, first: int, end: int) -> None:
    if value is not None:
        context.call.amount = within(context, value, first, end, WRONG_AMOUNT, context.call.line)


@compiled
def give_seat(context: Context, seat: Any) -> None:
    if seat is not None and whole(seat) != NOBODY:
        context.call.result |= bit(within(context, seat, 0, context.rules.players, WRONG_WINNER, context.call.line))


@register_jitable(**RULE_OPTIONS)
def give_each_seat(context: Context, seats: Any) -> None:
    if seats is not None:
        for seat in seats:
            give_seat(context, seat)


def give_seats(context: Context, value: Any) -> None:
    (give_each_seat if isinstance(value, Iterable) else give_seat)(context, value)


give_seats.compiled_with = give_seat, give_each_seat  # type: ignore[attr-defined]


@overload(give_seats, jit_options=RULE_OPTIONS, strict=False)
def _give_seats(context: Any, value: Any) -> Any:
    give = give_each_seat if isinstance(getattr(value, "type", value), types.IterableType) else give_seat
    return lambda context, value: give(context, value)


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


GUARDS: dict[str, Callable[..., Any]] = {
    "__at": at, "__within": within, "__set_within": set_within, "__spend": spend, "__may_pass": may_pass,
    "__range": counted_range, "__any": any_of, "__all": all_of, "__bool": bool, "__int": int, "__float": float,
    "__whole": whole, "__seat_after": seat_after, "__follow_deed": follow_deed, "__give_truth": give_truth,
    "__give_leave": give_leave, "__give_amount": give_amount, "__give_seats": give_seats,
}  # fmt: skip
