"""The files that a tournament leaves: every game as a row, the forfeits, and the results as JSON and HTML."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from agents.processes.referee import Forfeit
from gamecore.files import write_atomically, write_json
from kreeda.reports import TableWriter
from kreeda.tournaments.batches import forfeits_of
from kreeda.tournaments.ladder import Ladder
from kreeda.tournaments.standings import TournamentResult

RECORDS_PER_ENTRANT = 25  # of forfeited games; any other game's is there on demand


@dataclass
class ForfeitTally:
    """One entrant's forfeits of one kind."""

    name: str
    first: Forfeit
    count: int = 0


def write_output(ladder: Ladder, result: TournamentResult, folder: Path) -> None:
    from kreeda.tournaments.report import leaderboard  # loads matplotlib

    with TableWriter(folder / "games") as writer:
        writer.write(games_table(ladder))
    write_json(folder / "results.json", result.to_json())
    leaderboard(result, _log_forfeits(ladder, folder)).save(folder / "report.html")


def games_table(ladder: Ladder) -> pa.Table:
    games = ladder.games()
    titles = pa.array([member.title for member in ladder.members])
    sole_winner = games.wins.max(axis=1) == 1
    winners = np.take_along_axis(games.seatings, games.wins.argmax(axis=1)[:, None], axis=1)[:, 0]
    columns = {
        "game": games.numbers,
        "deal": games.deals,
        "winner": titles.take(pa.array(winners, mask=~sole_winner)),
        "capped": games.capped,
        "rounds": games.rounds,
        "decisions": games.decisions,
    }
    by_seat = {"side": games.sides, "reward": games.rewards, "win": games.wins, "forfeit": games.forfeited}
    for seat in range(ladder.game.players):
        columns[f"entrant_{seat}"] = titles.take(games.seatings[:, seat].copy())
        columns |= {f"{key}_{seat}": table[:, seat].copy() for key, table in by_seat.items()}
    return pa.table(columns)


def _log_forfeits(ladder: Ladder, folder: Path) -> list[ForfeitTally]:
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
