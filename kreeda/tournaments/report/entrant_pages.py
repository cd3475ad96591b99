"""The report's page for each entrant: what its author needs in order to improve it."""

import math
import re
import shlex
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from agents.play.workers import worker_count
from agents.stats.wording import capped_games, not_trained, percent_range
from gamecore.errors import InputError
from gamecore.records import GameRecord
from gamecore.showing.plain import counted
from kreeda.reports import Cell, Item, Page
from kreeda.tournaments.ladder.state import Ladder
from kreeda.tournaments.ratings.entrant_results import Appearance, EntrantResults, Rate
from kreeda.tournaments.ratings.standings import Standing, TournamentResult
from kreeda.tournaments.report.forfeit_log import ForfeitTally, keep_record, record_path
from kreeda.tournaments.report.leaderboard import measure_cell
from kreeda.tournaments.report.mistakes import MistakeSummary, ReviewCache, summarise_mistakes

FOLDER = "entrants"
REVIEWS_FILE = "reviews.json"
PAGE_NAME = re.compile(r"[0-9]+(-[a-z0-9-]+)?\.html")
MOST_REVIEWS = 12  # games of each entrant, by default; fewer if it has had its share of the decisions
DECISIONS_REVIEWED = 500
MOST_KINDS = 8
MOST_CAUSES = 10
ABOUT_COSTS = (
    "A cost is the chance to win that was given away, in percentage points. So few games show the kinds of mistake,"
    " and only roughly what each costs."
)


def write_entrant_pages(
    ladder: Ladder,
    result: TournamentResult,
    forfeits: Sequence[ForfeitTally],
    folder: Path,
    review_games: int | None,
    workers: int | None,
) -> dict[str, str]:
    """Give each entrant's page, as a path from `folder`."""
    enough = DECISIONS_REVIEWED / len(result.ranking) if review_games is None else math.inf
    games, reviews = ladder.games(), ReviewCache(folder / FOLDER / REVIEWS_FILE)
    numbers = {member.label: number for number, member in enumerate(ladder.members) if not member.retired}

    def write(place: int, standing: Standing) -> tuple[str, str]:
        member = numbers[standing.name]
        page = _EntrantPage(ladder, result, folder, standing, place, EntrantResults(games, member))
        page.add_forfeits([one for one in forfeits if one.member == member])
        page.add_mistakes(reviews, MOST_REVIEWS if review_games is None else review_games, enough)
        page.add_results()
        page.add_games()
        words = re.findall(r"[a-z0-9]+", standing.name.lower()[:40])
        page.save(folder / (path := f"{FOLDER}/{'-'.join([str(member), *words])}.html"))
        return standing.name, path

    pool = ThreadPoolExecutor(worker_count(workers))  # the reviews are most of the work, and are compiled
    try:
        paths = dict(pool.map(write, range(1, len(result.ranking) + 1), result.ranking))
    finally:
        pool.shutdown(cancel_futures=True)
    reviews.save()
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
        if standing.untrained_for:
            self.note(not_trained(standing.name, standing.untrained_for))
        if results.capped:
            self.note(capped_games(results.capped, standing.games))
        self.paragraph(
            f"In {standing.games:,} games it won {standing.win_rate:.1%}"
            f" ({percent_range(standing.win_low, standing.win_high)}) and forfeited {standing.forfeits:,}."
            f" Its rating is {standing.rating:.0f} ({standing.low:.0f} to {standing.high:.0f})."
            " Ranges on this page are 95% intervals."
        )
        for key, about in result.measures.items():
            if (cell := measure_cell(standing, key)).text:
                self.paragraph(f"Its {key}: {cell.text} ({cell.detail}). {about}")

    def add_forfeits(self, tallies: Sequence[ForfeitTally]) -> None:
        if tallies:
            self.section("Forfeits")
        for tally in sorted(tallies, key=lambda one: -one.count)[:MOST_CAUSES]:
            first = tally.first
            self.heading(f"{first.kind.capitalize()}, {counted(tally.count, 'time')}")
            self.paragraph(f"First in game {first.game}, in seat {first.seat}: {first.message}")
            if first.traceback:
                self.code(first.traceback)
            if first.output.strip():
                self.paragraph("The last that it printed:")
                self.code(first.output.rstrip())
            self._worth_a_look[self._results.appearance(first.game, first.seat)] = first.kind
        if len(tallies) > MOST_CAUSES:
            self.paragraph(f"These are the commonest of {len(tallies)} causes; forfeits.jsonl has every forfeit.")

    def add_mistakes(self, reviews: ReviewCache, count: int, enough: float) -> None:
        if not count:
            return
        self.section("Costliest mistakes")
        try:
            games = self._results.sample(count)
            judged = ((one, reviews.review(self._ladder.record(one.number), one.seat)) for one in games)
            summary = summarise_mistakes(judged, enough)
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
        items = []
        for kind in summary.kinds[:MOST_KINDS]:
            worst, where = kind.worst, kind.worst_in
            when = f"round {worst.round}" if worst.round else "the setup"
            example = (
                f"The worst cost {100 * worst.cost:.1f} points, in {when} of game {where.number}."
                f" Played: {worst.played}. Better: {worst.better}."
            )
            cost = f"{100 * kind.cost / summary.games:.1f} a game"
            items.append(Item(f"{kind.name} ({counted(kind.times, 'time')})", example, cost, "warn"))
            self._worth_a_look.setdefault(where, "a costly mistake")
        self.items(items)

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
                one.seat,
                one.rounds,
                ", ".join(name for seat, name in enumerate(record.agents) if seat != one.seat),
            )
            for one, record in kept.items()
        ]
        self.table(("Record", "Result", "Seat", "Rounds", "Against"), rows, text_columns=5)
        first = next(iter(kept))
        self.paragraph("In the tournament's folder, these commands tell a game and give the coach's review of it:")
        rule = self._ladder.game.house_rules
        arguments = shlex.join([record_path(first.number), *(["--house-rules", rule.name] if rule else [])])
        self.code(f"kreeda replay {arguments}\nkreeda review {arguments} --seat {first.seat}")
        if rule:
            self.paragraph(f"They need the house rule's file, {rule.name}, there too.")

    def _record_of(self, game: Appearance) -> GameRecord | None:
        try:
            return keep_record(self._ladder, game.number, self._folder)
        except InputError:  # an earlier release's game that this one would play differently
            return None


def _cell(rate: Rate | None) -> Cell:
    return Cell("") if rate is None else Cell(f"{rate[0]:.1%}", percent_range(*rate[1:]))
