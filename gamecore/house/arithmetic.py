"""A house rule computes what Python would, or fails. These stand in wherever machine numbers or lists could differ.

Below `EXACT`, a whole number and a float are the same number, so it does not matter which of them a variable became.
"""

from collections.abc import Callable, Iterable
from typing import Any

from numba.core import types
from numba.extending import overload, register_jitable

from gamecore.house.calls import FRACTIONAL_POWER, LONG_LIST, MOST_LOOPS, NARROW_LIST, OUT_OF_RANGE
from gamecore.house.guards import RULE_OPTIONS, whole
from gamecore.house.table import Context, stop

EXACT = 2**53
WHOLE, REAL, LIST, OTHER = "whole", "real", "list", "other"
SPLITTER = 2.0**27 + 1  # cuts a float into two halves whose products are exact

in_rule = register_jitable(**RULE_OPTIONS)


def _kind_of_value(value: object) -> str:
    return (
        WHOLE
        if isinstance(value, int)
        else REAL
        if isinstance(value, float)
        else LIST
        if isinstance(value, list)
        else OTHER
    )


def _kind_of_type(kind: Any) -> str:
    kind = kind.type if isinstance(kind, types.Optional) else kind
    kinds = {WHOLE: types.Integer | types.Boolean, REAL: types.Float, LIST: types.List}
    return next((name for name, classes in kinds.items() if isinstance(kind, classes)), OTHER)


def by_kinds(choose: Callable[[str, str], Callable[..., Any]]) -> Callable[..., Any]:
    """Make an operation on two values whose function depends on their kinds, alike in plain and compiled code."""

    def operation(context: Context, line: int, left: Any, right: Any) -> Any:
        return choose(_kind_of_value(left), _kind_of_value(right))(context, line, left, right)

    @overload(operation, jit_options=RULE_OPTIONS, strict=False)
    def compile_operation(context: Any, line: Any, left: Any, right: Any) -> Any:
        return choose(_kind_of_type(left), _kind_of_type(right))

    return operation


@in_rule
def refuse(context: Context, cause: int, line: int) -> None:
    stop(context.call, cause, MOST_LOOPS, line)
    raise OverflowError


@in_rule
def exact(context: Context, line: int, number: Any, _: Any) -> Any:
    if not -EXACT < number < EXACT:
        refuse(context, OUT_OF_RANGE, line)
    return number


@in_rule
def count_items(context: Context, line: int, items: int) -> None:
    """Each item of a new list counts as a pass through a loop, which bounds a call's memory."""
    context.call.loops += min(items, MOST_LOOPS + 1)
    if context.call.loops > MOST_LOOPS:
        refuse(context, LONG_LIST, line)


def counted(context: Context, line: int, items: Any, _: Any) -> Any:
    count_items(context, line, len(items))
    return items


def unchecked(context: Context, line: int, value: Any, _: Any) -> Any:
    return value


@by_kinds
def checked(kind: str, _: str) -> Any:
    return counted if kind == LIST else unchecked if kind == OTHER else exact


def whole_product(context: Context, line: int, left: Any, right: Any) -> Any:
    exact(context, line, float(whole(left)) * whole(right), 0)
    return whole(left) * whole(right)


def real_product(context: Context, line: int, left: Any, right: Any) -> Any:
    return exact(context, line, left * right, 0)


@in_rule
def repeated(context: Context, line: int, items: Any, times: Any) -> Any:
    count_items(context, line, len(items) * max(0, min(whole(times), MOST_LOOPS + 1)))
    return items * whole(times) if len(items) else items[:]


def repeated_after(context: Context, line: int, times: Any, items: Any) -> Any:
    return repeated(context, line, items, times)


def _product_for(left: str, right: str) -> Any:
    if LIST in (left, right):
        return repeated if left == LIST else repeated_after
    return whole_product if left == right == WHOLE else real_product


product = by_kinds(_product_for)


def repeated_in_place(context: Context, line: int, items: Any, times: Any) -> Any:
    items[:] = repeated(context, line, items, times)
    return items


@by_kinds
def scaled(left: str, right: str) -> Any:
    return repeated_in_place if left == LIST else _product_for(left, right)


def whole_power(context: Context, line: int, base: Any, exponent: Any) -> Any:
    if whole(exponent) < 0:
        refuse(context, FRACTIONAL_POWER, line)
    if -1 <= whole(base) <= 1:
        return whole(base) ** (2 - whole(exponent) % 2) if whole(exponent) else 1
    exact(context, line, float(whole(base)) ** float(min(whole(exponent), 64)), 0)
    return whole(base) ** whole(exponent)


def real_power(context: Context, line: int, base: Any, exponent: Any) -> Any:
    return exact(context, line, (base + 0.0) ** (exponent + 0.0), 0)


@by_kinds
def power(left: str, right: str) -> Any:
    return whole_power if left == right == WHOLE else real_power


@in_rule
def shifted_left(context: Context, line: int, number: Any, places: Any) -> int:
    if whole(places) < 0:
        raise ValueError
    exact(context, line, whole(number) * 2.0 ** min(whole(places), 64), 0)
    return whole(number) << min(whole(places), 63)


@in_rule
def shifted_right(context: Context, line: int, number: Any, places: Any) -> int:
    if whole(places) < 0:
        raise ValueError
    return whole(number) >> min(whole(places), 63)


@in_rule
def rounded_to(context: Context, line: int, number: Any, digits: Any) -> float:
    """Python rounds a float's exact value. Where the scaled float lies halfway, what it has lost decides."""
    real, scale = number + 0.0, exact(context, line, 10.0 ** float(abs(whole(digits))), 0)
    stretched = exact(context, line, 2 * (real * scale if digits >= 0 else real / scale), 0) / 2
    lost = product_error(real, scale) if digits >= 0 else real - stretched * scale
    rounded = stretched // 1 + (lost > 0) if stretched % 1 == 0.5 and lost else float(round(stretched))
    return rounded / scale if digits >= 0 else rounded * scale


@in_rule
def product_error(left: float, right: float) -> float:
    """Give what the float `left * right` lacks of the exact product (Dekker)."""
    left_high = SPLITTER * left - (SPLITTER * left - left)
    right_high = SPLITTER * right - (SPLITTER * right - right)
    left_low, right_low = left - left_high, right - right_high
    return left_high * right_high - left * right + left_high * right_low + left_low * right_high + left_low * right_low


@in_rule
def total(context: Context, line: int, items: Iterable[Any], start: Any) -> Any:
    result = start + 0
    for item in items:
        result = exact(context, line, result + item, 0)
    return result


# A compiled list would first round what it is given to the type of its items.


@in_rule
def store(context: Context, line: int, items: Any, place: Any, value: Any) -> None:
    items[place] = value
    if not items[place] == value:  # noqa: SIM201  lists have no other comparison
        refuse(context, NARROW_LIST, line)


@in_rule
def store_slice(context: Context, line: int, items: Any, part: slice, values: Any) -> None:
    count_items(context, line, len(values))
    given = list(values)
    items[part] = given
    for value in given:
        if copies_in(items, value) == 0:
            refuse(context, NARROW_LIST, line)


def check_added_items(context: Context, line: int, items: Any, added: Any) -> None:
    count_items(context, line, len(added))
    for place, value in enumerate(added):
        if not items[len(items) - len(added) + place] == value:  # noqa: SIM201
            refuse(context, NARROW_LIST, line)


@by_kinds
def updated(kind: str, _: str) -> Any:
    return check_added_items if kind == LIST else unchecked if kind == OTHER else exact


@in_rule
def copies_in(items: Iterable[Any], value: Any) -> int:
    copies = 0
    for item in items:
        copies += int(item == value)
    return copies


@in_rule
def place_in(items: Iterable[Any], value: Any) -> int:
    for place, item in enumerate(items):
        if item == value:
            return place
    raise ValueError


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "__checked": checked, "__product": product, "__scaled": scaled, "__power": power, "__shifted_left": shifted_left,
    "__shifted_right": shifted_right, "__rounded_to": rounded_to, "__total": total, "__store": store,
    "__store_slice": store_slice, "__slice": slice, "__updated": updated, "__count": copies_in,
    "__index": place_in,
}  # fmt: skip
