"""`ladder.json`: a ladder's rules and settings, who has entered, and the latest request."""

from pathlib import Path
from typing import Any

from agents.processes.pipes import MEMORY, MOVE_TIME
from gamecore.errors import InputError, shorten
from gamecore.files import StrPath, read_json
from gamecore.game import Game
from gamecore.registry import make_game
from gamecore.schema import Schema, Whole, parse
from kreeda.jobs.folders import MAX_MANIFEST_BYTES

FORMAT = 1
DEFAULT_GAMES = 1000


class Member(Schema):
    """One version of an entrant. A retired one plays no more, but its games still tell of its opponents."""

    label: str
    name: str  # empty for a Python object, which cannot be loaded again
    folder: str  # where its name's paths start, from the ladder's folder
    fingerprint: str
    retired: bool = False

    @property
    def title(self) -> str:
        return f"{self.label} (retired {self.fingerprint[:8]})" if self.retired else self.label


class Stage(Schema):
    """The latest request. The same one gives the same tables, however often it is interrupted."""

    field: list[Whole]
    deals: Whole
    first_deal: Whole


class Manifest(Schema):
    format: Whole = FORMAT
    game: str
    rules: str
    options: dict[str, Any]
    seed: Whole
    games: Whole = DEFAULT_GAMES
    move_time: float = MOVE_TIME
    memory: Whole = MEMORY
    members: list[Member] = []
    stage: Stage | None = None


def read_manifest(folder: StrPath | None) -> Manifest | None:
    path = Path(folder or "", "ladder.json").expanduser()
    if folder is None or not path.is_file():
        return None
    stored = read_json(path, MAX_MANIFEST_BYTES)
    if isinstance(stored, dict) and stored.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path}: has format {shorten(stored['format'])}; this version of Kreeda reads {FORMAT}")
    return parse(Manifest, stored, str(path))


def game_of(manifest: Manifest) -> Game:
    return make_game(manifest.game, manifest.rules, **manifest.options)
