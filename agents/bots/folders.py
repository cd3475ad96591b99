"""Walking a folder that holds bots, past what is no part of any."""

import os
from collections import deque
from collections.abc import Container
from pathlib import Path

MOST_FILES_IN_FOLDER = 5000
OUR_ROOT = Path(__file__).resolve().parents[2]
CLUTTER = {"__pycache__", "__MACOSX", "venv", "site-packages", "Thumbs.db", "desktop.ini"}


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name in CLUTTER


def is_ours(package: Path) -> bool:
    return package.parent == OUR_ROOT and (package / "__init__.py").is_file()


def is_output_folder(folder: Path) -> bool:
    return any(os.path.isfile(folder / f"{kind}.json") for kind in ("ladder", "study", "tuning", "playtest"))


def files_below(folder: Path, but: Container[Path] = ()) -> list[Path]:
    """Give the nearest files first."""
    files, waiting = list[Path](), deque([folder])
    while waiting and len(files) < MOST_FILES_IN_FOLDER:
        parent = waiting.popleft()
        if is_output_folder(parent) or not os.access(parent, os.R_OK):
            continue
        items = [item for item in sorted(parent.iterdir()) if not is_clutter(item.name) and item not in but]
        files += filter(os.path.isfile, items)
        waiting += [item for item in items if os.path.isdir(item) and not item.is_symlink()]
    return files[:MOST_FILES_IN_FOLDER]
