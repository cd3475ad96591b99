"""Hashes of an agent that stay the same from run to run, until its code, its weights or its data change."""

import contextlib
import hashlib
import io
import modulefinder
import os
import pickle
import re
import sys
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numpy.lib.recfunctions import repack_fields

from agents.bots.loading import LoadedBot, is_bot
from agents.bots.used_files import fingerprint_of_files, used_files
from agents.editions import THIS_EDITION
from agents.names import Entrant, Instance, entrant, policy_in, split_label
from agents.network import BLOCK, Network
from agents.scripted import ScriptedAgent
from gamecore.errors import InputError
from gamecore.game import Game

WEIGHTS_SUFFIXES = {".npy", ".npz", ".pt", ".pth", ".safetensors", ".onnx", ".pkl", ".zip", ".json"}
UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError)  # such as a lock or an open file


def fingerprint_of_entrant(one: Entrant) -> str:
    """Hash an entrant that is loaded here. A Python bot in its own process reports its files itself."""
    if isinstance(one.compiled, ScriptedAgent):  # the weights of other scripts are zero, and may come and go
        weights = {key: weight for key, weight in one.compiled.weights.items() if weight}
        return fingerprint([int(one.compiled.style["script"][0]), sorted(weights.items())])
    if one.program:
        return fingerprint([one.program.command_fingerprint(), one.program.command])
    make = one.bot_maker
    if isinstance(make, LoadedBot):
        files = [_file_of(make.kind, make.scope.modules) or Path(make.module.__file__ or "")]
        if not make.name.is_module and files == [Path(make.name.source)]:
            files = _with_neighbours(files[0])
        arguments = [make.typed.arguments] if make.name.arguments else []
        return fingerprint([fingerprint_of_files(files), getattr(make.kind, "__name__", ""), *arguments])
    if isinstance(make, type) and (file := _file_of(make)):
        return fingerprint([fingerprint_of_files([file]), make.__name__])
    agent = make.bot if isinstance(make, Instance) else make or one.compiled
    try:
        return fingerprint([agent])
    except UNPICKLABLE:
        return fingerprint([type(agent)])


def fingerprint_of_data(one: Entrant, given: object = None) -> str:
    """Hash the weights and other data that a user's bot uses; for a built-in agent, give "".

    It stands apart from the hash of the code because release 0.2.0 stored only that one. A Python
    object that plays in its own process has to be `given`.
    """
    if one.program and not one.program.pickled:
        return one.program.files().fingerprint()
    make = one.bot_maker or given
    if isinstance(make, LoadedBot):
        return make.data_fingerprint
    if not make or (one.compiled and not one.is_batched):
        return ""
    bot = make.bot if isinstance(make, Instance) else make
    kind = bot if isinstance(bot, type) else type(bot)
    file = _file_of(kind)
    files = used_files([file], file.parent, Path.cwd()).fingerprint() if file else ""
    return fingerprint([files, sorted(_data_used_by(kind))])


def stored_edition(name: str, game: Game, stored: Container[str]) -> Entrant | None:
    """Find what an earlier release meant by a name such as `ppo`, if that is among the `stored` fingerprints
    and today's agent is not."""
    lead, path = policy_in(name) or ("", "")
    editions = [f"{lead}edition{number}" for number in range(THIS_EDITION - 1, 0, -1)]
    for meaning in [name, *editions] if lead and not path else ():
        with contextlib.suppress(InputError):  # there was none, or it does not fit these rules
            found = entrant(meaning, game)
            if fingerprint_of_entrant(found) in stored:
                return None if meaning == name else replace(found, label=split_label(name)[0])
    return None


def _file_of(kind: object, own_modules: dict[str, ModuleType] | None = None) -> Path | None:
    name = getattr(kind, "__module__", "")
    file = getattr((own_modules or {}).get(name) or sys.modules.get(name), "__file__", None)
    return Path(file) if file and os.path.isfile(file) and name != "__main__" else None


def _data_used_by(kind: type) -> Iterator[str]:
    """Hash the arrays, models and files that a class or its functions name, as weights typed into a notebook are."""
    waiting, seen = [value for base in kind.__mro__[:-1] for value in vars(base).values()], set()
    while waiting:
        value = waiting.pop()
        value = getattr(value, "__func__", value) if isinstance(value, staticmethod | classmethod) else value
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType) and value.__module__ == kind.__module__:
            waiting += [value.__globals__.get(name) for name in _names(value.__code__)]
            waiting += [*value.__code__.co_consts, *(value.__defaults__ or ())]
            with contextlib.suppress(ValueError):  # a cell that is still empty
                waiting += [cell.cell_contents for cell in value.__closure__ or ()]
        elif isinstance(value, str | Path) and os.path.isfile(value) and Path(value).suffix in WEIGHTS_SUFFIXES:
            yield fingerprint_of_files([Path(value)])
        elif isinstance(value, dict) and all(isinstance(item, np.ndarray) for item in value.values()):
            waiting += value.values()
        elif isinstance(value, np.ndarray) or _is_tensor(value):
            yield fingerprint(value)
        elif not isinstance(value, type) and hasattr(type(value), "state_dict"):  # a torch model
            yield fingerprint(list(value.state_dict().values()))
        elif hasattr(type(value), "predict") and hasattr(value, "policy"):  # one of Stable-Baselines3
            waiting.append(value.policy)


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _with_neighbours(file: Path) -> list[Path]:
    """Give a bot's file, and the modules beside it that it imports."""
    finder = modulefinder.ModuleFinder([str(file.parent)])
    with contextlib.suppress(ImportError, SyntaxError, ValueError, AttributeError):  # or it is no plain script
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
        if _is_tensor(value):  # its own pickle holds its address
            return self.persistent_id(value.detach().cpu().double().numpy())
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
    if not is_bot(kind) or kind.__module__.startswith(("agents.", "gamecore.")):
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
