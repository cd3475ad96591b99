"""`ladder.json`: a ladder's rules and settings, who has entered, what was asked for, and which files hold its games."""

import os
from pathlib import Path
from typing import Any

from agents.processes.pipes import MEMORY, MOVE_TIME
from gamecore.game import Game
from gamecore.house.option import give_again, refuse_code
from gamecore.registry import make_game
from gamecore.schema import Schema, Whole, parse
from gamecore.storage.files import StrPath
from kreeda.store.folders import FORMAT, RunFolder

DEFAULT_GAMES = 1000


class Member(Schema):
    """One version of an entrant. A retired one plays no more, but its games still tell of its opponents."""

    label: str
    name: str  # empty for a Python object, which cannot be loaded again
    folder: str  # where its name's paths start, from the ladder's folder
    fingerprint: str
    data: str | None = None  # the hash of a bot's data when it first entered, if that was noted
    files: dict[str, str] | None = None  # the digest of each file that it has read; format 1 has none
    retired: bool = False
    untrained_for: list[str] = []

    @property
    def title(self) -> str:
        return f"{self.label} (retired {(self.data or self.fingerprint)[:8]})" if self.retired else self.label


class Stage(Schema):
    """One request. The same one gives the same tables, however often it is interrupted or a batch is lost."""

    field: list[Whole]
    deals: Whole
    first_deal: Whole
    tables: Whole = 0
    batch_size: Whole = 0
    owner: str = ""  # with which its batches are sealed


class SkippedFile(Schema):
    name: str
    reason: str


class Manifest(Schema):
    format: Whole = FORMAT
    game: str
    rules: str
    options: dict[str, Any]
    seed: Whole
    seed_is_secret: bool = False  # it was given along with the first bots, so no result has shown it
    secrets: dict[str, Whole] = {}  # by a batch's name, for those whose luck is kept from bots
    games: Whole = DEFAULT_GAMES
    move_time: float = MOVE_TIME
    memory: Whole = MEMORY
    review_games: Whole | None = None
    members: list[Member] = []
    stage: Stage | None = None  # the latest
    earlier_stages: list[Stage] = []
    batches: list[Whole] = []  # the first deal of each that is finished
    skipped: list[SkippedFile] = []  # when a folder of bots was last read


def read_manifest(folder: StrPath | None) -> Manifest | None:
    stored = RunFolder(folder, "ladder").manifest
    return parse(Manifest, stored, str(Path(folder or "", "ladder.json"))) if stored else None


def game_of(manifest: Manifest, house_rules: object = None) -> Game:
    """A house rule is code, so a ladder that has one must be given its file again."""
    refuse_code(manifest.options)
    if isinstance(house_rules, str | os.PathLike | list | tuple) and "house_rules" in manifest.options:
        give_again(manifest.options["house_rules"], house_rules)
    return make_game(manifest.game, manifest.rules, **manifest.options)
