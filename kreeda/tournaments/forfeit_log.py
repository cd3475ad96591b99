"""`forfeits.jsonl`, and the records of forfeited games."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from agents.processes.referee import ForfeitReport
from gamecore.files import write_atomically
from kreeda.tournaments.batches import forfeits_of
from kreeda.tournaments.ladder import Ladder

RECORDS_PER_ENTRANT = 25  # of forfeited games; any other game's is there on demand


@dataclass
class ForfeitTally:
    """One entrant's forfeits of one kind."""

    name: str
    first: ForfeitReport
    count: int = 0


def log_forfeits(ladder: Ladder, folder: Path) -> list[ForfeitTally]:
    lines: list[str] = []
    tallies: dict[tuple[int, str], ForfeitTally] = {}
    recorded: Counter[int] = Counter()
    for batch in ladder.batches_with_forfeits():
        for forfeit in forfeits_of(batch):
            index = forfeit.game - batch["numbers"][0]
            member = int(batch["seatings"][index, forfeit.seat])
            name = ladder.members[member].title
            tally = tallies.setdefault((member, forfeit.kind), ForfeitTally(name, forfeit))
            tally.count += 1
            record = None
            if recorded[member] < RECORDS_PER_ENTRANT or tally.count == 1:
                recorded[member] += 1
                record = f"records/game-{forfeit.game}.json"
                if not (folder / record).exists():
                    ladder.record_in(batch, forfeit.game).save(folder / record)
            lines.append(json.dumps(asdict(forfeit) | {"name": name, "record": record}) + "\n")
    if lines:
        write_atomically(folder / "forfeits.jsonl", "".join(lines))
    return [tallies[key] for key in sorted(tallies)]
