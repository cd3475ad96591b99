"""Running a notebook's Python as Jupyter would, with nobody at the keyboard and no shell.

An error in a cell keeps the bot from loading, and code under `if __name__ == "__main__":` does not run. The code
behind %time, %%time, %%capture, %%prun, %run, %env, %cd, %%writefile and `await` runs. Shell commands, other magics
and calls to `google.colab` do nothing, and `input()` skips the rest of its cell.
"""

import __future__

import ast
import asyncio
import bisect
import contextlib
import hashlib
import inspect
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import MagicMock

from agents.bots.archives import scratch_folder
from agents.bots.cells import CELL_START
from agents.bots.data import digest_of
from agents.bots.sources import read_script
from gamecore.errors import InputError


class _NobodyToAsk(EOFError):
    """Ends a cell that waits for typing, such as a game against the bot's author."""


def _ask_nobody(prompt: object = "") -> NoReturn:
    raise _NobodyToAsk("there is nobody to type an answer")


def _change_folder(folder: str) -> None:
    with contextlib.suppress(OSError):  # it is on its author's machine
        os.chdir(folder)


def run_cells(code: str, file: str, namespace: dict[str, Any]) -> None:
    namespace.update(
        display=lambda *things, **_: print(*things),
        get_ipython=lambda: None,
        input=_ask_nobody,
        _stand_in=MagicMock,
        _change_folder=_change_folder,
        _run_file=lambda name: run_cells(read_script(_file_to_run(name)).code, name, namespace),
    )
    starts = [code.count("\n", 0, mark.start()) for mark in CELL_START.finditer(code)]
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    for _, cell in itertools.groupby(ast.parse(code, file).body, lambda node: bisect.bisect_left(starts, node.lineno)):
        with contextlib.suppress(_NobodyToAsk):
            for statement in cell:
                compiled = compile(ast.Module([statement], []), file, "exec", flags, dont_inherit=True)
                flags |= compiled.co_flags & __future__.annotations.compiler_flag
                result = eval(compiled, namespace)
                if compiled.co_flags & inspect.CO_COROUTINE:
                    with ThreadPoolExecutor(1) as thread:  # this one may have a loop running, as Jupyter's has
                        thread.submit(asyncio.run, result).result()


def _file_to_run(name: str) -> Path:
    return Path(name if os.path.isfile(name) else f"{name}.py")


def with_written_files(file: Path) -> Path:
    """Give the notebook's place in a folder that holds what its `%%writefile` cells write, and links to all beside it.

    Its own folder stays as it is, since classmates' notebooks there may write files of the same names.
    """
    try:
        written = {Path(name.removeprefix("/content/")): text for name, text in read_script(file).files.items()}
    except InputError:  # loading it will say why
        return file
    written = {path: text for path, text in written.items() if not path.anchor and ".." not in path.parts}
    if not written:
        return file
    file = file.resolve()
    folder = scratch_folder(hashlib.sha256(os.fsencode(file) + digest_of(file)).hexdigest())
    for path, content in [
        *((path, text.encode()) for path, text in written.items()),
        (Path(file.name), file.read_bytes()),
    ]:
        if not (folder / path).exists():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
    for place in {parent for path in written for parent in path.parents} | {Path()}:
        for item in (file.parent / place).glob("*"):
            with contextlib.suppress(FileExistsError):
                (folder / place / item.name).symlink_to(item)
    return folder / file.name
