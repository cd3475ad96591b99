"""The disk cache of compiled kernels.

Numba's own cache watches only the file that defines a function, so it would keep running a
game's old rules after an edit. This one files each kernel under a hash of every source that can
reach it: its module, what that imports, and the functions that the game in hand supplies.
"""

import ast
import contextlib
import functools
import hashlib
import itertools
import os
import pickle
import secrets
import sys
from collections.abc import Callable, Iterable
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import bytecode, caching, compiler, serialize
from platformdirs import user_cache_path

from gamecore.files import write_atomically

Suppliers = dict[np.dtype[Any], Callable[..., Any]]

_watched_packages: set[str] = set()
_suppliers: dict[tuple[str, str], Suppliers] = {}
_sources: dict[str, bytes | None] = {}
_announced: set[str] = set()

# Numba tells machine-code symbols apart by a counter that starts at 1 in every process. One
# generic loop, cached for two games by two processes, could then get one name for both.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


def cache_folder() -> Path:
    chosen = os.environ.get("KREEDA_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) if chosen else user_cache_path("kreeda")


def watch(function: Callable[..., Any]) -> None:
    """Note that a function's package holds compiled code, and its source as it is at import."""
    _watched_packages.add(function.__module__.partition(".")[0])
    _source(function.__module__)


def suppliers_of(declared: Callable[..., Any]) -> Suppliers:
    return _suppliers.setdefault((declared.__module__, declared.__name__), {})


def _source(module: str) -> bytes | None:
    if module not in _sources:
        path = getattr(sys.modules.get(module), "__file__", None)
        _sources[module] = Path(path).read_bytes() if path and Path(path).is_file() else None
    return _sources[module]


@functools.cache
def _imports(module: str) -> list[str]:
    names: list[str] = []
    for node in ast.parse(_source(module) or b"").body:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            relative = "." * node.level + (node.module or "")
            parent = resolve_name(relative, sys.modules[module].__package__)
            inner = [f"{parent}.{alias.name}" for alias in node.names]
            names += [name if name in sys.modules else parent for name in inner]
    return names


def _with_imports(modules: Iterable[str]) -> set[str]:
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and module.partition(".")[0] in _watched_packages:
            found.add(module)
            waiting += _imports(module)
    return found


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """One file for each kernel, signature and state of the sources. Failures only cost time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        target_context.refresh()
        path = self._path(signature, target_context.codegen())
        if path:
            with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
                payload = pickle.loads(path.read_bytes())  # our own cache, as Numba's is
                return compiler.CompileResult._rebuild(target_context, *payload)
        self._announce(signature)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.codegen)
        if path and not result.library.has_dynamic_globals:
            with contextlib.suppress(OSError):
                write_atomically(path, serialize.dumps(result._reduce()))

    def _supplying_modules(self, signature: Any) -> set[str]:
        own = _with_imports([self._function.__module__])
        element_types = {getattr(argument, "dtype", None) for argument in signature}
        return {
            function.__module__
            for (module, _), suppliers in _suppliers.items()
            for dtype, function in suppliers.items()
            if module in own and numba.from_dtype(dtype) in element_types
        }

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        modules = _with_imports([self._function.__module__, *self._supplying_modules(signature)])
        toolchain = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
        digest = hashlib.sha256(repr((toolchain, codegen.magic_tuple(), signature)).encode())
        for module in sorted(modules):
            source = _source(module)
            if source is None:  # typed into a notebook: there is no file to notice a change in
                return None
            digest.update(source)
        name = f"{self._function.__module__}.{self._function.__name__}"
        return cache_folder() / f"{name}-{digest.hexdigest()[:24]}.nbc"

    def _announce(self, signature: Any) -> None:
        modules = self._supplying_modules(signature) or {self._function.__module__}
        subject = " and ".join(sorted({module.partition(".")[0] for module in modules}))
        if subject not in _announced:
            _announced.add(subject)
            print(f"Compiling {subject} (first use only; it is cached) ...", file=sys.stderr)
