"""The HTML leaderboard."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

from agents.stats.wording import capped_games, percent_range, rules_played
from kreeda.reports import Cell, Item, Page, plots
from kreeda.tournaments.ladder.dealing import seed_in_words
from kreeda.tournaments.ratings.fitting import MEAN_RATING
from kreeda.tournaments.ratings.standings import CAPPED_GAMES_COUNT, Advantage, Standing, TournamentResult
from kreeda.tournaments.report.forfeit_log import ForfeitTally
from kreeda.tournaments.report.training_plot import Runs, add_training_section

MOST_IN_TABLE = 60  # entrants, for the head-to-head figures


def leaderboard(
    result: TournamentResult, forfeits: Sequence[ForfeitTally], pages: Mapping[str, str], runs: Runs
) -> Page:
    """`pages` has the path of each entrant's own page."""
    facts = f"{len(result.ranking)} entrants, {result.games:,} games of {result.players} players"
    facts += f", {rules_played(result.game, result.rules, result.options)}"
    page = Page(f"{result.game.capitalize()} tournament", f"{facts}, {seed_in_words(result.seed)}")
    for notice in result.notices:
        page.note(notice)
    if result.truncated:
        page.note(f"{capped_games(result.truncated, result.games)} {CAPPED_GAMES_COUNT}")
    if result.skipped:
        page.note(f'Not everything that was handed in is ranked: see "Left out" for {len(result.skipped)} more.')
    _ranking(page, result, pages)
    if result.skipped:
        page.section("Left out")
        page.items(Item(one.name, one.reason, "left out", "warn") for one in result.skipped)
    add_training_section(page, result.ranking, runs)
    _head_to_head(page, result)
    _effects(page, result)
    if forfeits:
        _forfeits(page, result, forfeits, pages)
    _method(page, result)
    return page


def _ranking(page: Page, result: TournamentResult, pages: Mapping[str, str]) -> None:
    page.section("Ranking")
    page.paragraph("Each name leads to that entrant's own page, with its results, forfeits, mistakes and games.")
    measures = result.measures
    verdicts = {True: "clear", False: "too close to call", None: ""}
    rows = [
        (
            place,
            Cell(
                one.name, "not trained for these rules" if one.untrained_for else "", strong=True, link=pages[one.name]
            ),
            Cell(f"{one.rating:.0f}", f"{one.low:.0f} to {one.high:.0f}", strong=True),
            verdicts[one.above_next],
            f"{one.games:,}",
            Cell(f"{one.win_rate:.1%}", percent_range(one.win_low, one.win_high)),
            *(measure_cell(one, key) for key in measures),
            f"{one.forfeits:,}",
        )
        for place, one in enumerate(result.ranking, 1)
    ]
    headers = "#", "Entrant", "Rating", "Lead over the next", "Games", "Win rate", *map(str.title, measures), "Forfeits"
    page.table(headers, rows, text_columns=2)
    if measures:
        page.paragraph(" ".join(["Entrants that seldom win differ in how far they get.", *measures.values()]))
    ratings = {"rating": [(one.rating, one.low, one.high) for one in result.ranking]}
    figure = plots.intervals([one.name for one in result.ranking], ratings, "rating", guide=MEAN_RATING)
    page.figure(figure, "Ratings with 95% intervals. A lead of 400 points is ten wins for each of the other's.")
    close = [f"{one.name} and {other.name}" for one, other in pairwise(result.ranking) if not one.above_next]
    if close:
        page.items(close, folded_under=f"Neighbours that these games cannot tell apart: {len(close)}")
    if result.retired:
        page.items(result.retired, folded_under="Retired entrants, whose games count only for their opponents")


def measure_cell(one: Standing, key: str) -> Cell:
    share, low, high = (getattr(one, key + end) for end in ("", "_low", "_high"))
    return Cell("") if share is None else Cell(f"{share:.1%}", percent_range(low, high))


def _head_to_head(page: Page, result: TournamentResult) -> None:
    page.section("Head to head")
    names = [one.name for one in result.ranking][:MOST_IN_TABLE]
    shares = 100 * np.array(result.head_to_head, float)[:MOST_IN_TABLE, :MOST_IN_TABLE]
    counts = np.array(result.finished_apart)[:MOST_IN_TABLE, :MOST_IN_TABLE]
    caption = "How often the row's entrant finished above the column's, of the times that the two finished apart."
    if len(result.ranking) > MOST_IN_TABLE:
        caption += f" These are the best {MOST_IN_TABLE}; results.json has all."
    page.figure(plots.heat_table(names, names, shares, "% finished above", centre=50, counts=counts), caption)
    rows = [(name, *map(_meeting, shares[row], counts[row])) for row, name in enumerate(names)]
    page.table(("", *names), rows, folded_under="The same as a table")
    if result.cycles:
        page.paragraph("No one ranking tells the whole story: each of these clearly beats the next.")
        page.items(Item(" beats ".join([*cycle, cycle[0]]), tag="cycle", tone="warn") for cycle in result.cycles)
    else:
        page.paragraph("No cycles: there is no ring of entrants in which each clearly beats the next.")


def _meeting(percent: float, times: int) -> Cell:
    return Cell(f"{percent:.1f}%", f"of {times:,}") if times else Cell("")


def _effects(page: Page, result: TournamentResult) -> None:
    page.section("Seats and sides")
    effects: list[Advantage] = [*result.seats, *result.sides]
    points = {"points": [(one.points, one.low, one.high) for one in effects]}
    page.figure(
        plots.intervals([one.name for one in effects], points, "rating points against the average", guide=0),
        "What a seat or a side is worth, with 95% intervals. The ratings are free of both. Where a seat always"
        " plays the same side, each figure includes the other.",
    )


def _forfeits(page: Page, result: TournamentResult, forfeits: Sequence[ForfeitTally], pages: Mapping[str, str]) -> None:
    page.section("Forfeits")
    page.paragraph(
        f"In the latest run, a bot had {result.move_time:g} s for a decision and {result.memory:,} MB. One that"
        " forfeits is placed last, and a random player finishes its game. Its own page has the tracebacks,"
        " and forfeits.jsonl has every event."
    )
    rows = [
        (
            Cell(one.name, link=pages.get(one.name, "")),
            Cell(one.first.message, f"{one.first.kind}, first in game {one.first.game}"),
            f"{one.count:,}",
        )
        for one in forfeits
    ]
    page.table(("Entrant", "Cause", "Times"), rows, text_columns=2)


def _method(page: Page, result: TournamentResult) -> None:
    page.section("Method")
    page.paragraph(
        "Tables are drawn so that entrants meet, and sit next to, each other equally often, and each table plays"
        " once in every rotation of its seats. Ratings are fitted by a Plackett–Luce model with a term for each"
        " seat and side, and the intervals come from resampling whole tables. A lead is clear if the 95% interval of"
        " the difference leaves out zero. A win rate is the share of its games that an entrant won."
    )
    if result.seed is None:
        page.paragraph("A game with a bot in it has a secret deal. A table of built-in agents shares one deal.")
    else:
        page.paragraph("The games of a table have the same luck.")
    if result.luck_removed:
        page.paragraph(
            "The luck of the bots' games, as the agent planner values it, is taken out of the ratings. So an entrant"
            " can rank above one that won more often with better dice and cards."
        )
    options = [(key, value) for key, value in result.options.items() if not isinstance(value, dict)]
    page.table(("Option", "Value"), options, text_columns=2, folded_under="The game's options")
