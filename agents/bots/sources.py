"""A bot's Python, from a file as people hand it in: a script in any encoding, `.py.txt`, or a notebook."""

import contextlib
import importlib.util
import re
from pathlib import Path

from agents.bots.cells import NotebookCode, script_of_cells, script_of_export
from gamecore.errors import InputError
from gamecore.storage.files import StrPath, read_json, read_text

PYTHON_SUFFIXES = (".py", ".pyw", ".py.txt", ".ipynb")
MAX_SOURCE_BYTES = 100_000_000  # a notebook holds its pictures, and a script may hold its weights
ACT = re.compile(r"\bdef\s+act(_batch)?\b")


def is_python(file: StrPath) -> bool:
    return str(file).lower().endswith(PYTHON_SUFFIXES)


def is_notebook(file: StrPath) -> bool:
    return str(file).lower().endswith(".ipynb")


def read_source(file: Path) -> str:
    return read_script(file).code


def code_of(file: Path) -> str:
    """Give no code for a file that cannot be read: loading it will say why."""
    with contextlib.suppress(InputError):
        return read_source(file) if file.is_file() else ""
    return ""


def read_script(file: Path) -> NotebookCode:
    return script_of_cells(_code_cells(file), ACT) if is_notebook(file) else script_of_export(_text_of(file), ACT)


def _text_of(file: Path) -> str:
    try:
        if file.stat().st_size <= MAX_SOURCE_BYTES and "\0" not in (
            text := importlib.util.decode_source(file.read_bytes())
        ):
            return text
    except (OSError, SyntaxError, UnicodeDecodeError):
        pass
    return read_text(file, MAX_SOURCE_BYTES)  # as Notepad saves it, or else with the cause named


def _code_cells(file: Path) -> list[str]:
    notebook = read_json(file, MAX_SOURCE_BYTES)
    try:
        return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    except (KeyError, TypeError):
        raise InputError(f"{file}: not a Jupyter notebook") from None
