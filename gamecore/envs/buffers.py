"""The arrays that a batch or a vector env writes each step into: new ones, or the caller's own."""

import itertools
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from gamecore.compiler import Array
from gamecore.errors import InputError, shorten, unknown

Form = tuple[tuple[int, ...], DTypeLike]  # an array's shape and type


class Recycler:
    """Hands out arrays, and an old one again once nothing else refers to it or to a view
    of it. The system would otherwise map and clear a large batch's memory anew at every step."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._shape, self._dtype = shape, dtype
        self._kept: list[Array] = [np.empty(shape, dtype)]
        self._references_when_free = self._references(0)

    def _references(self, index: int) -> int:
        return sys.getrefcount(self._kept[index])

    def take(self) -> Array:
        for index in range(len(self._kept)):
            if self._references(index) == self._references_when_free:
                return self._kept[index][...]
        self._kept = [self._kept[-1], np.empty(self._shape, self._dtype)]
        return self._kept[-1][...]

    def __reduce__(self) -> tuple[type["Recycler"], Form]:
        return Recycler, (self._shape, self._dtype)


class Buffers:
    """Gives an array for each of an env's outputs, by name."""

    def __init__(self, forms: Mapping[str, Form]) -> None:
        self._forms = forms
        self._recyclers = {name: Recycler(*form) for name, form in forms.items()}
        self._callers: dict[str, Array] = {}

    def take(self, name: str) -> Array:
        callers = self._callers.get(name)
        return self._recyclers[name].take() if callers is None else callers

    def use(self, buffers: Mapping[str, Any] | None) -> None:
        """Write into these arrays from now on. Compiled code checks no bounds, so all is checked here."""
        if not isinstance(buffers, Mapping | None):
            raise InputError(f"buffers: should be a dict of arrays by name, not {shorten(buffers)}")
        checked = {name: self._checked(name, buffer) for name, buffer in (buffers or {}).items()}
        for (name, array), (other_name, other) in itertools.combinations(checked.items(), 2):
            if np.may_share_memory(array, other):
                raise InputError(f"buffers: {name} and {other_name} share memory")
        self._callers = checked

    def _checked(self, name: str, buffer: Any) -> Array:
        if name not in self._forms:
            raise unknown("buffer", name, self._forms)
        shape, dtype = self._forms[name]
        try:
            # NumPy 2.0 makes every DLPack array read-only, so a torch tensor is asked itself.
            own = buffer.numpy() if type(buffer).__module__.startswith("torch") else buffer
            array = own if isinstance(own, np.ndarray) else np.from_dlpack(own)
        except (AttributeError, BufferError, RuntimeError, TypeError):
            raise InputError(f"buffers: {name} should be a NumPy array or a tensor on the CPU") from None
        both_flags = array.dtype in (np.bool_, np.int8) and np.dtype(dtype) in (np.bool_, np.int8)
        if array.shape != shape or not (array.dtype == dtype or both_flags):
            found = f"{array.dtype} of shape {array.shape}"
            raise InputError(f"buffers: {name} should be {np.dtype(dtype)} of shape {shape}, not {found}")
        if not array.flags.carray:
            raise InputError(f"buffers: {name} should be writable and contiguous, such as storage[t]")
        return array if array.dtype == dtype else array.view(dtype)
