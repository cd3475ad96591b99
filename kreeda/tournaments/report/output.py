"""The files that a tournament leaves: every game as a row, the forfeits, and the results as JSON and HTML."""

import json
from pathlib import Path

from gamecore.storage.checksums import list_checksums
from gamecore.storage.files import write_atomically
from kreeda.reports import TableWriter
from kreeda.tournaments.ladder.rows import games_table
from kreeda.tournaments.ladder.state import Ladder
from kreeda.tournaments.ratings.standings import TournamentResult
from kreeda.tournaments.report.entrant_pages import write_entrant_pages
from kreeda.tournaments.report.forfeit_log import log_forfeits
from kreeda.tournaments.report.leaderboard import leaderboard
from kreeda.tournaments.report.training_plot import runs_among

FILES = ("games.csv", "games.parquet", "results.json", "report.html", "forfeits.jsonl")


def write_output(
    ladder: Ladder, result: TournamentResult, folder: Path, review_games: int | None, workers: int | None
) -> None:
    with TableWriter(folder / "games") as writer:
        writer.write(games_table(ladder))
    write_atomically(folder / "results.json", json.dumps(result.to_json(), indent=1, ensure_ascii=False) + "\n")
    forfeits = log_forfeits(ladder, folder)
    pages = write_entrant_pages(ladder, result, forfeits, folder, review_games, workers)
    runs = runs_among(ladder.candidate(member) for member in ladder.members if not member.retired)
    leaderboard(result, forfeits, pages, runs).save(folder / "report.html")
    list_checksums(folder, [name for name in (*FILES, *pages.values()) if (folder / name).exists()])
