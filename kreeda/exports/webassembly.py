"""Building an export's WebAssembly module. It holds no option, board or weight, so the cache serves many exports."""

import contextlib
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cloudpickle
import numba

from gamecore import house
from gamecore.compiling.fingerprints import Fingerprint
from gamecore.compiling.kernel_cache import cache_folder, read_entry, write_entry
from gamecore.errors import InputError
from gamecore.game import Game
from kreeda.exports import llvm_code

STACK_BYTES = 4 * 2**20
# What JavaScript supplies, as `memory.js` does.
MATH = ["exp", "exp2", "log", "log2", "log10", "pow", "sin", "cos", "tan", "atan2", "hypot", "tanh", "fmod", "round"]
IMPORTS = (*MATH, *(f"{name}f" for name in MATH), "__multi3")

Kernels = Mapping[str, tuple[Any, tuple[Any, ...]]]  # by symbol: each with its argument types


def find_linker() -> list[str]:
    if found := shutil.which("wasm-ld"):
        return [found]
    if importlib.util.find_spec("ziglang"):
        return [sys.executable, "-m", "ziglang", "wasm-ld"]
    raise InputError(
        "export needs the linker wasm-ld: install LLVM's lld, as with apt install lld, or pip install ziglang"
    )


def build_module(game: Game, kernels: Kernels, linker: Sequence[str]) -> bytes:
    cached = cache_folder() / f"webassembly.{game.name}-{_fingerprint(game, kernels)[:24]}.nbc"
    with contextlib.suppress(OSError, ValueError):
        return read_entry(cached)
    print(f"Compiling {game.name} to WebAssembly (once; later exports use the cache) ...", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        code, imports, module = (Path(scratch, name) for name in ("code.o", "imports", "rules.wasm"))
        _compile(game, kernels, code)
        imports.write_text("\n".join(IMPORTS) + "\n")
        exports = [f"--export={name}" for name in (*kernels, llvm_code.INSTALL, llvm_code.LAST_FAULT, "__heap_base")]
        flags = "--no-entry", "--strip-all", "--stack-first", "-z", f"stack-size={STACK_BYTES}"
        _run([*linker, *flags, *exports, f"--allow-undefined-file={imports}", code, "-o", module], "the linker")
        content = module.read_bytes()
    with contextlib.suppress(OSError):
        write_entry(cached, content)
    return content


def _compile(game: Game, kernels: Kernels, target: Path) -> None:
    named = {symbol: (kernel.__module__, kernel.__name__, types) for symbol, (kernel, types) in kernels.items()}
    variables = {"NUMBA_OPT": "0", "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_BOUNDSCHECK": ""}
    variables |= {"KREEDA_CACHE_DIR": str(cache_folder() / "webassembly"), "PYTHONPATH": os.pathsep.join(sys.path)}
    variables = {
        name: value for name, value in (os.environ | variables).items() if value or name == "NUMBA_CPU_FEATURES"
    }
    job = cloudpickle.dumps((cloudpickle.dumps(game), named))
    _run([sys.executable, "-P", "-m", llvm_code.__name__, target], "the compiler", input=job, env=variables)


def _run(command: Sequence[Any], who: str, **keywords: Any) -> None:
    done = subprocess.run(command, capture_output=True, **keywords)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit status {done.returncode}"]
        raise InputError(f"{who} failed: {cause[-1]}")


def _fingerprint(game: Game, kernels: Kernels) -> str:
    """A house rule's key covers its own text. What it calls lies in the game's package and in ours."""
    digest = hashlib.sha256(f"{numba.__version__} {game.house_rules and game.rules[0].house_key}".encode())
    for kernel, types in kernels.values():
        digest.update(Fingerprint(kernel.py_func, types).digest.digest())
    files = [Path(__file__), Path(llvm_code.__file__), llvm_code.RUNTIME]
    for module in (house, sys.modules[type(game).__module__]) if game.house_rules else ():
        files += sorted(Path(str(module.__file__)).parent.rglob("*.py"))
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()
