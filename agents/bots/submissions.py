"""The bots in a folder, as a class hands them in: scripts, notebooks, programs, folders and zips."""

import ast
import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from agents.bots.archives import is_from_a_zip, unpacked
from agents.bots.folders import files_below, is_clutter, is_output_folder
from agents.bots.home import Home, home_of, parse
from agents.bots.sources import ACT, PYTHON_SUFFIXES, code_of, is_python
from agents.weights.files import WEIGHTS_FILE
from gamecore.errors import InputError, faults_in

JAVASCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")
WEIGHTS_SUFFIX = ".safetensors"
SUFFIXES = (*PYTHON_SUFFIXES, *JAVASCRIPT_SUFFIXES, ".zip", WEIGHTS_SUFFIX)
PROGRAM_MARKS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
MAIN_NAMES = ("bot", "main", "agent", "index")
MOST_LISTED = 4


@dataclass(frozen=True)
class Skipped:
    """Something in a folder of bots that does not play."""

    name: str
    reason: str


def bots_in(folder: Path) -> tuple[list[Path], list[Skipped]]:
    """List a folder's submissions, and all else in it but the modules and data that those use."""
    items = [item for item in folder.iterdir() if not _goes_without_saying(item)]
    items.sort(key=lambda item: (label_of(item), item.suffix not in ("", ".py"), item.name))
    uses = {item: _uses(item) for item in items if is_python(item) or is_javascript(item) or is_program(item)}
    reasons = {item: _reason_to_skip(item) for item in items}
    users = [item for item in uses if not reasons[item]]
    found, skipped = [], []
    for item in items:
        others = [uses[user] for user in users if user != item]
        is_imported = _holds_any(item, (file for one in others for file in one.modules))
        if not reasons[item] and not (is_imported and _is_library(item)):
            found.append(item)
        elif not is_imported and not any(one.mentions(item) for one in others):
            skipped.append(Skipped(item.name, reasons[item]))
    return found, skipped


def _goes_without_saying(item: Path) -> bool:
    return is_clutter(item.name) or item.name in ("__init__.py", "node_modules") or is_output_folder(item)


def _uses(file: Path) -> Home:
    folder = file.parent.resolve()
    return home_of([folder / file.name], folder, folder)


def _holds_any(item: Path, files: Iterable[Path]) -> bool:
    place = item.parent.resolve() / item.name
    return any(file.is_relative_to(place) for file in files)


def _is_library(item: Path) -> bool:
    """Of something that a neighbour imports: whether that is all that it is for."""
    return not (item / "bot.py").is_file() if item.is_dir() else not ACT.search(code_of(item))


def _reason_to_skip(item: Path) -> str:
    if item.name.startswith("_"):
        return "its name begins with _"
    if item.is_dir():
        try:
            main_file(item)
        except InputError as error:
            return str(error)
    elif not item.is_file():
        return "is a link to nothing, or no plain file"
    elif is_python(item):
        return "" if _may_be_a_bot(item) else "has no bot: no function or method act"
    elif is_javascript(item):
        return "" if is_program(item) or speaks_the_protocol(item) else 'has no bot: it never answers "ready"'
    elif item.suffix.lower() == WEIGHTS_SUFFIX:
        return "" if _is_trained_by_us(item) else "holds weights that Kreeda did not train, and that no bot here names"
    elif item.suffix.lower() != ".zip" and not is_program(item):
        if _first_bytes(item).startswith(PROGRAM_MARKS):
            return "is a program that may not be run: chmod +x it"
        return "is not a kind of file that can play: .py, .ipynb, .js, .zip, a program or a checkpoint"
    return ""


def _may_be_a_bot(file: Path) -> bool:
    """A script that cannot be one, such as one that trains, is never run. A faulty one is, for its error."""
    code = code_of(file)
    tree = parse(code)
    if not code or tree is None or ACT.search(code) or speaks_the_protocol(file):
        return True
    for node in ast.walk(tree):
        match node:
            case ast.ClassDef(bases=[_, *_]) | ast.ClassDef("Bot") | ast.FunctionDef("Bot") | ast.alias("*"):
                return True
            case ast.alias(name, alias) if (alias or name) in ("Bot", "act", "act_batch"):
                return True
            case ast.Name("Bot" | "act" | "act_batch", ast.Store()):
                return True
    return False


def main_file(submission: Path) -> Path:
    """Find the one bot in a folder or a zip, however deep it lies. Any other file is its own."""
    if submission.suffix.lower() == ".zip" and submission.is_file():
        return main_file(unpacked(submission))
    if not submission.is_dir():
        return submission
    if (submission / "bot.py").is_file():
        return submission / "bot.py"
    if is_run(submission):
        return submission / WEIGHTS_FILE
    files = [file for file in files_below(submission) if "node_modules" not in file.relative_to(submission).parts]
    bots = _likely_bots(files)
    depth = {bot: len(bot.parts) for bot in bots}
    for name in MAIN_NAMES if len(bots) > 1 else ():
        named = [bot for bot in bots if label_of(bot).lower() == name]
        bots = [bot for bot in named if depth[bot] == min(map(depth.__getitem__, named))] or bots
    if len(bots) > 1 and len({label_of(bot) for bot in bots}) == 1:
        bots = [bot for bot in bots if bot.suffix == ".py"] or bots  # a notebook, and the script made of it
    if len(bots) > 1:
        listed = ", ".join(str(bot.relative_to(submission)) for bot in bots[:MOST_LISTED])
        raise InputError(f"holds {len(bots)} bots ({listed}); call the one that is to play bot.py")
    if not bots:
        raise InputError("holds no bot: no Python with a function or method act, JavaScript, program or checkpoint")
    if bots[0].suffix.lower() == ".zip":
        if is_from_a_zip(submission):
            raise InputError("holds only another zip; hand in that one")
        with faults_in(bots[0].name):
            return main_file(bots[0])
    return bots[0]


def _likely_bots(files: list[Path]) -> list[Path]:
    """Give the files of the likeliest kind that there is, without those that the others import."""
    python = [file for file in files if is_python(file) and not file.name.startswith(("test_", "_"))]
    players = [file for file in python if ACT.search(code_of(file))]
    used = {file: _uses(file).modules - {file.resolve()} for file in python if _may_be_a_bot(file)}
    heirs = [
        file for file in used if label_of(file).lower() in MAIN_NAMES and used[file] & set(map(Path.resolve, players))
    ]
    code = [
        *dict.fromkeys(players + heirs),
        *(file for file in files if _is_script(file) and speaks_the_protocol(file)),
    ]
    imported = {module for file in code for module in used.get(file, ())}
    return (
        [file for file in dict.fromkeys(code) if file.resolve() not in imported]
        or list(used)
        or [file for file in files if is_program(file) and not is_python(file)]
        or [file for file in files if file.suffix == WEIGHTS_SUFFIX and _is_trained_by_us(file)]
        or [file for file in files if file.suffix.lower() == ".zip"]
    )


def _is_script(file: Path) -> bool:
    return is_javascript(file) or is_python(file)


def is_run(folder: Path) -> bool:
    """Whether this is the folder of a training run, and not of a bot that happens to hold such weights."""
    weights = folder / WEIGHTS_FILE
    return weights.is_file() and _is_trained_by_us(weights) and not any(map(_may_be_a_bot, folder.glob("*.py")))


def label_of(item: Path) -> str:
    if item.is_dir():
        return item.name
    suffix = next((suffix for suffix in SUFFIXES if item.name.lower().endswith(suffix)), item.suffix)
    return item.name[: len(item.name) - len(suffix)]


def is_javascript(file: Path) -> bool:
    return file.suffix.lower() in JAVASCRIPT_SUFFIXES


def is_program(file: Path) -> bool:
    return os.access(file, os.X_OK) and _first_bytes(file).startswith(PROGRAM_MARKS)


def speaks_the_protocol(file: Path) -> bool:
    code = code_of(file)
    if is_python(file):
        return "ready" in code and "legal" in code and "stdin" in code and "Bot" not in code and not ACT.search(code)
    return "ready" in code or "stdin" in code


def _is_trained_by_us(file: Path) -> bool:
    """Or it is too damaged to tell, which loading it will say."""
    head = _first_bytes(file, 2**20)
    return b'"kreeda"' in head or b'"dtype"' not in head


def _first_bytes(file: Path, count: int = 4) -> bytes:
    with contextlib.suppress(OSError):
        if file.is_file():
            with file.open("rb") as content:
                return content.read(count)
    return b""
