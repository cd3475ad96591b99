"""A tournament in the terminal: the table that moves while it runs, and the one at the end."""

import contextlib
from collections.abc import Iterator, Sequence

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from agents.bots.submissions import Skipped
from agents.play.runner import Progress as ProgressFunction
from agents.stats.wording import capped_games, rules_played
from kreeda.cli.terminal import show, text_table
from kreeda.tournaments.ladder.dealing import seed_in_words
from kreeda.tournaments.ratings.standings import CAPPED_GAMES_COUNT, Advantage, TournamentResult
from kreeda.tournaments.running import Watcher

MOST_HEAD_TO_HEAD = 8
LINES_AROUND_TABLE = 5


def ranking_table(result: TournamentResult, most: int | None = None) -> Table:
    """An entrant that cannot be told from the one above it has "=" after its place."""
    measures = result.measures
    marks = ["", *("" if one.above_next else "=" for one in result.ranking[:-1])]
    rows = [
        (
            f"{place}{mark}",
            one.name,
            f"{one.rating:.0f}",
            f"{one.low:.0f} to {one.high:.0f}",
            f"{one.games:,}",
            f"{one.win_rate:.1%}",
            *("" if (share := getattr(one, key)) is None else f"{share:.1%}" for key in measures),
            f"{one.forfeits:,}",
        )
        for place, (one, mark) in enumerate(zip(result.ranking, marks, strict=True), 1)
    ]
    headers = "#", "entrant", "rating", "95% interval", "games", "wins", *measures, "forfeits"
    end = None if any(one.forfeits for one in result.ranking) else -1  # the names need the room more than zeros do
    return _narrow_table(headers[:end], [row[:end] for row in rows[:most]])


@contextlib.contextmanager
def live_table() -> Iterator[tuple[ProgressFunction | None, Watcher | None]]:
    """Give a tournament's `progress` and `watch`, which draw on stderr if that is a terminal."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield None, None
        return
    bar = Progress("Playing", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), console=console)
    task = bar.add_task("", total=None)
    with Live(bar, console=console, transient=True, redirect_stdout=False) as live:
        yield (
            lambda done, total: bar.update(task, completed=done, total=total),
            lambda result: live.update(Group(ranking_table(result, console.height - LINES_AROUND_TABLE), bar)),
        )


def show_tournament(result: TournamentResult) -> None:
    played = "" if result.new_games == result.games else f" ({result.new_games:,} new)"
    rules = rules_played(result.game, result.rules, result.options)
    title = f"{result.game}, {rules}, {result.players} players: {result.games:,} games{played}"
    if result.truncated:
        show(capped_games(result.truncated, result.games), CAPPED_GAMES_COUNT)
    show(f"{title}, {seed_in_words(result.seed)}", *result.notices, "", ranking_table(result))
    if any(one.above_next is False for one in result.ranking):
        show("= cannot be told apart from the entrant above it.")
    for about in result.measures.values():
        show(about)
    if len(result.ranking) <= MOST_HEAD_TO_HEAD:
        show("", _head_to_head_table(result))
    show("", *(f"Cycle: {' beats '.join([*cycle, cycle[0]])}." for cycle in result.cycles))
    for kind, effects in (("Seats", result.seats), ("Sides", result.sides)):
        if effects:
            show(f"{kind}, in rating points: {', '.join(map(_effect, effects))}.")
    if result.skipped:
        show("", *left_out(result.skipped), "")
    if any(one.forfeits for one in result.ranking):
        log = result.report and result.report.with_name("forfeits.jsonl")
        show(f"Forfeits: {log}" if log else "To see why a bot forfeits, give --out or run kreeda check-bot.")
    if result.report:
        show(f"Leaderboard: {result.report}")


def left_out(skipped: Sequence[Skipped]) -> list[str]:
    return [f"Left out ({len(skipped)}):", *(f"  {one.name}: {one.reason}" for one in skipped)]


def _head_to_head_table(result: TournamentResult) -> Table:
    rows: list[Sequence[object]] = []
    for row, one in enumerate(result.ranking):
        rows.append((row + 1, one.name, *("" if x is None else f"{x:.0%}" for x in result.head_to_head[row])))
        rows.append(("", "  of times apart", *(f"{times:,}" if times else "" for times in result.finished_apart[row])))
    return _narrow_table(("#", "finished above", *(str(row + 1) for row in range(len(result.ranking)))), rows)


def _narrow_table(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> Table:
    table = text_table(headers, rows, text_columns=2)
    table.collapse_padding = True  # to leave room for the names in 80 columns
    return table


def _effect(effect: Advantage) -> str:
    return f"{effect.name.removeprefix('seat ')}: {round(effect.points):+d} ± {(effect.high - effect.low) / 2:.0f}"
