"""Hashes of an agent that stay the same from run to run, until its code, its weights or its data change."""

import contextlib
import hashlib
import io
import os
import pickle
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from agents.bots.data import BotData, fingerprint_of_files
from agents.bots.home import home_of
from agents.bots.loading import LoadedBot, is_bot
from agents.built_in import BuiltInAgent
from agents.entrants import Entrant, Instance
from gamecore.game import Game
from gamecore.storage.checksums import checksum

UNPICKLABLE = (pickle.PicklingError, TypeError, AttributeError)  # such as a lock or an open file


def fingerprint_of_entrant(one: Entrant) -> str:
    """Hash an entrant that is loaded here. A Python bot in its own process reports its files itself."""
    if isinstance(one.compiled, BuiltInAgent) and type(one.compiled).__module__.startswith("agents."):
        return checksum(one.compiled.identity()).removeprefix("sha256:")
    if one.program:
        return fingerprint([one.program.command_fingerprint(), one.program.command])
    make = one.bot_maker
    if isinstance(make, LoadedBot):
        files = [_file_of(make.kind, make.scope.modules) or Path(make.module.__file__ or "")]
        if not make.name.is_module and files == [Path(make.name.source)]:
            files = sorted(make.home.modules)
        arguments = [make.typed.arguments] if make.name.arguments else []
        return fingerprint([fingerprint_of_files(files), getattr(make.kind, "__name__", ""), *arguments])
    if isinstance(make, type) and (file := _file_of(make)):
        return fingerprint([fingerprint_of_files([file]), make.__name__])
    agent = make.bot if isinstance(make, Instance) else make or one.compiled
    try:
        return fingerprint([agent])
    except UNPICKLABLE:
        return fingerprint([type(agent)])


def data_of(bot: object, folder: Path, read: Iterable[Path]) -> BotData:
    """Give the data of a bot that was seen to read these files. A class or an object also has what it holds."""
    if isinstance(bot, LoadedBot):
        return BotData.of(bot.home.folder, [*bot.files, *read])
    if isinstance(bot, str):
        return BotData.of(folder, read)
    bot = bot.bot if isinstance(bot, Instance) else bot
    kind = bot if isinstance(bot, type) else type(bot)
    modules = home_of([file], file.parent, folder).modules if (file := _file_of(kind)) else ()
    return BotData.of(folder, [*modules, *read], _arrays_used_by(kind))


def _file_of(kind: object, own_modules: dict[str, ModuleType] | None = None) -> Path | None:
    name = getattr(kind, "__module__", "")
    file = getattr((own_modules or {}).get(name) or sys.modules.get(name), "__file__", None)
    return Path(file) if file and os.path.isfile(file) and name != "__main__" else None


def _arrays_used_by(kind: type) -> Iterator[str]:
    """Hash the arrays and models that a class or its functions name, as weights typed into a notebook are."""
    waiting, seen = [value for base in kind.__mro__[:-1] for value in vars(base).values()], set()
    while waiting:
        value = waiting.pop()
        value = getattr(value, "__func__", value) if isinstance(value, staticmethod | classmethod) else value
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(value, FunctionType) and value.__module__ == kind.__module__:
            waiting += [value.__globals__.get(name) for name in _names(value.__code__)]
            waiting += value.__defaults__ or ()
            with contextlib.suppress(ValueError):  # a cell that is still empty
                waiting += [cell.cell_contents for cell in value.__closure__ or ()]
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
