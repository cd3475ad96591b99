"""The report's page for each entrant: what its author needs in order to improve it."""

import re
from collections.abc import Sequence
from pathlib import Path

from agents.wording import capped_games, percent_range
from gamecore.errors import InputError
from gamecore.records import GameRecord
from kreeda.reports import Cell, Page
from kreeda.tournaments.entrant_results import Appearance, EntrantResults, Rate
from kreeda.tournaments.forfeit_log import ForfeitTally, keep_record, record_path
from kreeda.tournaments.ladder import Ladder
from kreeda.tournaments.mistakes import MistakeSummary, summarise_mistakes
from kreeda.tournaments.standings import Standing, TournamentResult

FOLDER = "entrants"
PAGE_NAME = re.compile(r"[0-9]+(-[a-z0-9-]+)?\.html")
REVIEWS_IN_ALL, FEWEST_REVIEWS, MOST_REVIEWS = 120, 2, 12  # games, shared among the entrants
MOST_KINDS = 8
MOST_CAUSES = 10
ABOUT_COSTS = (
    "A cost is the chance to win that was given away, in percentage points. So few games show the kinds of mistake,"
    " and only roughly what each costs."
)


def write_entrant_pages(
    ladder: Ladder, result: TournamentResult, forfeits: Sequence[ForfeitTally], folder: Path, review_games: int | None
) -> dict[str, str]:
    """Give each entrant's page, as a path from `folder`."""
    if review_games is None:
        review_games = min(MOST_REVIEWS, max(FEWEST_REVIEWS, REVIEWS_IN_ALL // len(result.ranking)))
    games, paths = ladder.games(), {}
    numbers = {member.label: number for number, member in enumerate(ladder.members) if not member.retired}
    for place, standing in enumerate(result.ranking, 1):
        member = numbers[standing.name]
        page = _EntrantPage(ladder, result, folder, standing, place, EntrantResults(games, member))
        page.add_forfeits([one for one in forfeits if one.member == member])
        page.add_mistakes(review_games)
        page.add_results()
        page.add_games()
        words = re.findall(r"[a-z0-9]+", standing.name.lower()[:40])
        paths[standing.name] = f"{FOLDER}/{'-'.join([str(member), *words])}.html"
        page.save(folder / paths[standing.name])
    for file in (folder / FOLDER).iterdir():
        if PAGE_NAME.fullmatch(file.name) and f"{FOLDER}/{file.name}" not in paths.values():
            file.unlink()  # a retired entrant's
    return paths


class _EntrantPage(Page):
    def __init__(
        self,
        ladder: Ladder,
        result: TournamentResult,
        folder: Path,
        standing: Standing,
        place: int,
        results: EntrantResults,
    ) -> None:
        self._ladder, self._folder, self._results = ladder, folder, results
        self._ranks = {one.name: rank for rank, one in enumerate(result.ranking)}
        self._worth_a_look = dict.fromkeys(results.examples(), "its quickest")
        super().__init__(
            standing.name, f"Place {place} of {len(result.ranking)} in a tournament of {result.game.capitalize()}"
        )
        self.link("Back to the ranking", "../report.html")
        if results.capped:
            self.note(capped_games(results.capped, standing.games))
        self.paragraph(
            f"In {standing.games:,} games it won {standing.win_rate:.1%}"
            f" ({percent_range(standing.win_low, standing.win_high)}) and forfeited {standing.forfeits:,}."
            f" Its rating is {standing.rating:.0f} ({standing.low:.0f} to {standing.high:.0f})."
            " Ranges on this page are 95% intervals."
        )

    def add_forfeits(self, tallies: Sequence[ForfeitTally]) -> None:
        if tallies:
            self.section("Forfeits")
        for tally in sorted(tallies, key=lambda one: -one.count)[:MOST_CAUSES]:
            first = tally.first
            self.heading(f"{first.kind.capitalize()}, {tally.count:,} {'time' if tally.count == 1 else 'times'}")
            self.paragraph(f"First in game {first.game}, in seat {first.seat}: {first.message}")
            if first.traceback:
                self.code(first.traceback)
            if first.output.strip():
                self.paragraph("The last that it printed:")
                self.code(first.output.rstrip())
            self._worth_a_look[self._results.appearance(first.game, first.seat)] = first.kind
        if len(tallies) > MOST_CAUSES:
            self.paragraph(f"These are the commonest of {len(tallies)} causes; forfeits.jsonl has every forfeit.")

    def add_mistakes(self, count: int) -> None:
        if not count:
            return
        self.section("Costliest mistakes")
        try:
            summary = summarise_mistakes((one, self._ladder.record(one.number)) for one in self._results.sample(count))
        except InputError as error:
            self.paragraph(f"Its games could not be reviewed: {error}")
            return
        self._tell_of(summary)

    def _tell_of(self, summary: MistakeSummary) -> None:
        judged = f"{summary.decisions:,} decisions in {summary.games} of its games"
        self.paragraph(
            f"The agent planner judged {judged}, from what its seat could see."
            f" {ABOUT_COSTS if summary.kinds else 'It found no clear mistake.'}"
        )
        rows = []
        for kind in summary.kinds[:MOST_KINDS]:
            worst, where = kind.worst, kind.worst_in
            example = Cell(
                f"{worst.played.label}. Better: {worst.better.label}.",
                f"game {where.number}, round {worst.round}, {100 * worst.cost:.1f} points",
            )
            rows.append((Cell(kind.name, strong=True), example, kind.times, f"{100 * kind.cost / summary.games:.1f}"))
            self._worth_a_look.setdefault(where, "a costly mistake")
        if rows:
            self.table(("Kind", "The worst case", "Times", "Cost a game"), rows, text_columns=2)

    def add_results(self) -> None:
        self.section("By opponent")
        titles = [member.title for member in self._ladder.members]
        meetings = sorted(
            self._results.by_opponent(), key=lambda one: self._ranks.get(titles[one.opponent], len(titles))
        )
        rows = [(titles[one.opponent], f"{one.games:,}", _cell(one.wins), _cell(one.above)) for one in meetings]
        self.table(("Opponent", "Games together", "Its win rate in those", "Finished above them"), rows)
        self.paragraph('"Finished above them" counts only the games in which the two finished apart.')
        self.section("By seat")
        for heading, seatings in (("Seat", self._results.by_seat()), ("Side", self._results.by_side())):
            if by_place := [(one.name, f"{one.games:,}", _cell(one.wins)) for one in seatings]:
                self.table((heading, "Games", "Win rate"), by_place)

    def add_games(self) -> None:
        games = self._worth_a_look or dict.fromkeys(self._results.sample(1), "")
        kept = {one: record for one in games if (record := self._record_of(one))}
        if not kept:
            return
        self.section("Games to replay")
        rows = [
            (
                Cell(record_path(one.number), link=f"../{record_path(one.number)}"),
                Cell(one.outcome, games[one]),
                ", ".join(name for seat, name in enumerate(record.agents) if seat != one.seat),
                one.seat,
                one.rounds,
            )
            for one, record in kept.items()
        ]
        self.table(("Record", "Result", "Against", "Seat", "Rounds"), rows, text_columns=3)
        first = next(iter(kept))
        self.paragraph("In the tournament's folder, these commands tell a game and give the coach's review of it:")
        self.code(
            f"kreeda replay {record_path(first.number)}\nkreeda review {record_path(first.number)} --seat {first.seat}"
        )

    def _record_of(self, game: Appearance) -> GameRecord | None:
        try:
            return keep_record(self._ladder, game.number, self._folder)
        except InputError:  # an earlier release's game that this one would play differently
            return None


def _cell(rate: Rate | None) -> Cell:
    return Cell("") if rate is None else Cell(f"{rate[0]:.1%}", percent_range(*rate[1:]))
