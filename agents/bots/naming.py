"""The parts of a Python bot's name: `bots/net.py:Bot:weights=a.pt,temperature=0.5`."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from agents.bots.sources import is_python
from gamecore.errors import InputError
from gamecore.files import StrPath

KEY = r"\s*[^\W\d]\w*\s*="
FIRST_ARGUMENT = re.compile(rf":(?={KEY})")
NEXT_ARGUMENT = re.compile(rf"[,:](?={KEY})")  # so a value may hold both, as an address does


@dataclass(frozen=True)
class BotName:
    source: str  # a file, a folder or a module
    class_name: str = ""
    arguments: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, name: str) -> "BotName":
        head, *written = FIRST_ARGUMENT.split(name, maxsplit=1)
        source, colon, class_name = head.rpartition(":")
        if not colon or not class_name.isidentifier():
            source, class_name = head.removesuffix(":"), ""
        arguments: dict[str, str] = {}
        for pair in NEXT_ARGUMENT.split(written[0]) if written else ():
            key, _, value = (part.strip() for part in pair.partition("="))
            if key in arguments:
                raise InputError(f"{name}: the argument {key} is given twice")
            arguments[key] = value
        return cls(source, class_name, arguments)

    def __str__(self) -> str:
        arguments = ",".join(f"{key}={value}" for key, value in self.arguments.items())
        return ":".join(filter(None, (self.source, self.class_name, arguments)))

    @property
    def is_module(self) -> bool:
        return bool(self.class_name) and not is_python(self.source) and all(
            part.isidentifier() for part in self.source.split(".")
        )  # fmt: skip

    def with_files_in(self, *folders: StrPath) -> "BotName":
        """Make absolute each argument that names a file, from the first of `folders` that has it."""
        return replace(self, arguments={key: _found_in(value, folders) for key, value in self.arguments.items()})


def _found_in(value: str, folders: tuple[StrPath, ...]) -> str:
    path = os.path.expanduser(value.replace("\\", "/"))
    exists = os.path.exists if "/" in path else os.path.isfile  # a plain word may be a folder's name by chance
    return next((os.path.abspath(Path(folder, path)) for folder in folders if exists(Path(folder, path))), value)
