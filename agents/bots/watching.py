"""Seeing which files a Python bot reads, however it comes by their names."""

import contextlib
import functools
import importlib.util
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any

import safetensors

from agents.bots.folders import CLUTTER, is_ours
from gamecore.compiling.kernel_cache import cache_folder

LIBRARY_FOLDERS = ("site-packages", "dist-packages")
SYSTEM_FOLDERS = (
    sysconfig.get_path("stdlib"),
    "/proc",
    "/sys",
    "/dev",
    "/etc",
    "/bin",
    "/usr/bin",
    "/usr/lib",
    "/usr/share",
)
NO_PART_OF_A_BOT = {*CLUTTER, *LIBRARY_FOLDERS, ".venv", ".env"}  # the last holds keys
WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
LONGEST_PATH = 4096

_watches: list["FileWatch"] = []


class FileWatch:
    """Gathers the files that are read while it is entered, but for libraries' own and those that were first written."""

    def __init__(self, folder: Path, every_thread: bool = False) -> None:
        self.read: dict[Path, None] = {}  # in order
        self.folders = [folder]  # all in these counts, even if they lie among libraries
        self._every_thread, self._thread = every_thread, 0
        self._seen: set[str] = set()
        _listen()

    def __enter__(self) -> None:
        self._thread = threading.get_ident()
        _watches.append(self)

    def __exit__(self, *_: object) -> None:
        _watches.remove(self)

    def note(self, path: str, is_written: bool) -> None:
        if (self._every_thread or self._thread == threading.get_ident()) and path not in self._seen:
            self._seen.add(path)
            if not is_written and self._counts(Path(path)):
                self.read[Path(path)] = None

    def _counts(self, file: Path) -> bool:
        if any(map(is_ours, [file, *file.parents])) or file.is_relative_to(cache_folder()):
            return False
        if str(file) == sys.executable:  # the compiler may start it
            return False
        for folder in self.folders:
            if file.is_relative_to(folder):
                return file != folder and NO_PART_OF_A_BOT.isdisjoint(file.relative_to(folder).parts)
        return NO_PART_OF_A_BOT.isdisjoint(file.parts) and not any(map(file.is_relative_to, SYSTEM_FOLDERS))


@functools.cache
def _listen() -> None:
    """Python tells its audit hooks of every file that it opens. A hook cannot be removed, so there is only this one."""
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watches:
        return
    if event == "open":
        _note(arguments[0], is_written=bool(arguments[2] & WRITING))
    elif event in ("sqlite3.connect", "ctypes.dlopen"):
        _note(arguments[0])
    elif event == "subprocess.Popen":
        for word in arguments[1] if isinstance(arguments[1], list | tuple) else ():
            for part in (
                word.split() if isinstance(word, str) and not os.path.isfile(word) else [word]
            ):  # of a shell's line
                _note(part)
    elif event in ("os.listdir", "os.scandir") and "importlib" not in sys._getframe(1).f_code.co_filename:
        _note(arguments[0], may_be_folder=True)


def _note(name: object, is_written: bool = False, may_be_folder: bool = False) -> None:
    if not isinstance(name, str | bytes | Path) or len(path := os.fsdecode(name)) > LONGEST_PATH:
        return
    if path.endswith(".pyc") and "__pycache__" in path:
        with contextlib.suppress(ValueError):
            path = importlib.util.source_from_cache(path)
    is_other_folder = may_be_folder and os.path.isdir(path) and not os.path.samefile(path, ".")  # ours may get output
    if is_written or is_other_folder or os.path.isfile(path):
        for watch in _watches[:]:
            watch.note(os.path.abspath(path), is_written)


@contextlib.contextmanager
def closely() -> Iterator[None]:
    """Also note each file that a bot hands to a library, whose compiled code may open it unseen. This slows Python."""
    opener, debugger = safetensors.safe_open, sys.gettrace()
    handed: dict[str, int | None] = {}  # with each one's time of change, since the library may be about to write it

    def note_arguments(frame: FrameType, *_: object) -> None:
        for path in _paths_handed_to_a_library(frame):
            handed.setdefault(os.path.abspath(path), _changed_at(path))

    def safe_open(filename: Any, *arguments: Any, **keywords: Any) -> Any:  # bots call it with no Python in between
        _note(filename)
        return opener(filename, *arguments, **keywords)

    safetensors.safe_open = safe_open  # type: ignore[misc, assignment]
    sys.settrace(debugger or note_arguments)
    try:
        yield
    finally:
        safetensors.safe_open = opener  # type: ignore[misc]
        if sys.gettrace() is note_arguments:
            sys.settrace(debugger)
        for path, changed_at in handed.items():
            if changed_at == _changed_at(path):
                _note(path)


def _paths_handed_to_a_library(frame: FrameType) -> Sequence[str | Path]:
    caller, called = frame.f_back, frame.f_code
    if not caller or _origin(caller.f_code.co_filename) != "bot" or _origin(called.co_filename) != "library":
        return ()
    given = list(frame.f_locals.values()) if called.co_name != "<module>" else []
    given += [item for one in given if type(one) is dict for item in one.values()]
    given += [item for one in given if type(one) is tuple for item in one]
    return [one for one in given if isinstance(one, str | Path) and os.path.isfile(one)]


def _changed_at(path: str | Path) -> int | None:
    return os.stat(path).st_ctime_ns if os.path.isfile(path) else None


@functools.cache
def _origin(code_file: str) -> str:
    if any(part in LIBRARY_FOLDERS for part in Path(code_file).parts):
        return "library"
    return "python" if code_file.startswith(("<", SYSTEM_FOLDERS[0])) else "bot"
