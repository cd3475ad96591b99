"""The three kinds of compiled function, and the records that they work on.

`compiled` functions are called by other compiled code; from Python they run as plain Python.
`kernel` functions are the doors from Python into compiled code, and are cached on disk.
`dispatched` functions stand for whichever game's function fits the state that they are given.
None of them allocates: `local_array` gives scratch space on the stack.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, overload, type_callable
from numba.np.arrayobj import make_array, populate_array
from numpy.typing import NDArray

from gamecore.compiling.calling import call_by_symbol, make_callable
from gamecore.compiling.kernel import OPTIONS, Kernel, supplied_kernel
from gamecore.compiling.linking import LinkOnlyCompiler

__all__ = ["Array", "Record", "compiled", "dispatched", "kernel", "local_array", "record"]

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one element of a structured array, with its fields as attributes
Function = TypeVar("Function", bound=Callable[..., Any])

JIT_ENABLED = not numba.config.DISABLE_JIT
INNER_OPTIONS = {**OPTIONS, "pipeline_class": LinkOnlyCompiler, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
# Lets LLVM vectorise sums of floats; infinities and NaN keep their meaning.
VECTOR_MATH = {"reassoc", "contract", "nsz"}


def record(**fields: Any) -> np.dtype[Any]:
    """Make a record type. A field is a NumPy type, or a (type, shape) pair for a table."""
    hidden = [name for name in fields if hasattr(np.record, name)]
    if hidden:
        raise TypeError(f"NumPy's own attributes would hide the fields {hidden}: rename them")
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))  # `align` does not reach into the pair


def compiled(function: Function) -> Function:
    """Make a function callable from compiled code."""
    make_callable(function, INNER_OPTIONS)
    return function


def inlined(function: Function) -> Function:
    """As `compiled`, for a hot function whose arguments never share memory. A write to one then
    does not make the others be read again. It is copied into each caller, so it compiles slower."""
    function.compiled_with = "inlining"  # type: ignore[attr-defined]
    make_callable(function, {"forceinline": True, **INNER_OPTIONS})
    return function


def vectorised(function: Function) -> Function:
    """As `compiled`, for sums of floats whose order does not matter."""
    function.compiled_with = "vector math"  # type: ignore[attr-defined]
    make_callable(function, {"fastmath": VECTOR_MATH, **INNER_OPTIONS})
    return function


def kernel(function: Function) -> Function:
    """Compile a function at its first call from Python. It runs without the interpreter lock."""
    return cast(Function, Kernel(function, nogil=True, no_cfunc_wrapper=True)) if JIT_ENABLED else function


def dispatched(declaration: Function) -> Function:
    """Declare a function that each game supplies through `supply`. The state comes first."""
    suppliers: dict[np.dtype[Any], Callable[..., Any]] = {}

    @functools.wraps(declaration)
    def call(state: Record, *arguments: Any) -> Any:
        return suppliers[state.dtype](state, *arguments)

    @overload(call, jit_options=INNER_OPTIONS, strict=False)
    def choose_when_compiling(state: Any, *arguments: Any) -> Any:
        chosen = next(function for dtype, function in suppliers.items() if numba.from_dtype(dtype) == state)
        call_chosen = call_by_symbol(supplied_kernel(chosen))
        return lambda state, *arguments: call_chosen((state, *arguments))

    call.suppliers = suppliers  # type: ignore[attr-defined]
    return cast(Function, call)


def supply(declared: Function, state_dtype: np.dtype[Any], function: Function) -> None:
    """Name the function that stands behind a dispatched one for states of this type."""
    suppliers = declared.suppliers  # type: ignore[attr-defined]
    earlier = suppliers.get(state_dtype, function)
    if earlier.__module__ != declared.__module__ and earlier.__module__ != function.__module__:
        raise TypeError(f"{earlier.__module__} has the same state record: give yours a new field")
    suppliers[state_dtype] = function


def local_array(size: int, dtype: Any) -> Array:
    """Get uninitialised scratch space of a constant size. It must not outlive the caller."""
    return np.empty(size, dtype)


@type_callable(local_array)
def _type_local_array(context: Any) -> Any:
    def typer(size: Any, dtype: Any) -> Any:
        if isinstance(size, types.IntegerLiteral):
            return types.Array(dtype.dtype, 1, "C")
        return None

    return typer


@lower_builtin(local_array, types.IntegerLiteral, types.DTypeSpec)
def _allocate_on_stack(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array_type, size = signature.return_type, signature.args[0].literal_value
    item = context.get_data_type(array_type.dtype)
    with builder.goto_entry_block():
        data = builder.alloca(item, size=size)
        data.align = 32
    item_size = context.get_constant(types.intp, context.get_abi_sizeof(item))
    array = make_array(array_type)(context, builder)
    shape = cgutils.pack_array(builder, [context.get_constant(types.intp, size)])
    populate_array(array, data=data, shape=shape, strides=[item_size], itemsize=item_size, meminfo=None)
    return array._getvalue()


def llvm_instruction(emit: Callable[[Any, Any], Any]) -> Callable[[Function], Function]:
    """Compile a function of one int64 to one LLVM instruction; its body serves plain Python."""

    @intrinsic
    def instruction(typing_context: Any, value: Any) -> Any:
        return types.int64(types.int64), lambda context, builder, _, args: emit(builder, args[0])

    def register(function: Function) -> Function:
        function.compiled_with = emit  # type: ignore[attr-defined]
        overload(function, jit_options=INNER_OPTIONS, strict=False)(lambda x: lambda x: instruction(x))
        return function

    return register
