"""Calling a game's function from a loop over any game, without compiling that function again.

The function is a kernel of its own. Its callers hold only its symbol, which is made from its fingerprint.
"""

from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic


def call_by_symbol(callee: Any) -> Any:
    """Make a function for compiled code that calls a `Kernel` with a tuple of arguments."""

    @intrinsic
    def call(typing_context: Any, arguments: Any) -> Any:
        symbol, result = callee.exported(tuple(map(types.unliteral, arguments)))
        returns, takes = result.signature.return_type, result.signature.args

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            convention = context.call_conv
            function = cgutils.get_or_insert_function(
                builder.module, convention.get_function_type(returns, takes), symbol
            )
            status, value = convention.call_function(
                builder, function, returns, takes, cgutils.unpack_tuple(builder, values[0])
            )
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return value

        return returns(types.Tuple(takes)), emit

    return call
