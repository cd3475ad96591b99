"""A hash of all that is compiled into a kernel: the code of every function that it reaches, and their constants."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

CONSTANTS = (int, float, str, np.generic, np.dtype)
COMPILER_FILES = ("../compiler.py", "calling.py", "kernel.py", "lanes.py", "linking.py", "processor.py", "vectors.py")
COMPILER_SOURCES = b"".join((Path(__file__).parent / name).read_bytes() for name in COMPILER_FILES)


def full_name(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


class Fingerprint:
    """Hashes what a kernel is compiled from, following a dispatched call to the game in hand."""

    def __init__(self, function: Callable[..., Any], signature: Any) -> None:
        self.digest = hashlib.sha256(COMPILER_SOURCES + repr(signature).encode())
        self.functions: set[Callable[..., Any]] = set()
        self.supplied: dict[str, Callable[..., Any]] = {}  # the game's own, by full name
        self._record_types = {one.dtype if isinstance(one, numba.types.Array) else one for one in signature}
        self._add_function(function)
        self.own_functions = set(self.functions)  # the supplied ones are kernels of their own
        while waiting := [one for one in self.supplied.values() if one not in self.functions]:
            self._add_function(waiting[0])

    def _note(self, *values: object) -> None:
        """The tuple's brackets keep 1 and 23 apart from 12 and 3."""
        self.digest.update(repr(values).encode())

    def _add_function(self, function: Any) -> None:
        if function in self.functions:
            return
        self.functions.add(function)
        names = list(dict.fromkeys(self._add_code(function.__code__)))
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        self._add_value((function.__defaults__, *cells, getattr(function, "compiled_with", None)), names)
        for name in names:
            self._add_value(function.__globals__.get(name), names)

    def _add_code(self, code: CodeType) -> Iterator[str]:
        self._note(code.co_code, code.co_names)
        yield from code.co_names
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from self._add_code(constant)
            else:
                self._note(constant)

    def _add_value(self, value: Any, names: list[str]) -> None:
        if value is None or value is np or (isinstance(value, FunctionType) and value in self.functions):
            return
        if isinstance(value, ModuleType):
            for name in filter(vars(value).__contains__, names):
                self._add_value(vars(value)[name], [other for other in names if other != name])
        elif isinstance(value, tuple):
            self._note(getattr(value, "_fields", len(value)))
            for item in value:
                self._add_value(item, names)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, CONSTANTS):
            self._note(value)
        elif isinstance(value, type):  # a NumPy type under another name, a named tuple or an enum
            self._note(value, getattr(value, "_fields", ()), *getattr(value, "__members__", {}).values())
        elif hasattr(value, "suppliers"):
            for dtype, function in value.suppliers.items():
                if numba.from_dtype(dtype) in self._record_types:
                    self.supplied[full_name(function)] = function
                    self._note(full_name(function))
        elif hasattr(getattr(value, "py_func", value), "__code__"):
            self._add_function(getattr(value, "py_func", value))
