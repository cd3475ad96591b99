"""An output folder belongs to one study, tuning or ladder, and to one process at a time."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gamecore.errors import InputError
from gamecore.files import StrPath, read_json, write_json

MAX_MANIFEST_BYTES = 50_000_000


@contextlib.contextmanager
def claimed_folder(
    folder: StrPath | None, kind: str, identity: Mapping[str, Any], format_version: int = 1
) -> Iterator[Path | None]:
    """Make `folder`, if there is one, the home of the run that JSON-ready `identity` describes in `<kind>.json`.

    The same run may come back to resume. Another run's folder, one with other files and one in use are refused.
    """
    if folder is None:
        yield None
        return
    home = Path(folder).expanduser()
    manifest = home / f"{kind}.json"
    if home.exists() and not home.is_dir():
        raise InputError(f"{home}: is a file, not a folder")
    home.mkdir(parents=True, exist_ok=True)
    if not manifest.exists() and any(not entry.name.startswith(".") for entry in home.iterdir()):
        raise InputError(f"{home}: holds other files and no {kind}; choose a new or empty folder")
    try:
        lock = FileLock(home / ".lock").acquire(timeout=0)  # the system frees it if we are killed
    except Timeout:
        raise InputError(f"{home}: is in use by another run") from None
    with lock:
        if manifest.exists():
            _require_same_run(manifest, identity, format_version)
        else:
            write_json(manifest, {"format": format_version, **identity})
        yield home


def _require_same_run(manifest: Path, identity: Mapping[str, Any], format_version: int) -> None:
    stored, kind = read_json(manifest, MAX_MANIFEST_BYTES), manifest.stem
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise InputError(f"{manifest}: not the description of a {kind}")
    if stored["format"] > format_version:
        raise InputError(f"{manifest}: has format {stored['format']}; this version of Kreeda reads {format_version}")
    asked = json.loads(json.dumps(identity))
    asked.pop("version", None)  # a later Kreeda must open the folder too
    if different := [key for key, value in asked.items() if stored.get(key) != value]:
        raise InputError(
            f"{manifest.parent}: holds a different {kind} (it differs in {', '.join(different)}); choose another folder"
        )
