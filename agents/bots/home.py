"""What has to be known of a bot before it runs: which modules are its own, and in which folder it expects to be.

It runs in its own folder, unless more of the paths in its code start from a folder above. If its code has no paths
and it is given one as text, it runs where that one starts.
"""

import ast
import contextlib
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agents.bots.folders import is_ours
from agents.bots.sources import code_of, is_python

QUOTED = re.compile(r"""["'`]([^"'`\n]{1,250})["'`]""")
QUOTED_OR_FILE_NAME = re.compile(rf"{QUOTED.pattern}|(\b[\w/-]{{1,250}}\.[A-Za-z]\w*)")
FILLED_IN = re.compile(r"(^|/)[^/]*[*{%].*")  # from the first part of a path that is a pattern


@dataclass
class Home:
    folder: Path
    modules: set[Path] = field(default_factory=set)  # its main file too
    module_names: set[str] = field(default_factory=set)  # as it imports them, up to the first dot
    paths: set[str] = field(default_factory=set)  # the strings in its code that might be one
    names: set[str] = field(default_factory=set)  # the parts of all that might be one, with a suffix or without
    working_folder: Path = Path()

    def mentions(self, item: Path) -> bool:
        return bool({item.name, item.stem} & self.names)

    def paths_found_from(self, place: Path) -> int:
        return sum(1 + ("/" in path) for path in self.paths if os.path.exists(place / path))


def home_of(main: Iterable[Path], folder: Path, start: Path) -> Home:
    """A bot runs in its own folder, unless more of its paths start from one above, up to where it was named from."""
    home, waiting = Home(folder), list(main)
    while waiting:
        if (file := waiting.pop()) in home.modules:
            continue
        home.modules.add(file)
        code = code_of(file)
        tree = parse(code) if is_python(file) else None
        for name, found in _imported_files(tree, file, folder) if tree else ():
            home.module_names.add(name)
            waiting.append(found)
        home.names |= {part for found in QUOTED_OR_FILE_NAME.findall(code) for part in "".join(found).split("/")}
        paths = (FILLED_IN.sub("", text.replace("\\", "/")) for text in _strings(tree, code))
        home.paths |= {path for path in paths if path.strip("./") and path.isprintable() and not os.path.isabs(path)}
    home.module_names.discard("")
    places = [folder, *(one for one in folder.parents if one.is_relative_to(start)), start]
    home.working_folder = max(places, key=home.paths_found_from)
    return home


def parse(source: str) -> ast.Module | None:
    """Give the code that runs on import, or None if it is faulty: loading it will say how."""
    with contextlib.suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        tree = ast.parse(source)
        for node in tree.body:
            if isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'":
                node.body = []
        return tree
    return None


def _imported_files(tree: ast.Module, file: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    """Give each of the folder's files that this code imports, with the first part of its name."""
    for node in ast.walk(tree):
        level, names = 0, []
        match node:
            case ast.Import():
                names = [alias.name for alias in node.names]
            case ast.ImportFrom():
                level, names = node.level, [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names]
            case ast.Call(args=[ast.Constant(str(name)), *_]) if "import" in ast.unparse(node.func):
                names = [name]
        for name in names:
            root = file.parents[min(level, len(file.parents)) - 1] if level else folder
            yield from (("" if level else name.partition(".")[0], found) for found in module_files(root, name))


def module_files(root: Path, name: str) -> list[Path]:
    """Give the files below `root` that importing this dotted name runs. Kreeda's own are no bot's."""
    files, place = [], root
    for part in name.split("."):
        place /= part
        if not part.isidentifier() or is_ours(place):
            break
        if os.path.isfile(place / "__init__.py"):
            files.append(place / "__init__.py")
        elif os.path.isfile(place.with_suffix(".py")):
            return [*files, place.with_suffix(".py")]
    return files


def _strings(tree: ast.AST | None, code: str) -> Iterator[str]:
    """Leave out a dictionary's keys, and paths that start from the script and not from the working folder."""
    if tree is None:
        yield from QUOTED.findall(code)
        return
    lines, waiting = code.split("\n"), [tree]
    while waiting:
        match node := waiting.pop():
            case ast.Constant(str(text)) if "__file__" not in lines[node.lineno - 1]:
                yield text
            case ast.Subscript(value=value, slice=ast.Constant()):
                waiting.append(value)
            case ast.Dict(values=values):
                waiting += values
            case _:
                waiting += ast.iter_child_nodes(node)
