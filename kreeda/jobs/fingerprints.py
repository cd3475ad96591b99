"""A hash of an agent that stays the same from run to run, until its weights or its class's code change."""

import contextlib
import hashlib
import io
import modulefinder
import os
import pickle
import re
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.lib.recfunctions import repack_fields

from agents.bots import FILE_MODULES, fingerprint_of_files
from agents.names import Entrant
from agents.network import BLOCK, Network
from agents.scripted import ScriptedAgent
from gamecore.game import Game


def fingerprint_of_entrant(one: Entrant) -> str:
    """Hash an entrant that is loaded here. A Python bot in its own process reports its files itself."""
    if isinstance(one.compiled, ScriptedAgent):  # the weights of other scripts are zero, and may come and go
        weights = {key: weight for key, weight in one.compiled.weights.items() if weight}
        return fingerprint([int(one.compiled.style["script"][0]), sorted(weights.items())])
    if one.program:
        return fingerprint([one.program.command_fingerprint(), one.program.command])
    module = getattr(one.bot, "__module__", "")
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and os.path.isfile(file) and module not in ("__main__", Entrant.__module__):
        files = _with_neighbours(Path(file)) if module.startswith(FILE_MODULES) else [Path(file)]
        return fingerprint([fingerprint_of_files(files), getattr(one.bot, "__name__", "")])
    agent = one.compiled or (one.bot if isinstance(one.bot, type) else one.make())
    try:
        return fingerprint([agent])
    except (pickle.PicklingError, TypeError, AttributeError):  # it holds a lock or an open file
        return fingerprint([type(agent)])


def _with_neighbours(file: Path) -> list[Path]:
    """Give a bot's file, and the modules beside it that it imports."""
    finder = modulefinder.ModuleFinder([str(file.parent)])
    with contextlib.suppress(ImportError, SyntaxError):  # in an import that is never reached
        finder.run_script(str(file))
    found = (getattr(module, "__file__", None) for module in finder.modules.values())
    return sorted({file, *(Path(name) for name in found if name)})


def fingerprint(value: object) -> str:
    content = io.BytesIO()
    pickler = _ByContent(content, protocol=4)
    pickler.fast = True  # no memo: equal values give equal bytes
    try:
        pickler.dump(value)
    except (ValueError, RecursionError):  # it holds itself, and so needs the memo
        _ByContent(content, protocol=4).dump(value)
    return hashlib.sha256(content.getvalue()).hexdigest()


class _ByContent(pickle.Pickler):
    """Writes a bot's class as its code, so that an edit in a notebook counts as a change. Never read back."""

    def reducer_override(self, value: Any) -> Any:
        return _without_blocks(value).__reduce_ex__(4) if isinstance(value, Network) else NotImplemented

    def persistent_id(self, value: Any) -> Any:
        if isinstance(value, Game):
            return value.name  # a ladder checks its rules itself
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return f"{value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"  # the same in any NumPy
        if isinstance(value, type):
            return _class_content(value)
        if isinstance(value, FunctionType | ModuleType):
            return value.__name__
        if isinstance(value, set | frozenset):
            return repr(sorted(map(repr, value)))
        return None


def _without_blocks(network: Network) -> Network:
    """Lay each layer out row by row: stored hashes must not depend on how the weights are arranged for speed."""
    layers, shapes, parts = network.layers.copy(), network.shapes.copy(), []
    ends = [*layers["start"][1:], shapes["embedding_start"][0]]
    for (start, inputs, outputs), end in zip(layers.tolist(), ends, strict=True):
        numbers = network.numbers[start:end]
        if len(numbers) > (1 + inputs) * outputs or outputs > BLOCK:
            numbers = np.hstack(list(numbers.reshape(-1, 1 + inputs, BLOCK)))[:, :outputs]
        parts.append(numbers.ravel())
    *layers["start"], shapes["embedding_start"] = np.cumsum([0, *map(len, parts)])
    numbers = np.concatenate([*parts, network.numbers[ends[-1] :]])
    queries = repack_fields(network.queries[["in_head", "in_observation", "length"]])
    return Network(numbers, layers, shapes, queries, network.surroundings)


def _class_content(kind: type) -> str:
    if not hasattr(kind, "act") or kind.__module__.startswith(("agents.", "gamecore.")):
        return kind.__name__
    seen: set[int] = set()
    members = [item for base in kind.__mro__[:-1] for item in vars(base).items()]
    return repr([(key, _content(x, seen)) for key, x in members if callable(x) or not key.startswith("__")])


def _content(value: Any, seen: set[int]) -> Any:
    """Describe a plain value, or a function with the plain values and its module's functions that it uses."""
    value = getattr(value, "__func__", value)
    if isinstance(value, int | float | str | tuple | list | dict):
        return re.sub(r" at 0x\w+", "", repr(value))
    if not isinstance(value, FunctionType) or id(value) in seen:
        return None
    seen.add(id(value))
    used = [value.__globals__.get(name) for name in _names(value.__code__)]
    near = [one for one in used if getattr(one, "__module__", value.__module__) == value.__module__]
    return _code_content(value.__code__), [_content(one, seen) for one in (value.__defaults__, *near)]


def _names(code: CodeType) -> list[str]:
    return [*code.co_names, *(name for one in code.co_consts if isinstance(one, CodeType) for name in _names(one))]


def _code_content(code: CodeType) -> str:
    constants = [
        _code_content(one) if isinstance(one, CodeType) else sorted(map(repr, one)) if type(one) is frozenset else one
        for one in code.co_consts
    ]
    return repr((code.co_code, code.co_names, constants))
