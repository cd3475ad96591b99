"""A Python bot in this process: its class, its arguments, and instances that run in its own scope."""

import contextlib
import copy
import functools
import importlib
import importlib.util
import inspect
import linecache
import os
import pickle
import re
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, Self

from agents.bots.archives import scratch_folder
from agents.bots.data import BotData, short_digest
from agents.bots.folders import files_below
from agents.bots.home import Home, home_of, module_files
from agents.bots.keys import without_keys
from agents.bots.naming import BotName
from agents.bots.notebooks import run_cells
from agents.bots.printing import prints_to_stderr
from agents.bots.scope import Scope
from agents.bots.sources import code_of, read_script
from agents.bots.watching import closely
from gamecore.errors import InputError, unknown
from gamecore.storage.checksums import checksum

METHODS = ("act", "act_batch")
WORDS = {"true": True, "false": False, "none": None}
PATH_TYPES = {"Path", "PosixPath", "WindowsPath", "PathLike"}
LIKE_A_PATH = re.compile(r"[/\\]|\.[A-Za-z]\w*$")
MOST_BYTES_CARRIED = 100_000_000

_imported: dict[tuple[str, Path], tuple[list[str], Scope, ModuleType]] = {}  # the latest version of each source


def is_bot(thing: object) -> bool:
    return any(callable(getattr(thing, method, None)) for method in METHODS)


def _is_lone_method(kind: object) -> bool:
    """Whether this is a bot's whole self, `def act(view)`, and not what makes a bot."""
    return inspect.isfunction(kind) and kind.__name__ in METHODS


def locate(name: BotName, start: Path) -> tuple[BotName, Home]:
    """Make absolute the paths of a bot that was named from the folder `start`, and find its home."""
    start = start.resolve()
    if name.is_module:
        folder, main = start, module_files(start, name.source)
    else:
        file = (start / os.path.expanduser(name.source)).resolve()
        if not file.is_file():
            raise InputError(f"there is no file {name.source}")
        name, folder, main = replace(name, source=str(file)), file.parent, [file]
    name = name.with_files_in(start, folder)
    home = home_of(main, folder, start)
    places = {Path(place) for key, (place, typed) in name.found.items() if _may_stay_as_typed(key, typed, home)}
    if len(places) == 1 and not home.paths_found_from(home.working_folder):
        home.working_folder = places.pop()  # it has no paths of its own, so the one that was typed decides
    if name.is_module and main:
        home.module_names.add(name.source.partition(".")[0])
    return name, home


def _may_stay_as_typed(key: str, typed: str, home: Home) -> bool:
    as_text = re.compile(rf"""\b{key}\s*(:[^=,)\n]*\bstr\b|=\s*["'])""")
    return not LIKE_A_PATH.search(typed) or any(as_text.search(code_of(file)) for file in home.modules)


class LoadedClass(ABC):
    """A user's class that was named as a bot is. It pickles as its files, which the other process imports."""

    _carried: tuple[dict[Path, str], dict[Path, bytes] | None] | None = None

    def __init__(self, name: str, start: str = ".") -> None:
        self.typed, self._start = BotName.parse(name), Path(start).resolve()
        self.name, self.home = locate(self.typed, self._start)
        named = [file for word in self.name.arguments.values() if os.path.isabs(word) for file in _files_at(Path(word))]
        self._known = {file: short_digest(file) for file in [*self.home.modules, *named]}
        try:
            self.scope, self.module = self._import()
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot be imported: {describe_error(error)}") from error
        self.kind = self._find_class()
        self._arguments = _read_arguments(self.kind, self.name, self._leading_arguments())

    @abstractmethod
    def _find_class(self) -> Callable[..., Any]: ...

    @abstractmethod
    def _leading_arguments(self) -> int:
        """Count those that come from us, and not from its name."""

    @property
    def files(self) -> dict[Path, str]:
        """Its modules, the files that it was given and those that it has read so far, with their digests."""
        return self._known | dict.fromkeys(self.scope.watch.read, "") | self.scope.digests

    def data(self) -> BotData:
        return BotData.of(self.home.folder, self.files)

    def _import(self) -> tuple[Scope, ModuleType]:
        key = self.name.source, self.home.working_folder
        version = [short_digest(path) for path in (self.home.folder, *sorted(self.home.modules))]
        if key not in _imported or _imported[key][0] != version or not _are_unchanged(_imported[key][1].digests):
            importlib.invalidate_caches()  # its files may be newer than Python's listing of their folder
            scope = Scope(self.home, None if self.name.is_module else Path(self.name.source))
            with scope, prints_to_stderr(), closely():
                if self.name.is_module:
                    scope.main_name = self.name.source
                    scope.watch.folders[:0] = _package_folders(self.name.source)
                    module = importlib.import_module(self.name.source)
                else:
                    module = _import_file(Path(self.name.source), scope)
                scope.stay_here()
            _imported[key] = version, scope, module
        return _imported[key][1:]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        files = self.files
        if self._carried is None or self._carried[0] != files:
            self._carried = files, _contents_of(files)
        return _load_again, (type(self), self.name, str(self._start), *self._carried)


class LoadedBot(LoadedClass):
    """Makes instances of a bot that was named."""

    def __call__(self) -> "ScopedBot":
        with self.scope:
            if _is_lone_method(self.kind):
                bot: Any = SimpleNamespace(**{self.kind.__name__: functools.partial(self.kind, **self._arguments)})
            else:
                bot = self.kind(**self._arguments)
        return ScopedBot(self, bot)

    @property
    def is_batched(self) -> bool:
        if _is_lone_method(self.kind):
            return self.kind.__name__ == "act_batch"
        try:
            return hasattr(self.kind if isinstance(self.kind, type) else self().bot, "act_batch")
        except (Exception, SystemExit) as error:
            raise InputError(f"cannot be made: {describe_error(error)}") from error

    def _find_class(self) -> Callable[..., Any]:
        """Give the class that is named; or else `Bot`, the file's only bot, or its function `act`."""
        members, wanted = vars(self.module), self.name.class_name or "Bot"
        found = getattr(self.module, wanted, None)
        if found is None:
            bots = [key for key, value in members.items() if isinstance(value, type) and is_bot(value)]
            own = {members[key] for key in bots if members[key].__module__ == self.module.__name__}
            leaves = [kind for kind in own if not any(other is not kind and issubclass(other, kind) for other in own)]
            functions = [members[key] for key in reversed(METHODS) if inspect.isfunction(members.get(key))]
            if self.name.class_name:
                raise unknown("class", wanted, bots)
            if len(leaves) > 1 and not functions:
                raise InputError(f"has several bots ({', '.join(bots)}); call one of them Bot")
            found = next(iter(leaves + functions if len(leaves) == 1 else functions), None)
        if not callable(found) or (isinstance(found, type) and not is_bot(found)):
            raise InputError("a bot is a class with a method act(self, view), or a function act(view)")
        return found

    def _leading_arguments(self) -> int:
        return int(_is_lone_method(self.kind))  # the view


def _files_at(path: Path) -> list[Path]:
    return files_below(path) if os.path.isdir(path) else list(filter(os.path.isfile, [path]))


def _package_folders(module: str) -> list[Path]:
    """An installed bot's data lies among the libraries."""
    spec = importlib.util.find_spec(module.partition(".")[0])
    return [Path(folder) for folder in (spec and spec.submodule_search_locations) or ()]


def _are_unchanged(files: dict[Path, str]) -> bool:
    return all(short_digest(file) == digest for file, digest in files.items())


def _contents_of(files: dict[Path, str]) -> dict[Path, bytes] | None:
    readable = [file for file in files if file.is_file() and os.access(file, os.R_OK)]
    is_small = sum(file.stat().st_size for file in readable) <= MOST_BYTES_CARRIED
    return {file: file.read_bytes() for file in readable} if is_small and _are_unchanged(files) else None


class ScopedBot:
    """An instance of a loaded bot, whose methods run in the bot's scope."""

    def __init__(self, loaded: LoadedBot, bot: Any) -> None:
        self.loaded, self.bot = loaded, bot

    def act(self, view: Any) -> Any:
        with self.loaded.scope:
            return self.bot.act(view)

    def act_batch(self, batch: Any) -> Any:
        with self.loaded.scope:
            return self.bot.act_batch(batch)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.bot, name)

    def __deepcopy__(self, memo: dict[int, Any]) -> "ScopedBot":
        with self.loaded.scope:
            return ScopedBot(self.loaded, copy.deepcopy(self.bot, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        with self.loaded.scope:
            return _restore, (self.loaded, pickle.dumps(self.bot))


def _restore(loaded: LoadedBot, pickled: bytes) -> ScopedBot:
    with loaded.scope:
        return ScopedBot(loaded, pickle.loads(pickled))


def _load_again(
    kind: type[LoadedClass], name: BotName, start: str, files: dict[Path, str], contents: dict[Path, bytes] | None
) -> LoadedClass:
    """Import a bot from its own folder if that is here and unchanged, or else from a copy of what was sent."""
    if _are_unchanged(files):
        return kind(str(name), start)
    if contents is None:
        raise InputError(f"{name}: its files have changed since this run began, or a worker lacks them")

    scratch = scratch_folder(checksum(sorted(map(str, files.items()))).removeprefix("sha256:"))

    def copy_of(path: str | Path) -> Path:
        return scratch.joinpath(*Path(path).parts[1:])

    copy_of(start).mkdir(parents=True, exist_ok=True)
    for file, content in contents.items():
        copy_of(file).parent.mkdir(parents=True, exist_ok=True)
        copy_of(file).write_bytes(content)
    source, *values = (
        str(copy_of(word)) if os.path.isabs(word) and copy_of(word).exists() else word
        for word in (name.source, *name.arguments.values())
    )
    found = {
        key: (str(copy_of(place)), typed)
        for key, (place, typed) in name.found.items()
        if not typed.startswith(("/", "~"))
    }
    moved = BotName(source, name.class_name, dict(zip(name.arguments, values, strict=True)), found)
    return kind(str(moved), str(copy_of(start)))


def _import_file(path: Path, scope: Scope) -> ModuleType:
    # Named by content, so that two bots called bot.py, or an edited one, are never mixed up.
    module = ModuleType(f"kreeda_bot_{short_digest(path)}")
    script, file = read_script(path), str(path)
    module.__file__ = file
    linecache.cache[file] = len(script.code), None, script.code.splitlines(True), file  # for tracebacks
    scope.add(module)
    scope.main_name = module.__name__
    if script.is_from_cells:
        import cloudpickle

        cloudpickle.register_pickle_by_value(module)  # a cell may send its bot to a worker, as it can from Jupyter
        run_cells(script.code, file, vars(module))
    else:
        exec(compile(script.code, file, "exec"), vars(module))
    return module


def _read_arguments(kind: Callable[..., Any], bot: BotName, leading: int) -> dict[str, Any]:
    given = bot.arguments
    try:
        parameters = dict(list(inspect.signature(kind).parameters.items())[leading:])
    except (TypeError, ValueError):
        return {key: _value(bot, key, None) for key in given}
    named = {key: one for key, one in parameters.items() if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)}
    takes_any = any(one.kind is one.VAR_KEYWORD for one in parameters.values())
    for key in given:
        if key not in named and not takes_any:
            raise unknown("argument", key, named)
    for key, parameter in named.items():
        if key not in given and parameter.default is parameter.empty:
            raise InputError(f"needs the argument {key}; give it a default, or add :{key}=VALUE to the name")
    return {key: _value(bot, key, named.get(key)) for key in given}


def _value(bot: BotName, key: str, parameter: inspect.Parameter | None) -> Any:
    """Give text as it was typed and a path as an absolute one. Where the bot asks for neither, go by its looks."""
    path = bot.arguments[key]
    typed = bot.found[key][1] if key in bot.found else path
    wanted = _types_of(parameter) if parameter else set()
    if "None" in wanted and typed.lower() == "none":
        return None
    if wanted & PATH_TYPES:
        return path if "str" in wanted else Path(path)
    if wanted - {"None"} == {"str"}:
        return typed
    for number in (int, float):
        with contextlib.suppress(ValueError):
            return number(typed)
    return WORDS.get(typed.lower(), path if LIKE_A_PATH.search(typed) and "str" not in wanted else typed)


def _types_of(parameter: inspect.Parameter) -> set[str]:
    """Name the types in an annotation, whether it is an object or a string, and that of the default."""
    written = inspect.formatannotation(parameter.annotation).replace("Optional", "None").replace("Literal['", "str ")
    names = set(re.findall(r"\w+", written)) | {type(parameter.default).__name__}
    return names & {"str", "int", "float", "bool", "None", *PATH_TYPES}


def describe_error(error: BaseException, library: str = "<frozen") -> str:
    """Say in one line what a bot raised, and where: outside the `library`, which is the start of its files' paths."""
    if isinstance(error, InputError):
        return without_keys(str(error))
    frames = traceback.extract_tb(error.__traceback__)[1:]
    frames = [frame for frame in frames if not frame.filename.startswith(("<frozen", library))]
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    text = " ".join(without_keys(str(error)).split())
    return f"{type(error).__name__}: {text}{'' if isinstance(error, SyntaxError | ImportError) else where}"
