"""Two instructions of the processor that Numba does not offer."""

import threading
from typing import Any

from llvmlite import ir
from numba.core import types

from gamecore.compiler import Array
from gamecore.compiling.vectors import INT32, Code, Compiled, compiled_as

CACHE_LINE = 64  # bytes

_claiming = threading.Lock()


def _prefetch(array: Any, index: Any) -> Compiled:
    def write(code: Code, values: Any, offset: Any) -> None:
        start = code.context.make_array(array)(code.context, code.builder, values).data
        address = code.builder.gep(code.builder.bitcast(start, ir.IntType(8).as_pointer()), [code.cast(offset, index)])
        for_reading, into_nearest_cache, as_data = INT32(0), INT32(3), INT32(1)
        code.call("llvm.prefetch.p0", ir.VoidType(), address, for_reading, into_nearest_cache, as_data)

    return types.none, write


@compiled_as(_prefetch)
def prefetch(array: Array, byte: int) -> None:
    """Start to fetch the cache line of an array's byte, without waiting for it. Any offset is safe."""


def _claim(array: Any, number: Any) -> Compiled:
    def write(code: Code, counter: Any, count: Any) -> Any:
        address = code.context.make_array(array)(code.context, code.builder, counter).data
        return code.builder.atomic_rmw("add", address, code.cast(count, number), "monotonic")

    return types.int64, write


@compiled_as(_claim)
def claim(counter: Array, count: int) -> int:
    """Take the next `count` numbers from an int64 counter that threads share; give the first."""
    with _claiming:
        counter[0] += count
        return int(counter[0]) - count
