"""The disk cache of compiled kernels.

Numba's own cache watches only the file that defines a function, so it would keep running a
game's old rules after an edit. This one files each kernel under a hash of all that is compiled
into it: the code of every function that it reaches, in any file, and every constant that they use.
"""

import contextlib
import hashlib
import itertools
import os
import pickle
import re
import secrets
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import bytecode, caching, compiler, serialize
from platformdirs import user_cache_path

from gamecore.storage.files import write_atomically

DEFAULT_MEGABYTES = 2000
CHECKSUM_BYTES = hashlib.sha256().digest_size
ENTRY_NAME = re.compile(r".+-[0-9a-f]{24}\.nbc")
COMPILER_FILES = ("../compiler.py", "lanes.py", "linking.py", "processor.py", "vectors.py")
COMPILER_SOURCES = b"".join((Path(__file__).parent / name).read_bytes() for name in COMPILER_FILES)

# Numba tells machine-code symbols apart by a counter that starts at 1 in every process. One
# generic loop, cached for two games by two processes, could then get one name for both.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))

_announced: set[str] = set()


def cache_folder() -> Path:
    chosen = os.environ.get("KREEDA_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen) if chosen else user_cache_path("kreeda")


def size_limit() -> int:
    megabytes = os.environ.get("KREEDA_CACHE_MB", "").strip()
    return (int(megabytes) if megabytes.isdecimal() else DEFAULT_MEGABYTES) * 1_000_000


def write_entry(path: Path, payload: bytes) -> None:
    write_atomically(path, payload + _checksum(path, payload))


def read_entry(path: Path) -> bytes:
    """Give a file's payload, and mark it as used. Damaged machine code would crash the process."""
    content = path.read_bytes()
    payload = content[:-CHECKSUM_BYTES]
    if content[-CHECKSUM_BYTES:] != _checksum(path, payload):
        raise ValueError(f"{path} is damaged")
    with contextlib.suppress(OSError):  # the cache may be read-only
        path.touch()
    return payload


def _checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()


def evict_least_used(folder: Path, limit: int) -> None:
    """Delete the kernels that were used longest ago, until the rest fit. Other files are left alone."""
    entries = []
    for path in folder.iterdir():
        if ENTRY_NAME.fullmatch(path.name):
            with contextlib.suppress(OSError):  # another process may be evicting too
                status = path.stat()
                entries.append((status.st_mtime, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > limit:
            path.unlink(missing_ok=True)


class Fingerprint:
    """Hashes what a kernel is compiled from, following a dispatched call to the game in hand."""

    def __init__(self, function: Callable[..., Any], signature: Any) -> None:
        self.digest = hashlib.sha256(COMPILER_SOURCES + repr(signature).encode())
        self.game_packages: set[str] = set()
        self._record_types = {getattr(argument, "dtype", argument) for argument in signature}
        self._seen: set[int] = set()
        self._add_function(function)

    def _note(self, *values: object) -> None:
        """The tuple's brackets keep 1 and 23 apart from 12 and 3."""
        self.digest.update(repr(values).encode())

    def _add_function(self, function: Any) -> None:
        if id(function) in self._seen:
            return
        self._seen.add(id(function))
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
        if isinstance(value, ModuleType):
            if value is not np:
                for name in names:
                    self._add_value(vars(value).get(name), [other for other in names if other != name])
        elif isinstance(value, tuple):
            self._note(getattr(value, "_fields", len(value)))
            for item in value:
                self._add_value(item, names)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, int | float | str | np.generic | np.dtype):
            self._note(value)
        elif isinstance(value, type):  # a NumPy type under another name, a named tuple or an enum
            self._note(value, getattr(value, "_fields", ()), *getattr(value, "__members__", {}).values())
        elif hasattr(value, "suppliers"):
            for dtype, function in value.suppliers.items():
                if numba.from_dtype(dtype) in self._record_types:
                    self.game_packages.add(function.__module__.partition(".")[0])
                    self._add_function(function)
        elif hasattr(getattr(value, "py_func", value), "__code__"):
            self._add_function(getattr(value, "py_func", value))


class KernelCache(caching.NullCache):
    """One file for each kernel, signature and fingerprint. A cache that fails only costs time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        target_context.refresh()
        fingerprint = Fingerprint(self._function, signature)
        with contextlib.suppress(Exception):  # whatever keeps a kernel from loading, it can be compiled again
            payload = pickle.loads(read_entry(self._path(fingerprint, target_context.codegen())))
            return compiler.CompileResult._rebuild(target_context, *payload)
        for package in sorted(fingerprint.game_packages - _announced):
            _announced.add(package)
            print(f"Compiling {package} (once; later runs use the cache) ...", file=sys.stderr)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:
            path = self._path(Fingerprint(self._function, signature), result.codegen)
            with contextlib.suppress(OSError):
                write_entry(path, serialize.dumps(result._reduce()))
                evict_least_used(path.parent, size_limit())

    def _path(self, fingerprint: Fingerprint, codegen: Any) -> Path:
        settings = (numba.config.BOUNDSCHECK, int(numba.config.OPT), codegen.magic_tuple())
        fingerprint.digest.update(repr((sys.version, numba.__version__, np.__version__, settings)).encode())
        name = f"{self._function.__module__}.{self._function.__name__}"
        return cache_folder() / f"{name}-{fingerprint.digest.hexdigest()[:24]}.nbc"
