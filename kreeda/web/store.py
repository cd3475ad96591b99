"""The games that a server keeps: one file each, written after every move and replayed when first asked for."""

import logging
import re
import secrets
import threading
from pathlib import Path
from typing import Any

from gamecore.errors import InputError, faults_in, shorten
from gamecore.records import MAX_RECORD_BYTES
from gamecore.storage.checksums import load_json, store_json
from kreeda.web import limits
from kreeda.web.hosted import HostedGame, Saved, read_saved
from kreeda.web.limits import Refusal

GAME_ID = re.compile("[0-9a-f]{16}")

log = logging.getLogger("kreeda")


class GameStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._summaries: dict[str, dict[str, Any]] = {}
        self.unreadable: list[str] = []  # what is wrong with each file that is left alone
        self._loaded: dict[str, HostedGame] = {}
        for file in folder.glob("*.json"):
            if GAME_ID.fullmatch(file.stem):
                try:
                    self._summaries[file.stem] = self._read(file.stem).listed()
                except InputError as error:
                    self.unreadable.append(str(error))
                    log.warning("kreeda: left alone: %s", error)

    def _file(self, game_id: str) -> Path:
        return self.folder / f"{game_id}.json"

    def _read(self, game_id: str) -> Saved:
        data = load_json(self._file(game_id), MAX_RECORD_BYTES)
        with faults_in(self._file(game_id)):
            return read_saved(data)

    def _check_known(self, game_id: str) -> None:
        if game_id not in self._summaries:
            raise Refusal(404, f"there is no game {shorten(game_id)}")

    def listing(self) -> list[dict[str, Any]]:
        newest_first = sorted(self._summaries.copy().items(), key=lambda entry: -entry[1]["updated"])
        return [{"id": game_id, **summary} for game_id, summary in newest_first]

    def get(self, game_id: str) -> HostedGame:
        self._check_known(game_id)
        if hosted := self._loaded.get(game_id):
            return hosted
        saved = self._read(game_id)
        with faults_in(self._file(game_id)):
            hosted = HostedGame.restore(saved)
        hosted.id = game_id
        return self._loaded.setdefault(game_id, hosted)

    def add(self, hosted: HostedGame) -> None:
        summary = hosted.saved().listed()
        with self._lock:
            if len(self._summaries) >= limits.GAMES:
                raise Refusal(409, f"the server keeps at most {limits.GAMES} games; delete one first")
            hosted.id = secrets.token_hex(8)
            self._loaded[hosted.id], self._summaries[hosted.id] = hosted, summary
        self.save(hosted)

    def save(self, hosted: HostedGame) -> None:
        """If the disk fails, the game goes on in memory, and its view says that it is not saved."""
        with hosted.lock:
            if hosted.id not in self._summaries:
                return
            saved = hosted.saved()
            self._summaries[hosted.id] = saved.listed()
            try:
                store_json(self._file(hosted.id), saved.model_dump())
                hosted.is_saved = True
            except OSError as error:
                hosted.is_saved = False
                log.warning("kreeda: %s: cannot be saved (%s)", self._file(hosted.id), error.strerror)
            if hosted.status != "playing":
                hosted.close_agents()

    def remove(self, game_id: str) -> None:
        self._check_known(game_id)
        hosted = self._loaded.pop(game_id, None)
        with hosted.lock if hosted else self._lock:
            self._summaries.pop(game_id, None)
            self._file(game_id).unlink(missing_ok=True)
            if hosted:
                hosted.stopped = True
                hosted.close_agents()

    def close(self) -> None:
        for hosted in self._loaded.copy().values():
            hosted.close_agents()
