"""Plots and table cells of any measure, for every variant or every tier of agent."""

import math
from collections.abc import Sequence

from agents.stats.estimate import Estimate
from kreeda.lab.analysis import measures, sentences
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.design.lineups import CHECK, MAIN
from kreeda.reports import Cell, Page, plots

MOST_PLOTTED = 7  # variants in one plot


class Figures:
    def __init__(self, analysis: Analysis, page: Page) -> None:
        self.analysis, self.page = analysis, page
        self.numbers = range(len(analysis.variants))
        self.names = [variant.title for variant in analysis.variants]
        self.groups = list(dict.fromkeys(sums.group for n in self.numbers for sums in analysis.sums(n).values()))
        self.changed = {(one.group, one.name, one.variant) for one in analysis.differences if one.significant}

    def plot(self, group: Group, axis: str, remark: str, names: Sequence[str] | None = None) -> None:
        """Plot a group for each variant; with only one, for each tier of agent."""
        names = self.names_in(group) if names is None else names
        if not names:
            return
        self.page.heading(group.title)
        for numbers in self.batches():
            columns = {self.names[number]: (number, MAIN) for number in numbers}
            has_tiers = len(self.names) == 1 and group.key in self.analysis.sums(0, CHECK)
            svg = self.intervals(group, names, self.by_tier(0) if has_tiers else columns, axis)
            self.page.figure(svg, f"With 95% intervals. {remark}{self.dependence(group, *numbers)}")

    def intervals(self, group: Group, names: Sequence[str], columns: dict[str, tuple[int, int]], axis: str) -> str:
        """`columns` has a variant and a level for each series."""
        found = (self.analysis.sums(number).get(group.key) for number, _ in columns.values())
        fair = {par for sums in found if sums for par in sums.par.values()}
        scale = 1 if group.unit == "number" else 100
        guide = scale * min(fair) if len(fair) == 1 and (group.subject or group.unit == "points") else None
        rows = [f"seat {measures.spoken(group, name)}" if group is measures.SEATS else name for name in names]
        series = {
            label: [point(self.analysis.estimate(number, group, name, tier), scale) for name in names]
            for label, (number, tier) in columns.items()
        }
        return plots.intervals(rows, series, axis, guide)

    def by_tier(self, variant: int) -> dict[str, tuple[int, int]]:
        return {self.tier_name(tier): (variant, tier) for tier in self.analysis.tiers}

    def tier_name(self, tier: int) -> str:
        players, among = self.analysis.players(tier), self.analysis.among(tier)
        return among if players in among else f"{among} ({players})"

    def table(self, groups: Sequence[Group]) -> None:
        """Show single measures for each variant; with only one, for each tier of agent."""
        columns = self.by_tier(0) if len(self.names) == 1 else {self.names[n]: (n, MAIN) for n in self.numbers}
        shown = [group for group in groups if self.names_in(group)]
        columns = {
            label: (number, tier)
            for label, (number, tier) in columns.items()
            if any(self.analysis.estimate(number, group, tier=tier) for group in shown)
        }
        rows = [[one.title, *(self.cell(n, one, tier=tier) for n, tier in columns.values())] for one in shown]
        if rows:
            self.page.table(["", *columns], rows)

    def dependence(self, group: Group, *variants: int) -> str:
        parts = [] if self.analysis.were_boards_tried(*variants) else self.analysis.rests_on(group, *variants)
        return "".join(f" Depends on the reconstructed {part}." for part in parts)

    def batches(self) -> list[Sequence[int]]:
        """Split many variants over several plots, each of which has the baseline."""
        if len(self.names) <= MOST_PLOTTED:
            return [self.numbers]
        others, size = [number for number in self.numbers if number != self.analysis.baseline], MOST_PLOTTED - 1
        return [[self.analysis.baseline, *others[first : first + size]] for first in range(0, len(others), size)]

    def names_in(self, group: Group) -> list[str]:
        found = (self.analysis.sums(number).get(group.key) for number in self.numbers)
        return list(dict.fromkeys(name for sums in found if sums for name in sums.estimates()))

    def cell(self, variant: int, group: Group, name: str = "", tier: int = MAIN) -> Cell:
        estimate = self.analysis.estimate(variant, group, name, tier)
        if estimate is None:
            return Cell("–")
        changed = (group, name, variant) in self.changed
        return Cell(sentences.amount(group, estimate.value), sentences.span(group, estimate), changed)


def point(estimate: Estimate | None, scale: float) -> list[float]:
    return [scale * figure for figure in (estimate.value, *estimate.interval())] if estimate else [math.nan] * 3
