"""How to start a bot in a process of its own. Nothing here runs any of the bot's code."""

import os
import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from agents.bots.archives import unpacked
from agents.bots.loading import locate
from agents.bots.naming import BotName
from agents.bots.notebooks import with_written_files
from agents.bots.sources import is_python
from agents.bots.submissions import is_javascript, is_program, speaks_the_protocol
from agents.bots.used_files import UsedFiles, fingerprint_of_files, used_files
from gamecore.errors import InputError

COMMAND_PREFIX = "cmd:"


@dataclass(frozen=True)
class Program:
    """A Python bot's name, a pickled maker or a command."""

    folder: str  # where it starts
    name: str = ""
    pickled: bytes = b""
    command: tuple[str, ...] = ()
    # These are known once it has been started.
    fingerprint: str = ""  # of its code, which must then stay the same
    is_batched: bool = False

    def command_fingerprint(self) -> str:
        return fingerprint_of_files(self._files_in_command())

    def files(self) -> UsedFiles:
        folder = Path(self.folder).resolve()
        if self.name:
            return locate(BotName.parse(self.name), folder)[1]
        # A program outside the folder, such as an interpreter, has no data of the bot's.
        named = [file.resolve() for file in self._files_in_command()]
        named = [file for file in named if file.is_relative_to(folder) or not shutil.which(file.name)]
        options = (word.partition("=")[2] for word in self.command if word.startswith("-"))
        given = [str(folder / value) for value in options if value]
        return used_files(named, named[0].parent if named else folder, folder, given)

    def _files_in_command(self) -> list[Path]:
        """An interpreter on the PATH is not one of them."""
        return [Path(self.folder, word) for word in self.command if os.path.isfile(os.path.join(self.folder, word))]


def is_command_name(name: str) -> bool:
    return name.lower().startswith(COMMAND_PREFIX)


def command_words(name: str) -> list[str]:
    try:
        return [os.path.expanduser(word) for word in shlex.split(name[len(COMMAND_PREFIX) :])]
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None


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
        raise InputError(f"{name}: only a Python bot has a class and arguments; give others theirs with cmd:")
    if not is_python(file) and is_program(file):
        interpreter = []
    elif is_python(file) or is_javascript(file):
        interpreter = ["node" if is_javascript(file) else sys.executable]
    else:
        raise InputError(f"{name}: is not a kind of file that can play")
    file = file.parent.resolve() / file.name
    folder = used_files([file], file.parent, start.resolve()).working_folder
    command = (*interpreter, os.path.join(".", os.path.relpath(file, folder)))
    return _runnable(str(name), Program(str(folder), command=command))


def _runnable(name: str, program: Program) -> Program:
    first = program.command[0] if program.command else ""
    if not first or not shutil.which(os.path.join(program.folder, first) if os.path.dirname(first) else first):
        raise InputError(f"{name}: there is no program {first!r} that can be run")
    return program
