"""A ladder's finished batches, each known by its first deal: in `batches/` of its folder, or in memory."""

import re
from collections.abc import Iterator
from pathlib import Path

from gamecore.storage.checksums import Arrays, DamagedFile
from gamecore.storage.chunks import ChunkFolder
from kreeda.tournaments.ladder.manifest import Manifest, Stage

NAME = re.compile(r"deal-([0-9]{9})\.npz")
BULKY = ("actions", "forfeits")  # these are read again when wanted


def batch_name(first_deal: int) -> str:
    return f"deal-{first_deal:09d}"


class BatchFiles:
    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.sound: dict[int, Arrays] = {}
        self.lost: dict[int, str] = {}  # with what is wrong with each one's file

    def load(self, manifest: Manifest, players: int) -> None:
        """Read those that the manifest lists, and any more that its latest stage finished before it was killed."""
        if self.folder is None:
            return
        stage = manifest.stage
        planned = range(stage.first_deal, stage.first_deal + stage.tables, stage.batch_size or 1) if stage else ()
        for first in sorted({*manifest.batches, *(first for first in planned if self.path(first).exists())}):
            try:
                batch = ChunkFolder(self.folder, (stage_of(manifest, first) or NO_STAGE).owner).read(batch_name(first))
                if not _fits(batch, first * players, len(manifest.members)):
                    raise DamagedFile(f"{self.path(first)}: holds other games than ladder.json says")
                self.add(first, batch)
            except DamagedFile as error:
                self.lost[first] = str(error)

    def path(self, first_deal: int) -> Path:
        return Path(self.folder or "", f"{batch_name(first_deal)}.npz")

    def of_stage(self, stage: Stage) -> ChunkFolder | None:
        return ChunkFolder(self.folder, stage.owner) if self.folder else None

    def add(self, first_deal: int, batch: Arrays) -> None:
        self.sound[first_deal] = {key: array for key, array in batch.items() if not (self.folder and key in BULKY)}
        self.lost.pop(first_deal, None)

    def in_order(self) -> Iterator[tuple[int, Arrays]]:
        return ((first, self.sound[first]) for first in sorted(self.sound))

    def whole(self, first_deal: int) -> Arrays:
        return ChunkFolder(self.folder).read(batch_name(first_deal)) if self.folder else self.sound[first_deal]


NO_STAGE = Stage(field=[], deals=0, first_deal=0)


def stage_of(manifest: Manifest, deal: int) -> Stage | None:
    stages = [*manifest.earlier_stages, *filter(None, [manifest.stage])]
    return next((stage for stage in reversed(stages) if stage.first_deal <= deal), None)


def _fits(batch: Arrays, first_number: int, members: int) -> bool:
    if not {"numbers", "seatings", *BULKY} <= batch.keys() or not len(batch["numbers"]):
        return False
    return bool(batch["numbers"][0] == first_number and batch["seatings"].max() < members)
