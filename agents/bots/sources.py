"""A bot's Python, from a file as people hand it in: a script in any encoding, `.py.txt`, or a notebook."""

import importlib.util
import re
from pathlib import Path

from gamecore.errors import InputError
from gamecore.files import StrPath, read_json, read_text

PYTHON_SUFFIXES = (".py", ".pyw", ".py.txt", ".ipynb")
MAX_SOURCE_BYTES = 100_000_000  # a notebook holds its pictures, and a script may hold its weights
ACT = re.compile(r"\bdef\s+act(_batch)?\b")
MAGIC_LINE = re.compile(r"^([ \t]*)(?:%[A-Za-z]|![^=]).*$", re.MULTILINE)
PYTHON_CELL_MAGICS = ("%%writefile", "%%file", "%%time", "%%capture")


def is_python(file: StrPath) -> bool:
    return str(file).lower().endswith(PYTHON_SUFFIXES)


def is_notebook(file: StrPath) -> bool:
    return str(file).lower().endswith(".ipynb")


def read_source(file: Path) -> str:
    if is_notebook(file):
        return _code_cells(file)
    try:
        if file.stat().st_size <= MAX_SOURCE_BYTES and "\0" not in (
            text := importlib.util.decode_source(file.read_bytes())
        ):
            return text
    except (OSError, SyntaxError, UnicodeDecodeError):
        pass
    return read_text(file, MAX_SOURCE_BYTES)  # as Notepad saves it, or else with the cause named


def _code_cells(file: Path) -> str:
    notebook = read_json(file, MAX_SOURCE_BYTES)
    try:
        cells = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    except (KeyError, TypeError):
        raise InputError(f"{file}: not a Jupyter notebook") from None
    return "\n\n".join(map(_without_magics, cells)) + "\n"


def _without_magics(cell: str) -> str:
    """Leave out what is meant for IPython or the shell, such as `!pip install`."""
    if cell.lstrip().startswith("%%"):
        magic, _, body = cell.lstrip().partition("\n")
        cell = body if magic.split()[0] in PYTHON_CELL_MAGICS else ""
    return MAGIC_LINE.sub(lambda line: f"{line[1]}pass" if line[1] else "", cell)
