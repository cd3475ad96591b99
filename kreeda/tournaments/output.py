"""The files that a tournament leaves: every game as a row, the forfeits, and the results as JSON and HTML."""

from pathlib import Path

from gamecore.files import write_json
from kreeda.reports import TableWriter
from kreeda.tournaments.forfeit_log import log_forfeits
from kreeda.tournaments.ladder import Ladder
from kreeda.tournaments.report import leaderboard
from kreeda.tournaments.rows import games_table
from kreeda.tournaments.standings import TournamentResult


def write_output(ladder: Ladder, result: TournamentResult, folder: Path) -> None:
    with TableWriter(folder / "games") as writer:
        writer.write(games_table(ladder))
    write_json(folder / "results.json", result.to_json())
    leaderboard(result, log_forfeits(ladder, folder)).save(folder / "report.html")
