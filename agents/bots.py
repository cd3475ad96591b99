"""Users' own bots: finding the class behind `file.py:Class` or `package.module:Class`."""

import contextlib
import hashlib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType

from gamecore.errors import InputError, unknown
from gamecore.view import Agent


def bot_class(name: str) -> Callable[[], Agent]:
    source, _, class_name = (f"{name}:Bot" if name.endswith(".py") else name).rpartition(":")
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise InputError(f"{name}: there is no file {source}")
    try:
        with contextlib.redirect_stdout(sys.stderr):
            module = _import_file(Path(source).expanduser()) if source.endswith(".py") else _import_module(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"{name}: cannot be imported: {describe_error(error)}") from error
    found = getattr(module, class_name, None)
    if found is None:
        bots = [key for key, value in vars(module).items() if hasattr(value, "act")]
        raise InputError(f"{source}: {unknown('class', class_name, bots)}")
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
    key = "kreeda_bot_" + hashlib.sha256(bytes(path.resolve()) + path.read_bytes()).hexdigest()[:16]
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
