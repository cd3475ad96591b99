"""How to start a bot in a process of its own. Nothing here runs any of the bot's code."""

import contextlib
import itertools
import os
import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from agents.bots.archives import unpacked
from agents.bots.data import fingerprint_of_files
from agents.bots.folders import files_below
from agents.bots.home import home_of
from agents.bots.naming import BotName
from agents.bots.notebooks import with_written_files
from agents.bots.sources import is_python
from agents.bots.submissions import bots_in, is_javascript, is_program, speaks_the_protocol
from gamecore.errors import FaultIn
from gamecore.storage.locks import LOCK

COMMAND_PREFIX = "cmd:"
MOST_BYTES_IN_FOLDER = 2_000_000_000


@dataclass(frozen=True)
class Program:
    """A Python bot's name, a pickled maker or a command."""

    folder: str  # where it starts
    name: str = ""
    pickled: bytes = b""
    command: tuple[str, ...] = ()
    is_on_trial: bool = False  # it is started only to see what it reads, and so is watched closely
    # These are known once it has been started.
    fingerprint: str = ""  # of its code, which must then stay the same
    is_batched: bool = False

    def command_fingerprint(self) -> str:
        return fingerprint_of_files(self._files_in_command())

    @property
    def home(self) -> Path:
        """The folder of its main file."""
        folder = Path(self.folder).resolve()
        if self.name and not (name := BotName.parse(self.name)).is_module:
            return (folder / os.path.expanduser(name.source)).resolve().parent
        return next((file.parent for file in self._own_files_in_command()), folder)

    def whole_folder(self) -> list[Path]:
        """A command cannot be watched, so all beside it counts, but for logs, others' files and Kreeda's output."""
        named = self._own_files_in_command()
        options = (Path(self.folder, word.partition("=")[2]) for word in self.command if word.startswith("-"))
        files = [*named, *filter(os.path.isfile, options)]
        if not named:
            return files
        own, bots = home_of(named, self.home, self.home), bots_in(self.home)[0]
        neighbours = [home_of([bot], self.home, self.home) for bot in bots if bot not in named and bot.is_file()]
        not_its_own = {
            item
            for item in self.home.iterdir()
            if not own.mentions(item) and not any(file.is_relative_to(item) for file in own.modules)
            if item in bots
            or os.path.exists(item / LOCK)
            or any(one.mentions(item) or item in one.modules for one in neighbours)
        }
        elsewhere = [Path(self.folder, path) for path in sorted(own.paths) if os.path.isfile(Path(self.folder, path))]
        beside = [file for file in [*elsewhere, *files_below(self.home, not_its_own)] if not _is_output(file)]
        sizes = itertools.accumulate(file.stat().st_size for file in beside)
        return [*files, *own.modules, *itertools.compress(beside, (size <= MOST_BYTES_IN_FOLDER for size in sizes))]

    def _own_files_in_command(self) -> list[Path]:
        """A program outside the folder, such as an interpreter, has no data of the bot's."""
        folder, named = Path(self.folder).resolve(), [file.resolve() for file in self._files_in_command()]
        return [file for file in named if file.is_relative_to(folder) or not shutil.which(file.name)]

    def _files_in_command(self) -> list[Path]:
        """An interpreter on the PATH is not one of them."""
        return [Path(self.folder, word) for word in self.command if os.path.isfile(os.path.join(self.folder, word))]


def _is_output(file: Path) -> bool:
    for stream in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(file.stat(), os.fstat(stream)):
                return True
    return file.suffix == ".log"


def is_command_name(name: str) -> bool:
    return name.lower().startswith(COMMAND_PREFIX)


def command_words(name: str) -> list[str]:
    try:
        return [os.path.expanduser(word) for word in shlex.split(name[len(COMMAND_PREFIX) :])]
    except ValueError as error:
        raise FaultIn(name, error) from None


def command_program(name: str, folder: Path) -> Program:
    return _runnable(name, Program(str(folder), command=tuple(command_words(name))))


def file_program(name: BotName, file: Path, start: Path, submission: Path) -> Program:
    """Give the program for the main `file` of the `submission` that `name` names from the folder `start`."""
    if file not in (submission, submission / "bot.py"):  # its paths may start from the top of its folder or zip
        name, start = name.with_files_in(start), submission if submission.is_dir() else unpacked(submission)
    if is_python(file) and not (file.suffix == ".py" and not name.class_name and speaks_the_protocol(file)):
        source = name.source if file == submission else str(file)
        if (placed := with_written_files(file)) != file:
            name, source = name.with_files_in(start), str(placed)
        return Program(str(start), name=str(replace(name, source=source)))
    if name.class_name or name.arguments:
        raise FaultIn(name, "only a Python bot has a class and arguments; give others theirs with cmd:")
    if not is_python(file) and is_program(file):
        interpreter = []
    elif is_python(file) or is_javascript(file):
        interpreter = ["node" if is_javascript(file) else sys.executable]
    else:
        raise FaultIn(name, "is not a kind of file that can play")
    file = file.parent.resolve() / file.name
    folder = home_of([file], file.parent, start.resolve()).working_folder
    command = (*interpreter, os.path.join(".", os.path.relpath(file, folder)))
    return _runnable(str(name), Program(str(folder), command=command))


def _runnable(name: str, program: Program) -> Program:
    first = program.command[0] if program.command else ""
    if not first or not shutil.which(os.path.join(program.folder, first) if os.path.dirname(first) else first):
        raise FaultIn(name, f"there is no program {first!r} that can be run")
    return program
