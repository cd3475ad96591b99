"""What makes a bot see its own folder and modules, as `python bot.py` would, and no other bot's.

Python has one table of modules, one search path and one working folder. So a bot's are put in
place for each call into its code, and taken out again afterwards.
"""

import os
import sys
import threading
from collections.abc import Iterable, Sequence
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType

from agents.bots.data import short_digest
from agents.bots.folders import is_ours
from agents.bots.home import Home
from agents.bots.sources import ACT
from agents.bots.watching import FileWatch

_running = threading.RLock()  # one bot at a time


def _forget_other_threads() -> None:
    global _running
    _running = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_other_threads)


class Scope:
    """A context manager. It is also the finder that puts the bot's modules before others of their names."""

    def __init__(self, home: Home, main: Path | None) -> None:
        self.modules: dict[str, ModuleType] = {}  # the bot's own, by the names that it knows them by
        self.watch = FileWatch(home.folder)
        self.digests: dict[Path, str] = {}  # of the files that the bot has read, as they then were
        self._folder, self._working_folder = home.folder, home.working_folder
        self._first = {name for name in home.module_names if self._comes_first(name, main)}
        self._names = set(self._first)
        self._added_paths: list[str] = []  # by the bot's own code
        self._others: set[str] = set()
        self._depth = self._outer_count = 0
        self.main_name = ""  # of the module that was `__main__` when the bot's author ran it

    def _comes_first(self, name: str, main: Path | None) -> bool:
        file = self._folder / f"{name}.py"
        if name in sys.builtin_module_names or FrozenImporter.find_spec(name) or file == main:
            return False
        if name in sys.stdlib_module_names and file.is_file() and ACT.search(file.read_text(errors="replace")):
            return False  # a classmate's bot that is called random.py
        return _found_in(sys.modules.get(name)) != self._folder  # or else the user's program has this very module

    def add(self, module: ModuleType) -> None:
        """From inside the scope, list a module that no import statement has loaded."""
        self._names.add(module.__name__)
        sys.modules[module.__name__] = self.modules[module.__name__] = module

    def stay_here(self) -> None:
        """From inside the scope, keep the working folder to which the bot's code has moved."""
        self._working_folder = Path.cwd()

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in self._first:
            return None
        spec = PathFinder.find_spec(name, [str(self._folder)])
        if spec and spec.loader is None:  # a plain folder, which Python would join with all others of its name
            spec.submodule_search_locations = [str(self._folder / name)]
        return spec

    def __enter__(self) -> None:
        self._lock = lock = _running
        lock.acquire()
        self._depth += 1
        if self._depth > 1:
            return
        try:
            self._outer_folder = os.getcwd()
            os.chdir(self._working_folder)
        except OSError:
            self._outer_folder = ""  # one of the two has been removed
        self._outer_path, self._writes_no_bytecode = sys.path, sys.dont_write_bytecode
        self._usual_path = [*(entry or self._outer_folder for entry in sys.path), str(self._folder)]
        sys.path = [*self._added_paths, *self._usual_path]
        sys.dont_write_bytecode = True  # or a quick edit of the same length would go unseen
        sys.meta_path.insert(0, self)
        self._hidden = _take_out(self._names & sys.modules.keys())
        if len(sys.modules) != self._outer_count:
            self._others, self._outer_count = set(sys.modules), len(sys.modules)
        sys.modules.update(self.modules)
        self._outer_main = sys.modules["__main__"]
        sys.modules["__main__"] = _Main(self, self._outer_main)
        self.watch.__enter__()

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        try:
            if not self._depth:
                self._leave()
        finally:
            self._lock.release()

    def _leave(self) -> None:
        self.watch.__exit__()
        if len(self.digests) != len(self.watch.read):
            self.digests |= {file: short_digest(file) for file in self.watch.read if file not in self.digests}
        sys.modules["__main__"] = self._outer_main
        if len(sys.path) != len(self._added_paths) + len(self._usual_path):
            added = [entry for entry in sys.path if entry not in self._usual_path]
            self._added_paths = list(dict.fromkeys(map(os.path.abspath, added)))
            for entry in added:
                sys.path_importer_cache.pop(entry, None)  # another bot's "lib" is another folder
        if len(sys.modules) != self._outer_count + len(self.modules):
            self._adopt_new_modules()
        for name in self.modules:
            sys.modules.pop(name, None)
        sys.modules.update(self._hidden)
        sys.meta_path.remove(self)
        sys.path, sys.dont_write_bytecode = self._outer_path, self._writes_no_bytecode
        if self._outer_folder:
            os.chdir(self._outer_folder)

    def _adopt_new_modules(self) -> None:
        homes = {self._folder, *(Path(entry) for entry in self._added_paths if "site-packages" not in entry)}
        new = {name: module for name, module in list(sys.modules.items()) if name not in self._others}
        for name, module in new.items():
            if "." not in name and (home := _found_in(module)) in homes and not is_ours(home / name):
                self._names.add(name)
        self.modules = {name: module for name, module in new.items() if name.partition(".")[0] in self._names}


class _Main(ModuleType):
    """Stands for `__main__`, where a pickle that `python bot.py` made looks for its classes.

    To other threads, and to a process that one of them starts, it is still the program's own.
    """

    def __init__(self, scope: Scope, outer: ModuleType) -> None:
        vars(self).update({key: getattr(outer, key, None) for key in ("__name__", "__spec__")})
        self.__scope, self.__outer, self.__thread = scope, outer, threading.get_ident()

    def __getattr__(self, name: str) -> object:
        scope = self.__scope
        homes = [sys.modules.get(scope.main_name), self.__outer][:: 1 if threading.get_ident() == self.__thread else -1]
        # Its author may also have run one of the modules that it imports.
        homes += [sys.modules.get(module) for module in sorted(scope._first)]
        found = [vars(home)[name] for home in homes if home and name in vars(home) and not name.startswith("__")]
        return found[0] if found else getattr(self.__outer, name)


def _take_out(packages: Iterable[str]) -> dict[str, ModuleType]:
    """Remove these packages from Python's table, with their modules."""
    names = [name for package in packages for name in list(sys.modules) if name.partition(".")[0] == package]
    return {name: sys.modules.pop(name) for name in names}


def _found_in(module: ModuleType | None) -> Path | None:
    """Give the folder in which an import found this module or package."""
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if not isinstance(spec, ModuleSpec):
        return None
    place = next(iter(spec.submodule_search_locations or ()), spec.origin if spec.has_location else None)
    return Path(place).parent.resolve() if place else None
