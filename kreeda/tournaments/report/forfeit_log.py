"""`forfeits.jsonl`, and the records of forfeited games."""

import json
import re
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from agents.processes.referee import ForfeitReport
from gamecore.records import GameRecord
from gamecore.storage.files import write_atomically
from kreeda.tournaments.ladder.batches import forfeits_of
from kreeda.tournaments.ladder.state import Ladder

RECORDS_PER_ENTRANT = 25  # of forfeited games; any other game's is there on demand


@dataclass
class ForfeitTally:
    """One entrant's forfeits that have one cause."""

    member: int
    name: str
    first: ForfeitReport
    count: int = 0


def log_forfeits(ladder: Ladder, folder: Path) -> list[ForfeitTally]:
    lines: list[str] = []
    tallies: dict[tuple[int, str, str], ForfeitTally] = {}
    recorded: Counter[int] = Counter()
    for batch in ladder.batches_with_forfeits():
        for forfeit in forfeits_of(batch):
            member = int(batch["seatings"][forfeit.game - batch["numbers"][0], forfeit.seat])
            name = ladder.members[member].title
            cause = member, forfeit.kind, _place_of(forfeit)
            tally = tallies.setdefault(cause, ForfeitTally(member, name, forfeit))
            tally.count += 1
            record = None
            if recorded[member] < RECORDS_PER_ENTRANT or tally.count == 1:
                recorded[member] += 1
                record = record_path(forfeit.game)
                keep_record(ladder, forfeit.game, folder)
            lines.append(json.dumps(asdict(forfeit) | {"name": name, "record": record}) + "\n")
    if lines:
        write_atomically(folder / "forfeits.jsonl", "".join(lines))
    return [tallies[key] for key in sorted(tallies)]


def _place_of(forfeit: ForfeitReport) -> str:
    """Errors have one cause if they were raised at one line, whatever their messages."""
    return "".join(re.findall(r'File "[^"]*", line \d+', forfeit.traceback)[-1:]) if forfeit.kind == "error" else ""


def record_path(number: int) -> str:
    return f"records/game-{number}.json"


def keep_record(ladder: Ladder, number: int, folder: Path) -> GameRecord:
    """Write a game's record, anew if it is there: it may be damaged, or of a batch that was played again."""
    record = ladder.record(number)
    record.save(folder / record_path(number))
    return record
