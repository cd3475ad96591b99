"""The modules and data that a bot uses, found by reading its code: none of it runs.

A module counts if the bot imports it, at the top or inside a method. Any other file counts if a
string in the code could name it: whole, without its suffix, by its folder or by a pattern. Small
text files that count are read in turn, since a settings file may name the weights.
"""

import ast
import contextlib
import fnmatch
import functools
import glob
import hashlib
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from agents.bots.sources import is_python, read_source
from gamecore.errors import InputError

MOST_FILES_IN_FOLDER = 5000
MOST_BYTES_SCANNED = 1_000_000
LONGEST_NAME = 250
SMALLEST_REMEMBERED = 10_000_000  # bytes; a smaller file is hashed anew, whatever its time of change says
OUR_ROOT = Path(__file__).resolve().parents[2]
SETTINGS_SUFFIXES = {".json", ".toml", ".yaml", ".yml", ".ini", ".cfg"}
SCANNED_SUFFIXES = SETTINGS_SUFFIXES | {".py", ".js", ".mjs", ".cjs", ".sh"}
CLUTTER = {"__pycache__", "__MACOSX", "venv", "site-packages", "Thumbs.db", "desktop.ini"}

WRITES = re.compile(
    r"""open\(.*["'][wax][bt]?\+?["']|>>|(write_text|write_bytes|save\w*|dump|to_csv|touch|mkdir|makedirs"""
    r"""|basicConfig|FileHandler|(write|append)File\w*|createWriteStream)\("""
)
READS = re.compile(r"\b(load|read)\w*\(")
LISTS_A_FOLDER = re.compile(r"\b(iterdir|listdir|scandir|os\.walk|readdir\w*)\(")
ASSIGNED = re.compile(r"\s*(?:const |let |var )?([\w.]+)\s*(?::[^=]+)?=[^=]")
SUFFIX = re.compile(r"\.[A-Za-z]\w*")
LIKE_A_PATH = re.compile(r"\.[A-Za-z]\w*$|\w/\w")
TELLING_PATTERN = re.compile(r"\.[A-Za-z]\w*$|^\w{3}")  # not just any name with a space or an s in it
QUOTED_OR_FILE_NAME = re.compile(r"""["'`]([^"'`\n]+)["'`]|([\w./~-]+\.[A-Za-z]\w*)""")


@dataclass
class UsedFiles:
    folder: Path  # the bot's own
    modules: set[Path] = field(default_factory=set)  # its main file too
    data: set[Path] = field(default_factory=set)
    listed: set[Path] = field(default_factory=set)  # the data that counts only because it lists a folder
    module_names: set[str] = field(default_factory=set)  # as it imports them, up to the first dot
    working_folder: Path = Path()

    def fingerprint(self) -> str:
        """Hash the files with their names, so that it stays the same when they are moved together."""
        named = [
            (file.relative_to(self.folder).as_posix() if file.is_relative_to(self.folder) else "", digest_of(file))
            for file in self.modules | self.data
        ]
        return hashlib.sha256(repr(sorted(named)).encode()).hexdigest()


def used_files(main: Iterable[Path], folder: Path, start: Path, given: Iterable[str] = ()) -> UsedFiles:
    """Follow a bot from its `main` files. It was named from the folder `start`, with the arguments `given`."""
    used = UsedFiles(folder)
    places = list(dict.fromkeys([folder, *(one for one in folder.parents if one.is_relative_to(start)), start]))
    mentions = {value: "" for value in given if os.path.isabs(value)}  # each with its line
    waiting, read, followed = list(main), set[Path](), set[str]()
    used.modules.update(waiting)
    lists_a_folder = False
    while waiting:
        file = waiting.pop()
        if file in read:
            continue
        read.add(file)
        text = _text_of(file)
        tree = parse(text) if is_python(file) else None
        for name, found in _imported_files(tree, file, folder) if tree else ():
            used.module_names.add(name)
            used.modules.add(found)
            waiting.append(found)
        mentions |= _mentions(text, tree, is_code=file.suffix.lower() not in SETTINGS_SUFFIXES)
        lists_a_folder = lists_a_folder or bool(LISTS_A_FOLDER.search(text))
        for mention in mentions.keys() - followed:
            followed.add(mention)
            named = set(_files_named(mention, places))
            used.data |= named
            waiting += [one for one in named if one.suffix.lower() in SCANNED_SUFFIXES]
    if lists_a_folder:
        used.listed = set(_data_like(folder, "*")) - used.data
    used.data = (used.data | used.listed) - used.modules
    used.module_names.discard("")
    used.working_folder = max(places, key=lambda place: _fit(place, mentions))
    return used


def _fit(place: Path, mentions: dict[str, str]) -> int:
    """A bot runs in its own folder, unless more of its paths start from a folder above it."""
    relative = (mention for mention, line in mentions.items() if "__file__" not in line and mention.strip("./*"))
    paths = (re.sub(r"/[^/]*\*.*", "", mention) for mention in relative)
    return sum(1 + ("/" in path) for path in paths if os.path.exists(place / path))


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


def _text_of(file: Path) -> str:
    with contextlib.suppress(OSError, InputError):
        if is_python(file):
            return read_source(file)
        with file.open("rb") as content:
            return content.read(MOST_BYTES_SCANNED).decode(errors="replace").replace("\0", "\n")
    return ""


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


def is_ours(package: Path) -> bool:
    return package.parent == OUR_ROOT and (package / "__init__.py").is_file()


def _mentions(text: str, tree: ast.Module | None, is_code: bool) -> dict[str, str]:
    """Give the strings that may name something to read, each with its line."""
    lines = text.split("\n")
    if tree:
        found = [(string, lines[number - 1]) for string, number in _strings(tree)]
    else:
        found = [(one[1] or one[2], line) for line in lines for one in QUOTED_OR_FILE_NAME.finditer(line[:10_000])]
    written = {line for line in lines if len(line) < 1000 and WRITES.search(line) and not READS.search(line)}
    found = [(string, line) for string, line in found if len(string) < LONGEST_NAME and string.isprintable()]
    is_output = functools.cache(lambda line: _is_output(line, lines, written))
    return {
        string.replace("\\", "/"): line
        for string, line in found
        if (is_code or LIKE_A_PATH.search(string)) and not is_output(line)
    }


def _strings(tree: ast.AST) -> Iterator[tuple[str, int]]:
    """Give each string with its line's number. What an f-string fills in becomes a *. A key is no file."""
    waiting = [tree]
    while waiting:
        match node := waiting.pop():
            case ast.JoinedStr():
                parts = (str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values)
                if (pattern := "".join(parts).removeprefix("*/")).strip("*./"):
                    yield pattern, node.lineno
            case ast.Constant(str(string)) if string.strip("*"):
                yield string, node.lineno
            case ast.Subscript(value=value, slice=ast.Constant()):
                waiting.append(value)
            case ast.Dict(values=values):
                waiting += values
            case _:
                waiting += ast.iter_child_nodes(node)


def _is_output(line: str, lines: list[str], written: set[str]) -> bool:
    """A bot's log changes with every game, and is no part of the bot."""
    if not written or line in written or not (variable := ASSIGNED.match(line)):
        return line in written
    word = re.compile(rf"\b{re.escape(variable[1])}\b")
    uses = {other for other in lines if variable[1] in other and other != line and word.search(other)}
    return bool(uses) and uses <= written and not READS.search(line)


def _files_named(mention: str, places: list[Path]) -> Iterator[Path]:
    if not mention.strip("./~ ") or mention.endswith(".log") or mention.startswith(("/proc", "/sys", "/dev")):
        return
    for place in places:
        path = Path(os.path.normpath(place / os.path.expanduser(mention)))
        if os.path.isfile(path):
            yield path
            return
        if os.path.isdir(path):
            if not any(one.is_relative_to(path) for one in places):
                yield from files_below(path)
            return
        if "/" not in mention and place != places[0]:
            continue
        if SUFFIX.fullmatch(mention):
            yield from _data_like(place, f"*{mention}")
        elif "*" not in path.name:
            yield from _data_like(path.parent, f"{glob.escape(path.name)}.*")
        elif TELLING_PATTERN.search(path.name) or ("/" in mention and path.parent not in places):
            yield from _data_like(path.parent, path.name)


def _data_like(folder: Path, pattern: str) -> Iterator[Path]:
    with contextlib.suppress(OSError):
        for name in fnmatch.filter(os.listdir(folder), pattern):
            if not (is_clutter(name) or is_python(name) or name.endswith(".log")) and (folder / name).is_file():
                yield folder / name


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in CLUTTER


def is_output_folder(folder: Path) -> bool:
    return any(os.path.isfile(folder / f"{kind}.json") for kind in ("ladder", "study", "tuning", "playtest"))


def files_below(folder: Path) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        if is_output_folder(Path(parent)) or len(files) >= MOST_FILES_IN_FOLDER:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        files += [Path(parent, name) for name in sorted(names) if not is_clutter(name)]
    return [file for file in files[:MOST_FILES_IN_FOLDER] if os.path.isfile(file)]


def fingerprint_of_files(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(map(digest_of, files))).hexdigest()


def digest_of(file: Path) -> bytes:
    """Hash a file. One that cannot be read is of no use to a bot either, and counts as empty."""
    try:
        facts = file.stat()
        hashed = _hashed if facts.st_size >= SMALLEST_REMEMBERED else _hashed.__wrapped__
        return hashed(file, facts.st_size, facts.st_ctime_ns, facts.st_mtime_ns)
    except OSError:
        return b""


@functools.lru_cache(64)
def _hashed(file: Path, *_version: int) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()
