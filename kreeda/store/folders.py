"""An output folder belongs to one study, tuning, playtest or ladder, and to one process at a time.

Its manifest, `<kind>.json`, says what the run is, and so which files are its own. They are asked
for by name and never searched for, so a stray copy is not read.
"""

import contextlib
import json
import logging
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gamecore.errors import InputError
from gamecore.reading.settings_files import check_format
from gamecore.storage import upgrades
from gamecore.storage.checksums import checksum, load_json, store_json
from gamecore.storage.chunks import ChunkFolder
from gamecore.storage.files import StrPath
from gamecore.storage.locks import locked

FORMAT = 2
MAX_MANIFEST_BYTES = 50_000_000


class RunFolder:
    """Without a `folder` it keeps nothing, so a run need not ask whether it has one."""

    def __init__(self, folder: StrPath | None, kind: str) -> None:
        self._given, self.kind = folder, kind
        # Absolute, since a bot in this process changes the working folder while it thinks.
        self.path = None if folder is None else Path(folder).expanduser().absolute()
        self.manifest_file = self.path and self.path / f"{kind}.json"
        self.manifest = self._read()  # empty for a new run
        self.refusal = ""  # why it can play no more games, if that is so

    @property
    def is_from_format_1(self) -> bool:
        return self.manifest.get("began as format") == 1

    def _read(self) -> dict[str, Any]:
        if not self.path or not self.manifest_file or not self.manifest_file.is_file():
            return {}
        file = Path(self._given or "", f"{self.kind}.json")
        stored = load_json(file, MAX_MANIFEST_BYTES)
        if not isinstance(stored, dict) or "format" not in stored:
            raise InputError(f"{file}: not the description of a {self.kind}")
        return upgrades.manifest(
            self.kind, stored | {"format": check_format(stored["format"], FORMAT, file)}, self.path
        )

    @contextlib.contextmanager
    def claimed(self, identity: Mapping[str, Any]) -> Iterator[None]:
        """Make the folder the home of the run that JSON-ready `identity` describes. That run may come back to resume.

        Another run's folder, one with other files and one in use are refused.
        """
        if self._given is None:
            yield
            return
        self._require_no_other_files()
        with locked(self._given):
            asked = json.loads(json.dumps(identity))
            self.manifest = self._read()
            if self.manifest:
                self._require_same_run(asked)
            else:
                self.write({"format": FORMAT, **asked})
            yield

    def _require_no_other_files(self) -> None:
        names = [entry.name for entry in self.path.glob("[!.]*")] if self.path else []
        if names and f"{self.kind}.json" not in names:
            advice = "restore that, or choose a new folder"
            raise InputError(f"{self._given}: holds other files and no {self.kind}.json; {advice}")

    def _require_same_run(self, asked: dict[str, Any]) -> None:
        asked.pop("version", None)  # a later Kreeda must open the folder too
        adopted = {key: value for key, value in asked.items() if self.manifest.get(key) == upgrades.UNKNOWN != value}
        if different := [key for key, value in asked.items() if (self.manifest | adopted).get(key) != value]:
            raise InputError(
                f"{self._given}: holds a different {self.kind} (it differs in {', '.join(different)}),"
                f" as {self.kind}.json says; choose another folder"
            )
        if adopted:
            self.write(self.manifest | adopted)
        if self.refusal:
            logging.getLogger("kreeda").warning("kreeda: %s", self.refusal)

    def write(self, manifest: Mapping[str, Any]) -> None:
        self.manifest = dict(manifest)
        if self.manifest_file:
            store_json(self.manifest_file, self.manifest)

    def noted(self, key: str, default: Any = None) -> Any:
        """Give something that the run has done so far, and that its settings do not tell."""
        return self.manifest.get("progress", {}).get(key, default)

    def note(self, key: str, value: Any) -> None:
        self.write(self.manifest | {"progress": self.manifest.get("progress", {}) | {key: value}})

    def lose_player(self, name: str, cause: object = "a later release has a better one") -> None:
        """Its games stand, but no more can be added: they would be another player's."""
        self.refusal = (
            f"{self._given}: the {name} that played here is no longer to be had ({cause})."
            " Its results stand; for more games, choose a new folder"
        )

    def chunks(self, stage: str = "") -> ChunkFolder | None:
        run = {key: value for key, value in self.manifest.items() if key not in ("format", "progress")}
        owner = checksum([run, stage]) if self.manifest.get("sealed", True) else ""
        return ChunkFolder(self.path / "chunks" / stage, owner, self.refusal) if self.path else None
