"""How compiled functions call each other, so that each is compiled as few times as can be."""

from collections.abc import Callable
from typing import Any

from numba.core import cgutils, targetconfig, types
from numba.core.typing import templates
from numba.extending import intrinsic

NARROW = (types.int8, types.int16, types.int32)
INHERITED = ("fastmath", "forceinline")  # the options that a function takes from its caller, unless it has its own


def make_callable(function: Callable[..., Any], options: dict[str, Any]) -> None:
    """As Numba's `register_jitable`, which compiles anew for each width of an integer and each kind of caller."""
    versions: dict[tuple[Any, ...], Any] = {}
    usual = templates.make_overload_template(function, lambda *_, **__: function, options, False, "never")

    class Template(usual):  # type: ignore[misc, valid-type]
        def _get_impl(self, kinds: Any, keywords: Any) -> Any:
            kinds = tuple(types.int64 if kind in NARROW else kind for kind in kinds)
            caller = targetconfig.ConfigStack.top_or_none()
            inherited = [repr(getattr(caller, name, None)) for name in INHERITED if name not in options]
            version = kinds, tuple(keywords.items()), *inherited
            if version not in versions:
                versions[version] = self._build_impl(None, kinds, keywords)
            return versions[version]

    templates.infer_global(function, types.Function(Template))


def call_by_symbol(callee: Any) -> Any:
    """Make a function for compiled code that calls a `Kernel` with a tuple of arguments.

    A loop over any game then holds only the symbols of the game's functions, and does not compile them again.
    """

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
