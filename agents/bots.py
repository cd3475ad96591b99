"""Users' own bots: finding the class behind `file.py:Class` or `package.module:Class`, or a `cmd:` to run."""

import contextlib
import hashlib
import importlib
import importlib.util
import os
import shlex
import shutil
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from gamecore.errors import InputError, unknown
from gamecore.view import Agent

COMMAND_PREFIX = "cmd:"
FILE_MODULES = "kreeda_bot_"  # how the module of a bot's file is named


@dataclass(frozen=True)
class Program:
    """How to start a bot in its own process: by a Python bot's name, a pickled maker or a command."""

    folder: str  # where it runs
    name: str = ""
    pickled: bytes = b""
    command: tuple[str, ...] = ()
    fingerprint: str = ""  # of its files, once they are known: they must then stay the same

    def command_fingerprint(self) -> str:
        """Hash the files that the command names. An interpreter on the PATH is not one of them."""
        return fingerprint_of_files(
            Path(self.folder, word) for word in self.command if os.path.isfile(os.path.join(self.folder, word))
        )


def program_named(name: str) -> Program:
    """Check what can be checked without running any of the bot's code."""
    if not name.lower().startswith(COMMAND_PREFIX):
        bot_source(name)
        return Program(os.getcwd(), name=name)
    try:
        command = tuple(map(os.path.expanduser, shlex.split(name[len(COMMAND_PREFIX) :])))
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if not command or not shutil.which(command[0]):
        raise InputError(f"{name}: there is no program {command[0] if command else ''!r} that can be run")
    return Program(os.getcwd(), command=command)


def fingerprint_of_files(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return digest.hexdigest()


def bot_source(name: str) -> str:
    """Give the file or module in a Python bot's name."""
    source = name if name.endswith(".py") else name.rpartition(":")[0]
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise InputError(f"{name}: there is no file {source}")
    return source


def bot_class(name: str) -> Callable[[], Agent]:
    source = bot_source(name)
    class_name = name[len(source) + 1 :] or "Bot"
    try:
        with contextlib.redirect_stdout(sys.stderr):
            module = _import_file(Path(source).expanduser()) if source.endswith(".py") else _import_module(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name}: cannot be imported: {describe_error(error)}") from error
    found = getattr(module, class_name, None)
    if found is None:
        bots = [key for key, value in vars(module).items() if hasattr(value, "act")]
        own = [key for key in bots if getattr(vars(module)[key], "__module__", None) == module.__name__]
        if name != source or len(own) != 1:
            raise InputError(f"{source}: {unknown('class', class_name, bots)}")
        found = vars(module)[own[0]]  # a file's only bot needs no naming
    if not callable(found) or (isinstance(found, type) and not hasattr(found, "act")):
        raise InputError(f"{name}: a bot is a class with a method act(self, view)")
    return found


def describe_error(error: BaseException) -> str:
    """Say in one line what a bot raised, and where."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__)[1:] if "<frozen" not in frame.filename]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    text = " ".join(str(error).split())
    return f"{type(error).__name__}: {text}{'' if isinstance(error, SyntaxError | ImportError) else where}"


def _import_file(path: Path) -> ModuleType:
    # Named by content too, so that two bots called bot.py, or an edited one, are never mixed up.
    key = FILE_MODULES + hashlib.sha256(bytes(path.resolve()) + path.read_bytes()).hexdigest()[:16]
    if key not in sys.modules:
        spec = importlib.util.spec_from_file_location(key, path)
        assert spec is not None
        module = sys.modules[key] = importlib.util.module_from_spec(spec)
        try:
            with _on_path(path.resolve().parent):
                exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
        except BaseException:
            del sys.modules[key]
            raise
    return sys.modules[key]


def _import_module(name: str) -> ModuleType:
    with _on_path(Path.cwd()):
        return importlib.import_module(name)


@contextlib.contextmanager
def _on_path(folder: Path) -> Iterator[None]:
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
