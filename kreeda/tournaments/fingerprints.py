"""A hash of an agent that stays the same from run to run, until its weights or its class's code change."""

import hashlib
import io
import pickle
import re
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from gamecore.game import Game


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
        if isinstance(value, type):
            return _class_content(value)
        if isinstance(value, FunctionType | ModuleType):
            return value.__name__
        if isinstance(value, set | frozenset):
            return repr(sorted(map(repr, value)))
        return None


def _class_content(kind: type) -> str:
    if not hasattr(kind, "act") or kind.__module__.startswith(("agents.", "gamecore.")):
        return kind.__name__
    parts = []
    for base in kind.__mro__[:-1]:
        for key, value in vars(base).items():
            if hasattr(value, "__code__"):
                parts.append((key, _code_content(value.__code__)))
            elif not key.startswith("__") and isinstance(value, int | float | str | tuple | list | dict):
                parts.append((key, re.sub(r" at 0x\w+", "", repr(value))))
    return repr(parts)


def _code_content(code: CodeType) -> str:
    constants = [
        _code_content(one) if isinstance(one, CodeType) else sorted(map(repr, one)) if type(one) is frozenset else one
        for one in code.co_consts
    ]
    return repr((code.co_code, code.co_names, constants))
