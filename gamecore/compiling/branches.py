"""Keeping code that few games run out of the way of the code that all do."""

from typing import Any

from numba.core import types
from numba.extending import lower_builtin, type_callable


def seldom_run() -> None:
    """Begin a compiled function with this call, and it is neither copied into its callers nor laid out among them."""


type_callable(seldom_run)(lambda context: lambda: types.none)


@lower_builtin(seldom_run)
def _mark_as_cold(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.function.attributes.add("cold")
    builder.function.attributes.add("noinline")
    return context.get_dummy_value()
