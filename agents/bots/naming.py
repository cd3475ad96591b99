"""The parts of a Python bot's name: `bots/net.py:Bot:weights=a.pt,temperature=0.5`."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from agents.bots.sources import is_python
from gamecore.errors import InputError
from gamecore.storage.files import StrPath

KEY = r"\s*[^\W\d]\w*\s*="
FIRST_ARGUMENT = re.compile(rf":(?={KEY})")
NEXT_ARGUMENT = re.compile(rf"[,:](?={KEY})")  # so a value may hold both, as an address does
TYPED_FROM = "/././"  # in a name whose paths were made absolute: still a path, and what follows is as it was typed


@dataclass(frozen=True)
class BotName:
    source: str  # a file, a folder or a module
    class_name: str = ""
    arguments: dict[str, str] = field(default_factory=dict)  # those that were found to name a file are absolute
    found: dict[str, tuple[str, str]] = field(default_factory=dict)  # for each of those: the folder, and what was typed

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
        parts = {key: value.partition(TYPED_FROM) for key, value in arguments.items()}
        return cls(source, class_name, arguments)._with({key: (a, b) for key, (a, mark, b) in parts.items() if mark})

    def __str__(self) -> str:
        values = self.arguments | {key: TYPED_FROM.join(parts) for key, parts in self.found.items()}
        arguments = ",".join(f"{key}={value}" for key, value in values.items())
        return ":".join(filter(None, (self.source, self.class_name, arguments)))

    @property
    def is_module(self) -> bool:
        return bool(self.class_name) and not is_python(self.source) and all(
            part.isidentifier() for part in self.source.split(".")
        )  # fmt: skip

    def with_files_in(self, *folders: StrPath) -> "BotName":
        """Make absolute each argument that names a file, from the first of `folders` that has it."""
        found = {
            key: (os.path.abspath(folder), value)
            for folder in reversed(folders)
            for key, value in self.arguments.items()
            if key not in self.found and _path(folder, value) != value and _names_a_file(folder, value)
        }
        return self._with(found)

    def _with(self, found: dict[str, tuple[str, str]]) -> "BotName":
        paths = {key: _path(folder or "/", typed) for key, (folder, typed) in found.items()}
        return replace(self, arguments=self.arguments | paths, found=self.found | found)


def _path(folder: StrPath, value: str) -> str:
    return os.path.abspath(Path(folder, os.path.expanduser(value.replace("\\", "/"))))


def _names_a_file(folder: StrPath, value: str) -> bool:
    is_plain_word = not re.search(r"[/\\]|^~$", value)  # which may be a folder's name by chance
    return (os.path.isfile if is_plain_word else os.path.exists)(_path(folder, value))
