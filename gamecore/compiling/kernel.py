"""A function that Python calls as machine code, which is compiled once and then loaded from the cache.

Numba's own cache watches only the file that defines a function, so it would keep running a game's
old rules after an edit. A kernel is filed under its fingerprint instead.
"""

import contextlib
import functools
import gc
import itertools
import pickle
import secrets
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import binding
from numba.core import bytecode, compiler, serialize, sigutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from gamecore.compiling import kernel_cache, progress, rehearsals
from gamecore.compiling.fingerprints import Fingerprint, full_name
from gamecore.compiling.linking import KernelCompiler

Types = tuple[Any, ...]

# Without Numba's runtime, passing an array costs no atomic reference count.
OPTIONS = {"_nrt": False, "error_model": "numpy"}
NO_LLVM_CODE = binding.parse_assembly("").as_bitcode()

# Numba tells machine-code symbols apart by a counter that starts at 1 in every process. One
# generic loop, cached for two games by two processes, could then get one name for both.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


class Export(NamedTuple):
    name: str
    types: Types
    result: Any


exports: dict[str, Export] = {}  # the kernels that others call, by symbol


class Kernel(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function, {}, {"nopython": True, **OPTIONS, **options}, KernelCompiler)
        self._paths: dict[Types, Path] = {}

    @global_compiler_lock
    def compile(self, signature: Any) -> Any:
        types = tuple(sigutils.normalize_signature(signature)[0])
        if types not in self.overloads:
            fingerprint = Fingerprint(self.py_func, types)
            path = self._paths[types] = self._path(fingerprint)
            if not self._load(types, fingerprint):
                with progress.shown(fingerprint) as is_long, kernel_cache.claimed(path) as is_shared:
                    if not self._load(types, fingerprint):
                        if is_long and is_shared:
                            rehearsals.call_understudy()
                        self._compile_anew(types)
            progress.note_compiled(fingerprint.functions)
        return self.overloads[types].entry_point

    @global_compiler_lock
    def exported(self, types: Types) -> tuple[str, Any]:
        """Give a symbol by which other kernels may call this one, and the compiled result."""
        self.compile(types)
        symbol, result = self._paths[types].stem, self.overloads[types]
        if symbol not in exports:
            binding.add_symbol(symbol, result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
            exports[symbol] = Export(full_name(self.py_func), types, result)
        return symbol, result

    def _path(self, fingerprint: Fingerprint) -> Path:
        settings = numba.config.BOUNDSCHECK, int(numba.config.OPT), self.targetctx.codegen().magic_tuple()
        options = sorted(self.targetoptions.items())
        fingerprint.digest.update(repr((sys.version, numba.__version__, np.__version__, settings, options)).encode())
        return kernel_cache.cache_folder() / f"{full_name(self.py_func)}-{fingerprint.digest.hexdigest()[:24]}.nbc"

    def _load(self, types: Types, fingerprint: Fingerprint) -> bool:
        with contextlib.suppress(Exception):  # whatever keeps a kernel from loading, it can be compiled again
            callees, needed, defined, payload = pickle.loads(kernel_cache.read_entry(self._paths[types]))
            for symbol, name, their_types in callees:
                if supplied_kernel(fingerprint.supplied[name]).exported(their_types)[0] != symbol:
                    return False
            if not all(map(binding.address_of_symbol, needed)):
                self.targetctx.refresh()  # it sets up the whole compiler and imports SciPy, so it is slow
            result = _rebuilt(self.targetctx, defined, payload)
            self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
            self.add_overload(result)
            self._cache_hits[types] += 1
        return types in self.overloads

    def _compile_anew(self, types: Types) -> None:
        with _without_collecting():
            super().compile(types)
        result = self.overloads[types]
        if not result.library.has_dynamic_globals:
            needed, defined = _symbols_of(result.library._final_module)
            callees = [(one, exports[one].name, exports[one].types) for one in needed if one in exports]
            with contextlib.suppress(OSError):
                entry = serialize.dumps((callees, needed, defined, result._reduce()))
                kernel_cache.write_entry(self._paths[types], entry)
                kernel_cache.evict_least_used(self._paths[types].parent, kernel_cache.size_limit())


@functools.cache
def supplied_kernel(function: Callable[..., Any]) -> Kernel:
    """Give the kernel of one of a game's own functions, which only other kernels call."""
    return Kernel(function, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _symbols_of(module: Any) -> tuple[list[str], list[str]]:
    """Give those that it needs from outside, and those that it defines."""
    values = [one for one in (*module.functions, *module.global_variables) if not one.name.startswith("llvm.")]
    return [one.name for one in values if one.is_declaration], [one.name for one in values if not one.is_declaration]


def _rebuilt(context: Any, defined: list[str], payload: Any) -> Any:
    """Load machine code. Numba would also parse the LLVM code beside it, only to list what that defines."""
    (name, kind, (machine_code, llvm_code)), *rest = payload
    context.codegen()._engine._defined_symbols.update(defined)
    result = compiler.CompileResult._rebuild(context, (name, kind, (machine_code, NO_LLVM_CODE)), *rest)
    result.library._get_module_for_linking = functools.partial(binding.parse_bitcode, llvm_code)
    return result


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """The compiler makes millions of objects, and most of them live on, so looking for garbage is wasted time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
