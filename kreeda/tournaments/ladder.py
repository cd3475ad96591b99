"""A tournament's lasting state: who has entered, what is to be played, and every game so far.

It lives in `ladder.json` and `batches/` of the output folder, or in memory if there is none.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from agents.games import play_games, shared_wins
from agents.names import entrant
from agents.schedule import Schedule
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.files import StrPath
from gamecore.game import Game, action_number
from gamecore.records import GameRecord, replay_actions
from gamecore.table import Table
from kreeda.jobs.fingerprints import fingerprint
from kreeda.jobs.folders import claimed_folder, write_manifest
from kreeda.runner import Arrays, Chunk
from kreeda.tournaments.batch_files import BatchFiles, batch_name
from kreeda.tournaments.batches import actions_of, forfeits_of
from kreeda.tournaments.entrants import Admitted, Candidate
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
        self.batches = BatchFiles(self.folder / "batches" if self.folder else None)

    def load(self) -> "Ladder":
        self.batches.load(self.manifest, self.game.players)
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

    def save(self, **changes: Any) -> None:
        """Write the manifest, with the members and the batches as they are now."""
        now = {"members": self.members, "batches": sorted({*self.batches.sound, *self.batches.lost})}
        self.manifest = self.manifest.model_copy(update=now | changes)
        if self.folder:
            write_manifest(self.folder, "ladder", self.manifest.model_dump(mode="json"))

    @property
    def has_games(self) -> bool:
        return bool(self.batches.sound)

    def candidate(self, member: Member) -> Candidate:
        """Give an entrant of an earlier run. A Python object's name is empty."""
        return Candidate(member.label, member.name, os.path.normpath(os.path.join(self.folder or ".", member.folder)))

    def enrol(self, admitted: Admitted) -> tuple[int, bool]:
        """Give an entrant's number, and whether it takes the place of another version of itself."""
        candidate = admitted.candidate
        member = Member(
            label=candidate.label,
            name=candidate.given if isinstance(candidate.given, str) else "",
            folder=os.path.relpath(candidate.folder, self.folder),
            fingerprint=admitted.fingerprint,
            data=admitted.data,
        )
        versions = {number: one for number, one in enumerate(self.members) if one.label == member.label}
        same = (number for number, one in versions.items() if one.is_version(member.fingerprint, member.data))
        number = next(same, len(self.members))
        replaced = any(not one.retired for other, one in versions.items() if other != number)
        self.retire(member.label)
        self.members[number : number + 1] = [member]
        return number, replaced

    def retire(self, label: str) -> None:
        self.members = [one.model_copy(update={"retired": one.retired or one.label == label}) for one in self.members]

    def plan(self, field: Sequence[int], games: int, batch_size: Callable[[int], int]) -> tuple[Stage, list[Chunk]]:
        """Give the stage that brings the members in `field` to `games`, and those of its batches that are not done."""
        field, deals = sorted(field), -(-games // self.game.players)
        stage, earlier = self.manifest.stage, self.manifest.earlier_stages
        if stage is None or (stage.field, stage.deals) != (field, deals):
            first_deal = int(self.games().deals.max()) + 1 if self.has_games else 0
            earlier = [one for one in (*earlier, stage) if one and one.first_deal < first_deal]
            who = [(self.members[number].fingerprint, self.members[number].data) for number in field]
            owner = fingerprint([self.seed, self.manifest.options, field, who, deals, first_deal])[:16]
            stage = Stage(field=field, deals=deals, first_deal=first_deal, owner=owner)
        tables = self.tables_of(stage)
        size = stage.batch_size or batch_size(len(tables))
        stage = stage.model_copy(update={"tables": len(tables), "batch_size": size})
        self.save(stage=stage, earlier_stages=earlier)
        firsts = range(stage.first_deal, stage.first_deal + len(tables), size)
        return stage, [chunk_of(stage, tables, first, size) for first in firsts if first not in self.batches.sound]

    def tables_of(self, stage: Stage) -> Array:
        """Work out who meets whom in a stage, which follows from the games before it."""
        players = self.game.players
        earlier = [batch["seatings"][::players] for first, batch in self.batches.in_order() if first < stage.first_deal]
        tables = np.concatenate([np.empty((0, players), np.int64), *earlier])
        played = deals_played(tables, len(self.members))[stage.field]
        return np.array(stage.field)[
            plan_tables(played, len(tables), stage.deals, players, self.seed, stage.first_deal)
        ]

    def games(self) -> Games:
        batches = [batch for _, batch in self.batches.in_order()]
        return Games(*(np.concatenate([batch[field.name] for batch in batches]) for field in fields(Games)))

    def batches_with_forfeits(self) -> Iterator[Arrays]:
        return (self.batches.whole(first) for first, batch in self.batches.in_order() if batch["forfeited"].any())

    def record(self, number: int) -> GameRecord:
        """Give a game to its end, the moves that `random` made for a seat that had forfeited included."""
        wanted = action_number(number)
        for first, batch in self.batches.in_order():
            if wanted is not None and batch["numbers"][0] <= wanted <= batch["numbers"][-1]:
                return self._record_in(self.batches.whole(first), wanted)
        lost = [first for first in self.batches.lost if wanted is not None and first * self.game.players <= wanted]
        if lost:
            raise InputError(f"{self.batches.lost[max(lost)]}; run the tournament again, which may replay its games")
        last = max((int(batch["numbers"][-1]) for batch in self.batches.sound.values()), default=None)
        held = "it has no games yet" if last is None else f"its numbers go from 0 to {last}"
        raise InputError(f"this tournament has no game {shorten(number)}: {held}")

    def _record_in(self, batch: Arrays, number: int) -> GameRecord:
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


def chunk_of(stage: Stage, tables: Array, first_deal: int, size: int) -> Chunk:
    """Cut one batch out of a stage's tables."""
    start = first_deal - stage.first_deal
    return Chunk(batch_name(first_deal), (first_deal, tables[start : start + size]))
