"""A study's report: the findings in sentences, then the plots and tables, then the method."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from gamecore.game import Game
from kreeda.lab import measures, sentences
from kreeda.lab.analysis import Analysis
from kreeda.lab.estimates import Estimate
from kreeda.lab.experiments import CARDS, SKILL, TABLE
from kreeda.lab.lineups import CHECK, MAIN
from kreeda.lab.measures import Group
from kreeda.lab.variants import describe_value
from kreeda.reports import Cell, Page, plots

MOST_PLOTTED = 7  # variants in one plot
MOST_HEAT_MAPS = 4
MOST_TOPICS_OPEN = 8
LONGEST_SHOWN = 0.995  # of games, in the plot of lengths


def report_page(analysis: Analysis) -> Page:
    page = Page(f"{analysis.variants[0].game.name.capitalize()} balance study", _subtitle(analysis))
    _Report(analysis, page).write()
    return page


def _subtitle(analysis: Analysis) -> str:
    baseline, count = analysis.variants[analysis.baseline].game, len(analysis.variants)
    players = sorted({variant.game.players for variant in analysis.variants})
    what = f"{count} variants, {analysis.games:,} games each" if count > 1 else f"{analysis.games:,} games"
    checked = "".join(f", checked with {name}" for name in analysis.agents(CHECK))
    return (
        f"{baseline.rule_set.capitalize()} rules, {' or '.join(map(str, players))} players; {what},"
        f" played by {', '.join(analysis.agents())}{checked}; seed {analysis.settings.seed}"
    )


class _Report:
    def __init__(self, analysis: Analysis, page: Page) -> None:
        self.analysis, self.page = analysis, page
        self.numbers = range(len(analysis.variants))
        self.names = [variant.name for variant in analysis.variants]
        self.groups = list(dict.fromkeys(sums.group for n in self.numbers for sums in analysis.sums(n).values()))
        self.changed = {(one.group, one.name, one.variant) for one in analysis.differences if one.significant}

    def write(self) -> None:
        self._findings()
        self._fairness()
        self._length()
        self._cards()
        self._skill()
        self._board()
        self._all_measures()
        self._method()

    def _findings(self) -> None:
        page, analysis = self.page, self.analysis
        page.section("Findings")
        for warning in analysis.warnings():
            page.note(warning)
        for place, topic in enumerate(sentences.topics(analysis)):
            # After the comparisons comes the baseline's fairness; the other variants' is folded away.
            is_comparison = place < len(self.names) - 1
            if place >= max(2, len(self.names)) or (is_comparison and place >= MOST_TOPICS_OPEN):
                page.items([*topic.items, *topic.further], folded_under=topic.heading)
                continue
            page.heading(topic.heading)
            page.items(topic.items)
            if topic.further:
                page.items(topic.further, folded_under=f"{len(topic.further)} more")
        for second in analysis.agents(CHECK):
            page.paragraph(
                f"“Confirmed”: {second} players show the same effect. “Agents differ”: they clearly do not, so it"
                " depends on how the game is played. “Unconfirmed”: their games were too few to say."
            )
        for caveat in sentences.caveats(analysis):
            page.note(caveat)

    def _fairness(self) -> None:
        self.page.section("Who wins")
        for group in self.groups:
            if group.unit == "share" and (group.subject or group is measures.AGENTS):
                self._plot(group, "% of finished games won", "The dashed line is the fair share.")
        for group in self.groups:
            if group.crossed:
                self._crossed_rates(group)

    def _crossed_rates(self, group: Group) -> None:
        """Plot the baseline's rates, whose names are "row, column"."""
        variant = self.analysis.variants[self.analysis.baseline]
        sums = self.analysis.sums(self.analysis.baseline)[group.key]
        rates = {tuple(name.split(", ")): 100 * estimate.value for name, estimate in sums.estimates().items()}
        rows = list(dict.fromkeys(row for row, _ in rates))
        columns = list(dict.fromkeys(name.split(", ")[1] for name in sums.names))
        if len(rows) > 1:
            values = [[rates.get((row, column), math.nan) for column in columns] for row in rows]
            rows = [f"{group.crossed}: {row}" for row in rows]
            columns = [f"seat {column}" if column.isdigit() else column for column in columns]
            svg = plots.heat_table(rows, columns, values, "% won", centre=100 / variant.game.players)
            self.page.heading(group.title)
            self.page.figure(svg, f"With {variant.name}. “All measures” has the intervals.")

    def _length(self) -> None:
        self.page.section("Game length")
        longest = max(self.analysis.rounds_quantile(number, LONGEST_SHOWN) for number in self.numbers)
        rounds = range(1, longest + 1)
        for numbers in self._batches():
            lengths = {self.names[number]: self.analysis.totals.lengths[number] for number in numbers}
            series = {
                name: (rounds, [100 * seen[n] / self.analysis.games for n in rounds]) for name, seen in lengths.items()
            }
            self.page.figure(plots.lines(series, "rounds", "% of games"), "How many rounds the games took.")
        shares = (0.1, 0.5, 0.9, 1.0)
        rows = [
            [name, self._cell(number, measures.ROUNDS), *(self.analysis.rounds_quantile(number, s) for s in shares)]
            for number, name in enumerate(self.names)
        ]
        self.page.table(["Rounds", "mean", "a tenth end by", "half by", "nine tenths by", "longest"], rows)

    def _cards(self) -> None:
        if not any(group in self.groups for group in (measures.CARD_VALUES, measures.PLAYED)):
            return
        self.page.section("Cards")
        how = f"After setup, one seat {self.analysis.listeners[0].gift_method}."
        self._plot(measures.CARD_VALUES, "points of win chance", how)
        self._plot(measures.PLAYED, "times a game", "Cards that are only paid, donated or traded are not counted.")

    def _skill(self) -> None:
        if measures.SKILL in self.groups:
            self.page.section("Skill and luck")
            self._plot(
                measures.SKILL,
                "points above the fair share",
                "One stronger agent plays against copies of the weaker. Near zero, luck decides between them.",
            )

    def _board(self) -> None:
        pictures = []
        for number in sorted(self.numbers, key=lambda number: number != self.analysis.baseline)[:MOST_HEAT_MAPS]:
            sums = self.analysis.sums(number).get(measures.VISITS.key)
            visits = {name: estimate.value for name, estimate in sums.estimates().items()} if sums else {}
            if visits and (svg := self.analysis.listeners[number].heat_map(visits)):
                caption = f"{self.names[number]}: where a seat's pieces stand when its turn begins."
                pictures.append((svg, caption + self._dependence(measures.VISITS, number)))
        if pictures:
            self.page.section("The board")
            self.page.figures(pictures)

    def _all_measures(self) -> None:
        page = self.page
        page.section("All measures")
        bold = " Bold differs from the baseline beyond chance." if len(self.names) > 1 else ""
        page.paragraph(f"Each has its 95% interval below it.{bold}")
        single = [group for group in self.groups if self._names_in(group) == [""]]
        page.table(["", *self.names], [[one.title, *(self._cell(n, one) for n in self.numbers)] for one in single])
        for group in self.groups:
            if group not in single:
                rows = [[name, *(self._cell(n, group, name) for n in self.numbers)] for name in self._names_in(group)]
                page.table(["", *self.names], rows, folded_under=group.title)

    def _method(self) -> None:
        self.page.section("Method")
        for paragraph in _method(self.analysis):
            self.page.paragraph(paragraph)
        options = [_options_as_typed(variant.game) for variant in self.analysis.variants]
        base = options[self.analysis.baseline]
        rows = [
            [key, *(Cell(describe_value(own[key]), strong=own[key] != base[key]) for own in options)] for key in base
        ]
        self.page.table(["", *self.names], rows, len(self.names) + 1, folded_under="Every option of every variant")

    def _plot(self, group: Group, axis: str, remark: str) -> None:
        names = self._names_in(group)
        if not names:
            return
        fair = {
            par for n in self.numbers if (sums := self.analysis.sums(n).get(group.key)) for par in sums.par.values()
        }
        has_guide = len(fair) == 1 and (group.subject or group.unit == "points")
        scale = 1 if group.unit == "number" else 100
        guide = scale * min(fair) if has_guide else None
        self.page.heading(group.title)
        caption = f"With 95% intervals. {remark if has_guide or group.unit != 'share' else ''}"
        caption += self._dependence(group, *self.numbers)
        rows = [f"seat {sentences.spoken(group, name)}" if group is measures.SEATS else name for name in names]
        for numbers in self._batches():
            columns = {self.names[number]: (number, MAIN) for number in numbers}
            if len(self.names) == 1 and group.key in self.analysis.sums(0, CHECK):
                columns = {
                    ", ".join(self.analysis.agents()): (0, MAIN),
                    f"{self.analysis.agents(CHECK)[0]} (check)": (0, CHECK),
                }
            series = {
                label: [_point(self.analysis.estimate(number, group, name, level), scale) for name in names]
                for label, (number, level) in columns.items()
            }
            self.page.figure(plots.intervals(rows, series, axis, guide), caption)

    def _dependence(self, group: Group, *variants: int) -> str:
        return "".join(f" Depends on the reconstructed {part}." for part in self.analysis.rests_on(group, *variants))

    def _batches(self) -> list[Sequence[int]]:
        """Split many variants over several plots, each of which has the baseline."""
        if len(self.names) <= MOST_PLOTTED:
            return [self.numbers]
        others, size = [number for number in self.numbers if number != self.analysis.baseline], MOST_PLOTTED - 1
        return [[self.analysis.baseline, *others[first : first + size]] for first in range(0, len(others), size)]

    def _names_in(self, group: Group) -> list[str]:
        found = (self.analysis.sums(number).get(group.key) for number in self.numbers)
        return list(dict.fromkeys(name for sums in found if sums for name in sums.estimates()))

    def _cell(self, variant: int, group: Group, name: str = "") -> Cell:
        estimate = self.analysis.estimate(variant, group, name)
        if estimate is None:
            return Cell("–")
        changed = (group, name, variant) in self.changed
        return Cell(sentences.amount(group, estimate.value), sentences.span(group, estimate), changed)


def _options_as_typed(game: Game) -> dict[str, Any]:
    """Give an option that is not set as its own word, such as "unlimited"."""
    extras: dict[str, Any] = {key: field.json_schema_extra for key, field in game.options_schema.model_fields.items()}
    return {
        key: (extras[key] or {}).get("unset") if value is None else value
        for key, value in game.resolved_options().items()
    }


def _point(estimate: Estimate | None, scale: float) -> list[float]:
    return [scale * figure for figure in (estimate.value, *estimate.interval())] if estimate else [math.nan] * 3


def _method(analysis: Analysis) -> Iterator[str]:
    played, settings = analysis.totals.games, analysis.settings
    yield (
        f"Each variant was played {analysis.games:,} times, and each game had a deal of its own, so games are"
        " independent. Win rates are among finished games, and a shared win is split. Rates have Wilson intervals;"
        " other measures have t intervals from the variation between games. The findings describe these agents:"
        " people may play otherwise."
    )
    if len(analysis.variants) > 1:
        luck = "had luck of its own" if settings.own_luck else "had the same deals and dice as the baseline"
        yield (
            f"The baseline is {analysis.variants[analysis.baseline].name}. Each variant {luck}, and differences are"
            f" taken game by game. Their intervals are widened for {len(analysis.differences):,} comparisons"
            " (Bonferroni): if no variant changed anything, at most one study in twenty would report a difference."
        )
    yield (
        f"The intervals of the imbalances are widened for {len(analysis.imbalances):,} comparisons with a fair share"
        " (Bonferroni). “Would have been seen” gives the size that a study like this finds four times in five;"
        " a smaller effect may well exist."
    )
    for second in analysis.agents(CHECK):
        yield (
            f"As a check, {second} played {played[TABLE, CHECK]:,} other deals of each variant."
            " Its figures have plain 95% intervals."
        )
    if settings.retrain:
        yield f"The policy was first trained for {settings.retrain:g} minutes on each variant, the baseline included."
    if played[CARDS, MAIN]:
        yield (
            f"A card's value comes from an experiment on {played[CARDS, MAIN]:,} deals, each played once as it is and"
            f" once for each card. After setup, a random seat {analysis.listeners[0].gift_method}. The value is that"
            " seat's gain in win chance."
        )
    if played[SKILL, MAIN]:
        yield f"Each edge of one agent over another comes from {played[SKILL, MAIN]:,} games, in a random seat."
    if analysis.listeners[0].knows_standings:
        yield (
            "A real decision has two choices or more. The lead is looked at after each round, and changes when another"
            " seat is ahead alone. Half time comes after half of a game's rounds."
        )
