"""An output folder belongs to one study, tuning, playtest or ladder, and to one process at a time.

Its manifest, `<kind>.json`, says what the run is, and so which files are its own. They are asked
for by name and never searched for, so a stray copy is not read.
"""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from gamecore.errors import InputError
from gamecore.files import StrPath
from gamecore.reading.settings_files import check_format
from gamecore.stored import load_json, store_json

MAX_MANIFEST_BYTES = 50_000_000


@contextlib.contextmanager
def claimed_folder(
    folder: StrPath | None,
    kind: str,
    identity: Mapping[str, Any],
    format_version: int = 1,
    newer_keys: tuple[str, ...] = (),
) -> Iterator[Path | None]:
    """Make `folder`, if there is one, the home of the run that JSON-ready `identity` describes.

    The same run may come back to resume. Another run's folder, one with other files and one in use are
    refused. A manifest from before `newer_keys` existed takes their values from `identity`.
    """
    if folder is None:
        yield None
        return
    home = Path(folder).expanduser().absolute()  # a bot in this process changes the working folder while it thinks
    if home.exists() and not home.is_dir():
        raise InputError(f"{folder}: is a file, not a folder")
    home.mkdir(parents=True, exist_ok=True)
    if not (home / f"{kind}.json").exists() and any(not entry.name.startswith(".") for entry in home.iterdir()):
        raise InputError(f"{folder}: holds other files and no {kind}.json; restore that, or choose a new folder")
    try:
        lock = FileLock(home / ".lock").acquire(timeout=0)  # the system frees it if we are killed
    except Timeout:
        raise InputError(f"{folder}: is in use by another run") from None
    with lock:
        stored = read_manifest(home, kind, format_version)
        if stored is None:
            write_manifest(home, kind, {"format": format_version, **identity})
        else:
            adopted = {key: identity[key] for key in newer_keys if key in identity and key not in stored}
            _require_same_run(folder, kind, stored | adopted, identity)
            if any(adopted.values()):
                write_manifest(home, kind, stored | adopted)
        yield home


def read_manifest(folder: StrPath | None, kind: str, newest_format: int = 1) -> dict[str, Any] | None:
    path = Path(folder or "", f"{kind}.json").expanduser()
    if folder is None or not path.is_file():
        return None
    stored = load_json(path, MAX_MANIFEST_BYTES)
    if not isinstance(stored, dict) or "format" not in stored:
        raise InputError(f"{path}: not the description of a {kind}")
    check_format(stored["format"], newest_format, path)
    return stored


def write_manifest(folder: StrPath, kind: str, data: Mapping[str, Any]) -> None:
    store_json(Path(folder, f"{kind}.json"), data)


class Journal:
    """What a run has done so far that its settings do not tell. It is kept in the manifest, if there is a folder."""

    def __init__(self, folder: Path | None, kind: str) -> None:
        self._folder, self._kind = folder, kind
        self._manifest = read_manifest(folder, kind) or {}
        self._noted: dict[str, Any] = self._manifest.setdefault("progress", {})

    def get(self, key: str, default: Any = None) -> Any:
        return self._noted.get(key, default)

    def note(self, key: str, value: Any) -> None:
        self._noted[key] = value
        if self._folder:
            write_manifest(self._folder, self._kind, self._manifest)


def _require_same_run(folder: StrPath, kind: str, stored: Mapping[str, Any], identity: Mapping[str, Any]) -> None:
    asked = json.loads(json.dumps(identity))
    asked.pop("version", None)  # a later Kreeda must open the folder too
    if different := [key for key, value in asked.items() if stored.get(key) != value]:
        raise InputError(
            f"{folder}: holds a different {kind} (it differs in {', '.join(different)}), as {kind}.json says;"
            " choose another folder"
        )
