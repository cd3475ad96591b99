"""A tournament's lasting state: who has entered, what is to be played, and every game so far.

It lives in `ladder.json` and `batches/` of the output folder, or in memory if there is none.
"""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from agents.entrants import entrant
from agents.identity import fingerprint
from agents.play.games import Outcomes, play_games, shared_wins, states_after
from agents.play.runner import Chunk
from agents.play.schedule import Schedule
from agents.spec import AgentSpec
from gamecore.compiler import Array
from gamecore.errors import InputError, shorten
from gamecore.game import Game, action_number
from gamecore.records import GameRecord, replay_actions
from gamecore.schema import parse
from gamecore.storage.checksums import Arrays
from gamecore.storage.files import StrPath
from gamecore.streams import checked_seed
from gamecore.table import Table
from kreeda.store.folders import RunFolder
from kreeda.tournaments.ladder.batch_files import BatchFiles, batch_name
from kreeda.tournaments.ladder.batches import BatchJob, actions_of, files_of, forfeits_of, unjudged
from kreeda.tournaments.ladder.candidates import Admitted, Candidate
from kreeda.tournaments.ladder.dealing import Dealer
from kreeda.tournaments.ladder.manifest import FORMAT, Manifest, Member, Stage
from kreeda.tournaments.ladder.pairings import deals_played, plan_tables
from kreeda.tournaments.ratings.progress import progress_of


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
    progress: Array  # NaN in a game that knows no standings
    luck: Array  # [game, source, seat]; 0 where it was not judged
    chances: Array  # to win, as a mean over the rounds; NaN where it was not judged

    @property
    def deals(self) -> Array:
        """The table of each game. Its games are independent of all others, whether or not they share their luck."""
        return self.numbers // self.seatings.shape[1]

    @cached_property
    def scores(self) -> Array:
        return np.where(self.forfeited, -np.inf, self.rewards)

    @cached_property
    def wins(self) -> Array:
        return shared_wins(self.rewards, self.capped, self.forfeited)


class Ladder:
    def __init__(self, folder: StrPath | None, manifest: Manifest, game: Game) -> None:
        self._kept = RunFolder(folder, "ladder")
        self.folder = self._kept.path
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
        with self._kept.claimed(identity):
            self.manifest = parse(Manifest, self._kept.manifest) if self.folder else self.manifest
            self.members = list(self.manifest.members)
            self.load()
            for first, batch in self.batches.in_order():
                if "progress" not in batch:  # format 1 kept none
                    batch["progress"] = self._progress_in(self.batches.whole(first))
            yield

    def save(self, **changes: Any) -> None:
        """Write the manifest, with the members and the batches as they are now."""
        batches = sorted({*self.batches.sound, *self.batches.lost})
        now = {"format": FORMAT, "members": self.members, "batches": batches}
        self.manifest = self.manifest.model_copy(update=now | changes)
        self._kept.write(self.manifest.model_dump(mode="json"))

    @property
    def has_games(self) -> bool:
        return bool(self.batches.sound)

    @property
    def shown_seed(self) -> int | None:
        """The seed for results to show: none once any games are dealt from a secret."""
        return None if self.manifest.secrets else self.seed

    def dealer(self, first_deal: int) -> Dealer:
        return Dealer(self.seed, self.manifest.secrets.get(batch_name(first_deal)))

    def candidate(self, member: Member) -> Candidate:
        """Give an entrant of an earlier run. A Python object's name is empty."""
        return Candidate(member.label, member.name, os.path.normpath(os.path.join(self.folder or ".", member.folder)))

    def enrol(self, admitted: Admitted) -> tuple[int, Member | None]:
        """Give an entrant's number, and the other version of it whose place it takes."""
        candidate, files = admitted.candidate, admitted.data.digests if admitted.data else None
        versions = {number: one for number, one in enumerate(self.members) if one.label == candidate.label}
        number = next((number for number, one in versions.items() if admitted.is_version(one)), len(self.members))
        known = versions.pop(number, None)
        member = Member(
            label=candidate.label,
            name=candidate.given if isinstance(candidate.given, str) else "",
            folder=os.path.relpath(candidate.folder, self.folder),
            fingerprint=admitted.fingerprint,
            data=known.data if known else fingerprint(files) if files else None,
            files=known.files if known and known.files is not None else files,
            untrained_for=list(admitted.untrained_for),
        )
        self.retire(member.label)
        self.members[number : number + 1] = [member]
        return number, next((one for one in versions.values() if not one.retired), None)

    def set_files(self, number: int, files: dict[str, str]) -> None:
        self.members[number] = self.members[number].model_copy(update={"files": files})

    def add(self, first_deal: int, batch: Arrays) -> None:
        """Take in a finished batch, and any files that its bots were the first to read."""
        self.batches.add(first_deal, batch)
        for number, files in files_of(batch).items():
            if files.keys() - (noted := self.members[number].files or {}).keys():
                self.set_files(number, files | noted)
                self.save()

    def retire(self, label: str) -> None:
        self.members = [one.model_copy(update={"retired": one.retired or one.label == label}) for one in self.members]

    def plan(self, job: BatchJob, games: int) -> tuple[Stage, list[Chunk]]:
        """Give the stage that brings the job's entrants to `games`, and those of its batches that are not done."""
        field, deals = sorted(job.entrants), -(-games // self.game.players)
        stage, earlier = self.manifest.stage, self.manifest.earlier_stages
        if stage and len(field) < 2:  # the others sit out
            return stage, []
        if stage is None or (stage.field, stage.deals) != (field, deals):
            first_deal = int(self.games().deals.max()) + 1 if self.has_games else 0
            if stage and self.manifest.seed_is_secret:  # bots may have met deals whose games were lost
                first_deal = max(first_deal, stage.first_deal + stage.tables)
            earlier = [one for one in (*earlier, stage) if one and one.first_deal < first_deal]
            who = [(self.members[number].fingerprint, self.members[number].data) for number in field]
            owner = fingerprint([self.seed, self.manifest.options, field, who, deals, first_deal])[:16]
            stage = Stage(field=field, deals=deals, first_deal=first_deal, owner=owner)
        tables = self.tables_of(stage)
        size = stage.batch_size or job.batch_size(len(tables))
        stage = stage.model_copy(update={"tables": len(tables), "batch_size": size})
        firsts = range(stage.first_deal, stage.first_deal + len(tables), size)
        missing = [first for first in firsts if first not in self.batches.sound]
        self.save(stage=stage, earlier_stages=earlier, secrets=self._secrets_with(missing, job.has_bots))
        return stage, [self.chunk(stage, tables, first, size) for first in missing]

    def _secrets_with(self, missing: list[int], has_bots: bool) -> dict[str, int]:
        """Each run draws anew for what it will play, so no file or broken run of the past tells of a coming deal."""
        given = self.seed if self.manifest.seed_is_secret else None
        secrets = {name: self.manifest.secrets.get(name) for name in map(batch_name, sorted(self.batches.sound))}
        if has_bots or given is not None:
            secrets |= {batch_name(first): checked_seed(given) for first in missing}
        return {name: secret for name, secret in secrets.items() if secret is not None}

    def chunk(self, stage: Stage, tables: Array, first_deal: int, size: int) -> Chunk:
        """Cut one batch out of a stage's tables."""
        start = first_deal - stage.first_deal
        return Chunk(batch_name(first_deal), (first_deal, tables[start : start + size], self.dealer(first_deal)))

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
        batches = [unjudged(*batch["seatings"].shape) | batch for _, batch in self.batches.in_order()]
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
        dealer = self.dealer(batch["numbers"][0] // self.game.players)
        record = GameRecord.from_table(self._replay(batch, index, dealer), names, forfeits)
        return record if dealer.secret is None else replace(record, seed=None)

    def _replay(self, batch: Arrays, index: int, dealer: Dealer) -> Table:
        number = batch["numbers"][index : index + 1]
        deal = dealer.deals(number, self.game.players, batch.get("has_bot", batch["recorded"])[index : index + 1])
        if batch["recorded"][index]:
            actions = actions_of(batch, index)
        else:
            actions = self._scripted(Schedule(deal, number, batch["seatings"][[index]]), dealer.seed).actions[0]
        table = replay_actions(self.game, dealer.seed, deal[0], actions, number[0])
        if len(actions) != batch["decisions"][index] or any(self.game.rewards(table.state) != batch["rewards"][index]):
            raise InputError(f"game {number[0]} plays out differently in this version of Kreeda")
        return table

    def _scripted(self, schedule: Schedule, seed: int) -> Outcomes:
        """Play again games among scripted members, of which a batch keeps no actions."""
        members = np.unique(schedule.seatings)
        seated = [entrant(AgentSpec.parse(self.members[member].name, label=""), self.game) for member in members]
        schedule = replace(schedule, seatings=np.searchsorted(members, schedule.seatings))
        return play_games(self.game, seated, schedule, seed, keep_actions=True)

    def _progress_in(self, batch: Arrays) -> Array:
        schedule = Schedule(batch["numbers"] // self.game.players, batch["numbers"], batch["seatings"])
        states, recorded = np.zeros(len(schedule), self.game.state_dtype), batch["recorded"]
        if recorded.any():
            actions = [actions_of(batch, index) for index in np.flatnonzero(recorded).tolist()]
            states[recorded] = states_after(self.game, self.seed, schedule.deals[recorded], actions)
        if not recorded.all():
            states[~recorded] = self._scripted(schedule[~recorded], self.seed).final_states
        return progress_of(self.game, states)
