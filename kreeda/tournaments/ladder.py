"""A tournament's lasting state: who has entered, what is to be played, and every game so far.

It lives in `ladder.json` and `batches/` of the output folder, or in memory if there is none.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np

from agents.games import play_games, shared_wins
from agents.names import entrant
from agents.processes.pipes import Limits
from agents.schedule import Schedule
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.files import StrPath, write_json
from gamecore.game import Game, action_number
from gamecore.records import GameRecord, replay_actions
from gamecore.table import Table
from kreeda.jobs.folders import claimed_folder
from kreeda.runner import Arrays, Chunk, load_arrays
from kreeda.tournaments.batches import actions_of, forfeits_of
from kreeda.tournaments.entrants import Admitted, Entry
from kreeda.tournaments.manifest import FORMAT, Manifest, Member, Stage, read_manifest
from kreeda.tournaments.pairings import deals_played, plan_tables


@dataclass(frozen=True)
class Games:
    """Games in the order of their numbers. The tables are [game, seat]."""

    numbers: Array
    seatings: Array  # of members
    sides: Array
    rewards: Array
    forfeited: Array
    capped: Array
    rounds: Array
    decisions: Array

    @property
    def deals(self) -> Array:
        return self.numbers // self.seatings.shape[1]

    @cached_property
    def scores(self) -> Array:
        return np.where(self.forfeited, -np.inf, self.rewards)

    @cached_property
    def wins(self) -> Array:
        return shared_wins(self.rewards, self.capped, self.forfeited)


class Ladder:
    def __init__(self, folder: StrPath | None, manifest: Manifest, game: Game) -> None:
        self.folder = None if folder is None else Path(folder).expanduser().absolute()
        self.manifest, self.game, self.seed = manifest, game, manifest.seed
        self.members = list(manifest.members)
        self._batches: dict[str, Arrays] = {}

    @property
    def batch_folder(self) -> Path | None:
        return self.folder / "batches" if self.folder else None

    def load(self) -> "Ladder":
        for path in self.batch_folder.glob("deal-*.npz") if self.batch_folder else ():
            if batch := load_arrays(path):
                if batch["seatings"].max() >= len(self.members):
                    raise InputError(f"{path}: holds an entrant that ladder.json does not list")
                self.add(path.stem, batch)
        return self

    @contextlib.contextmanager
    def claimed(self) -> Iterator[None]:
        """Make the folder this ladder's, and keep other runs out of it."""
        identity = self.manifest.model_dump(include={"game", "rules", "options", "seed"})
        with claimed_folder(self.folder, "ladder", identity, FORMAT):
            self.manifest = read_manifest(self.folder) or self.manifest
            self.members = list(self.manifest.members)
            self.load()
            yield

    @property
    def has_games(self) -> bool:
        return bool(self._batches)

    def standing_entries(self) -> list[Entry]:
        """Give the entrants of earlier runs that are still ranked. A Python object's name is empty."""
        home = self.folder or "."
        return [
            Entry(one.label, one.name, os.path.normpath(os.path.join(home, one.folder)))
            for one in self.members
            if not one.retired
        ]

    def enrol(self, admitted: Admitted) -> tuple[int, bool]:
        """Give an entrant's number, and whether it takes the place of another version of itself."""
        entry = admitted.entry
        member = Member(
            label=entry.label,
            name=entry.given if isinstance(entry.given, str) else "",
            folder=os.path.relpath(entry.folder, self.folder),
            fingerprint=admitted.fingerprint,
        )
        versions = {one.fingerprint: number for number, one in enumerate(self.members) if one.label == member.label}
        replaced = any(not self.members[versions[key]].retired for key in versions if key != member.fingerprint)
        self.retire(member.label)
        number = versions.get(member.fingerprint, len(self.members))
        self.members[number : number + 1] = [member]
        return number, replaced

    def retire(self, label: str) -> None:
        self.members = [one.model_copy(update={"retired": one.retired or one.label == label}) for one in self.members]

    def plan(self, field: Sequence[int], games: int, limits: Limits) -> Array:
        """Give the tables that bring the members in `field` to `games`, from `first_deal` on; note the request."""
        players, field = self.game.players, sorted(field)
        deals, stage = -(-games // players), self.manifest.stage
        tables, numbers = np.empty((0, players), np.int64), np.empty(0, np.int64)
        if self.has_games:
            so_far = self.games()
            tables, numbers = so_far.seatings[::players], so_far.deals[::players]
        if stage is None or (stage.field, stage.deals) != (field, deals):
            stage = Stage(field=field, deals=deals, first_deal=int(numbers.max(initial=-1)) + 1)
        request = {"games": games, "move_time": limits.move_time, "memory": limits.memory}
        self.manifest = self.manifest.model_copy(update={"members": self.members, "stage": stage, **request})
        if self.folder:
            write_json(self.folder / "ladder.json", self.manifest.model_dump(mode="json"))
        earlier = tables[numbers < stage.first_deal]
        played = deals_played(earlier, len(self.members))[field]
        return np.array(field)[plan_tables(played, len(earlier), deals, players, self.seed, stage.first_deal)]

    def unplayed(self, tables: Array, size: int) -> list[Chunk]:
        """Cut the planned tables into batches, and leave out those that are done."""
        assert self.manifest.stage
        first = self.manifest.stage.first_deal
        chunks = (
            Chunk(f"deal-{first + start:09d}", (first + start, tables[start : start + size]))
            for start in range(0, len(tables), size)
        )
        return [chunk for chunk in chunks if chunk.name not in self._batches]

    def add(self, name: str, batch: Arrays) -> None:
        bulky = ("actions", "forfeits") if self.folder else ()  # these are read again when wanted
        self._batches[name] = {key: array for key, array in batch.items() if key not in bulky}

    def games(self) -> Games:
        batches = [self._batches[name] for name in sorted(self._batches)]
        return Games(*(np.concatenate([batch[field.name] for batch in batches]) for field in fields(Games)))

    def batches_with_forfeits(self) -> Iterator[Arrays]:
        return (self._whole(name) for name in sorted(self._batches) if self._batches[name]["forfeited"].any())

    def record(self, number: int) -> GameRecord:
        """Give a game to its end, the moves that `random` made for a seat that had forfeited included."""
        for name, batch in self._batches.items():
            if action_number(number) in range(batch["numbers"][0], batch["numbers"][-1] + 1):
                return self.record_in(self._whole(name), number)
        last = max((int(batch["numbers"][-1]) for batch in self._batches.values()), default=None)
        held = "it has no games yet" if last is None else f"its numbers go from 0 to {last}"
        raise InputError(f"this tournament has no game {shorten(number)}: {held}")

    def record_in(self, batch: Arrays, number: int) -> GameRecord:
        index = number - batch["numbers"][0]
        names = [self.members[member].label for member in batch["seatings"][index]]
        forfeits = [forfeit.noted() for forfeit in forfeits_of(batch) if forfeit.game == number]
        return GameRecord.from_table(self._replay(batch, index), names, forfeits)

    def _replay(self, batch: Arrays, index: int) -> Table:
        number = batch["numbers"][index : index + 1]
        deal = number // self.game.players
        if batch["recorded"][index]:
            actions = actions_of(batch, index)
        else:
            seated = [entrant(f"_={self.members[member].name}", self.game) for member in batch["seatings"][index]]
            schedule = Schedule(deal, number, np.arange(len(seated))[None])
            actions = play_games(self.game, seated, schedule, self.seed, keep_actions=True).actions[0]
        table = replay_actions(self.game, self.seed, deal[0], actions, number[0])
        if len(actions) != batch["decisions"][index] or any(self.game.rewards(table.state) != batch["rewards"][index]):
            raise InputError(f"game {number[0]} plays out differently in this version of Kreeda")
        return table

    def _whole(self, name: str) -> Arrays:
        batch = load_arrays(self.batch_folder / f"{name}.npz") if self.batch_folder else self._batches[name]
        if batch is None:
            raise InputError(f"{self.batch_folder}: {name}.npz is missing or damaged")
        return batch
