"""Compiling kernels to WebAssembly's object code. `python -m` runs this in a process of its own.

Code that Numba has optimised for this machine may have its 64-bit pointers built in. So that process has Numba's
optimiser switched off, and its unoptimised code is given WebAssembly's layout first.
"""

import importlib
import pickle
import re
import string
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core.registry import cpu_target

from agents.planner.features import planning_of
from agents.scripted import styles_of
from gamecore.compiler import INNER_OPTIONS
from gamecore.compiling.kernel import exports
from gamecore.game import Game
from gamecore.house import entry_points

TRIPLE = "wasm32-unknown-unknown"
FEATURES = "+simd128,+bulk-memory,+bulk-memory-opt,+sign-ext,+nontrapping-fptoint"
HOSTS_ATTRIBUTES = re.compile(r'"(?:target-cpu|target-features|probe-stack)"="[^"]*"|\b(?:optnone|noinline)\b')
PICKLED_EXCEPTION = re.compile(r'^(@"?\.const\.pickledata\S* = .*? x i8\]) c"[^"]*"', re.MULTILINE)
RUNTIME = Path(__file__).with_name("runtime.ll")
INSTALL, LAST_FAULT = "install_house_rule", "last_fault"

Kernels = Mapping[str, tuple[str, str, tuple[Any, ...]]]  # by symbol: the module, the name and the argument types


def object_code(pickled_game: bytes, kernels: Kernels) -> bytes:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple(TRIPLE).create_target_machine("mvp", FEATURES, opt=2, reloc="static")
    cpu_target.target_context.codegen()._target_data = machine.target_data  # it sizes the items of a rule's lists
    game: Game = pickle.loads(pickled_game)  # it comes from the process that started this one
    styles_of(game), planning_of(game)  # each supplies the game's own functions
    whole = _parsed(_runtime(game), machine)
    entries = [*_compiled(kernels), *_house_rule(game)]
    for symbol, result in (*entries, *((symbol, export.result) for symbol, export in exports.items())):
        module = _parsed(str(result.library._get_module_for_linking()), machine)
        entry = module.get_function(result.fndesc.llvm_func_name)
        entry.name, entry.linkage = symbol, "external"
        whole.link_in(module)
    for value in (*whole.functions, *whole.global_variables):
        if not value.is_declaration and value.name not in (*kernels, INSTALL, LAST_FAULT):
            value.linkage = "internal"
    tuning = binding.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = tuning.slp_vectorization = True
    passes = binding.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(whole, passes)
    return bytes(machine.emit_object(whole))


def _compiled(kernels: Kernels) -> Iterator[tuple[str, Any]]:
    for symbol, (module, name, types) in kernels.items():
        function = getattr(importlib.import_module(module), name).py_func
        dispatcher = numba.njit(**INNER_OPTIONS)(function)
        dispatcher.compile(types)
        yield symbol, dispatcher.overloads[types]


def _house_keys(game: Game) -> list[int]:
    """A rule that forbids actions has a second entry point."""
    key = int(game.rules[0].house_key) if game.house_rules else 0
    return [one for one in (key, key + 1) if key and entry_points.entry_point_of(one)]


def _house_rule(game: Game) -> Iterator[tuple[str, Any]]:
    return ((f"rule_{key}", entry_points.entry_point_of(key).machine_code) for key in _house_keys(game))


def _runtime(game: Game) -> str:
    """Fill in the table through which the kernels reach a house rule."""
    common, _, for_each = RUNTIME.read_text(encoding="utf-8").partition("; For each entry point:")
    entries, installs = [], []
    for key in _house_keys(game):
        slot = key % entry_points.SLOTS
        places = {"KEY_WORD": entry_points.FIRST_KEY + slot, "ADDRESS_WORD": entry_points.FIRST_ADDRESS + slot}
        entries.append(string.Template(for_each).substitute(KEY=key, **places))
        installs.append(f"call void @install_{key}()")
    return string.Template(common).substitute(WORDS=entry_points.WORDS, INSTALLS="\n  ".join(installs)) + "".join(
        entries
    )


def _parsed(text: str, machine: Any) -> Any:
    text = re.sub(r"^target (triple|datalayout) = .*$", "", text, flags=re.MULTILINE)
    text = re.sub(r"^attributes .*$", lambda line: HOSTS_ATTRIBUTES.sub("nounwind", line[0]), text, flags=re.MULTILINE)
    text = PICKLED_EXCEPTION.sub(r"\1 zeroinitializer", text)  # it names a file of this machine, and is never read
    module = binding.parse_assembly(f'target datalayout = "{machine.target_data}"\n{text}')
    module.triple = TRIPLE
    return module


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(object_code(*pickle.load(sys.stdin.buffer)))
