"""The arrays that an export's kernels work on, laid out in one block of WebAssembly's memory."""

import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gamecore.compiler import Array
from gamecore.compiling.processor import CACHE_LINE


class Given(NamedTuple):
    """A number that JavaScript passes at each call. It stands for its type with an example."""

    example: Any


class Scratch(np.ndarray):
    """An array whose first content does not matter, so that it takes no room in the file."""


class Memory:
    """Stored arrays lie at positive offsets from the block's origin, and scratch space at negative ones."""

    def __init__(self) -> None:
        self._content, self.scratch_bytes = bytearray(), 0
        self._offsets: dict[object, int] = {}
        self._kept: list[Array] = []  # or their addresses could be used again

    def offset_of(self, array: Array, role: str = "") -> int:
        """Stored arrays that are alike are shared, as by the levels of one planner, unless their roles differ."""
        is_scratch = isinstance(array, Scratch)
        key = (array.ctypes.data, array.nbytes) if is_scratch else (role, array.dtype, array.tobytes())
        if key not in self._offsets:
            padding = -array.nbytes % CACHE_LINE
            if is_scratch:
                self.scratch_bytes += array.nbytes + padding
                self._kept.append(array)
            self._offsets[key] = -self.scratch_bytes if is_scratch else len(self._content)
            self._content += b"" if is_scratch else array.tobytes() + bytes(padding)
        return self._offsets[key]

    def content(self) -> bytes:
        return bytes(self._content)

    def flattened(self, argument: Any, role: str = "") -> Iterator[list[Any]]:
        """List an argument's parts as Numba passes them: each a kind, and a value or an offset."""
        if isinstance(argument, Given):
            yield ["given"]
        elif isinstance(argument, tuple):
            for name, part in zip(getattr(argument, "_fields", itertools.repeat("")), argument, strict=False):
                yield from self.flattened(part, name)
        elif isinstance(argument, np.ndarray):
            assert argument.flags.c_contiguous
            yield from (["i32", 0], ["i32", 0], ["i64", argument.size], ["i64", argument.itemsize])  # it has no owner
            yield ["address", self.offset_of(argument, role)]
            yield from (["i64", number] for number in (*argument.shape, *argument.strides))
        else:
            yield ["i32" if isinstance(argument, bool) else "i64", int(argument)]


def scratch(shape: int | tuple[int, ...], dtype: Any) -> Any:
    return np.zeros(shape, dtype).view(Scratch)


def as_example(argument: Any) -> Any:
    """Give a value that has the argument's type for Numba."""
    if isinstance(argument, Given):
        return argument.example
    if isinstance(argument, tuple):
        return type(argument)(*map(as_example, argument))
    return np.asarray(argument) if isinstance(argument, np.ndarray) else argument
