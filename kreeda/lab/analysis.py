"""A finished study: its variants, sums and findings, and what to warn of. Reports and results read from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from kreeda.lab import findings, measures
from kreeda.lab.estimates import Estimate, Sums
from kreeda.lab.experiments import TABLE
from kreeda.lab.findings import Finding
from kreeda.lab.lineups import CHECK, MAIN
from kreeda.lab.listeners import Listener, listener_for
from kreeda.lab.measures import Group
from kreeda.lab.settings import Settings
from kreeda.lab.totals import Totals
from kreeda.lab.variants import Variant

CAPPED_WORTH_A_WARNING = (0.0, 0.01)  # by level
FEW_GAMES = 200
DATA_WORDS = {"cards": "deck"}


@dataclass(frozen=True)
class Analysis:
    settings: Settings
    variants: Sequence[Variant]
    totals: Totals

    @cached_property
    def differences(self) -> list[Finding]:
        return findings.differences(self.totals)

    @cached_property
    def imbalances(self) -> list[Finding]:
        return findings.imbalances(self.totals)

    @cached_property
    def listeners(self) -> list[Listener]:
        return [listener_for(variant.game) for variant in self.variants]

    @property
    def baseline(self) -> int:
        return self.totals.baseline

    @property
    def games(self) -> int:
        return self.totals.games[TABLE, MAIN]

    def agents(self, level: int = MAIN) -> list[str]:
        return [one.label for one in self.totals.conditions[self.baseline].lineup.levels[level]]

    def sums(self, variant: int, level: int = MAIN) -> dict[str, Sums]:
        return self.totals.sums[level][variant]

    def estimate(self, variant: int, group: Group, name: str = "", level: int = MAIN) -> Estimate | None:
        sums = self.sums(variant, level).get(group.key)
        return sums.estimate(name) if sums else None

    def value(self, variant: int, group: Group) -> float:
        """Give a measure that every game has."""
        estimate = self.estimate(variant, group)
        assert estimate is not None
        return estimate.value

    def rounds_quantile(self, variant: int, share: float) -> int:
        lengths = self.totals.lengths[variant]
        remaining = max(1, math.ceil(share * lengths.total()))
        for rounds in sorted(lengths):
            remaining -= lengths[rounds]
            if remaining <= 0:
                break
        return rounds

    def reconstructions(self, *variants: int) -> list[str]:
        """Name the parts of these variants, such as "board", that are our reconstruction."""
        options = [option for variant in variants for option in self.listeners[variant].reconstructions()]
        return [DATA_WORDS.get(option, option) for option in dict.fromkeys(options)]

    def rests_on(self, group: Group, *variants: int) -> list[str]:
        """Name the reconstructed parts from which a group's measures follow directly."""
        direct = {
            DATA_WORDS.get(option, option) for option, keys in self.listeners[0].rests_on.items() if group.key in keys
        }
        return [part for part in self.reconstructions(*variants) if part in direct]

    def warnings(self) -> Iterator[str]:
        for number, variant in enumerate(self.variants):
            for level in (MAIN, CHECK):
                capped = self.estimate(number, measures.CAPPED, level=level)
                if capped and capped.value > CAPPED_WORTH_A_WARNING[level]:
                    yield (
                        f"With {variant.name}, {' and '.join(dict.fromkeys(self.agents(level)))} hit the round cap in"
                        f" {round(capped.value * capped.games):,} of {capped.games:,} games. Nobody wins those,"
                        " and their length is cut short."
                    )
        widest, wanted = self.totals.widest_interval(), self.settings.precision
        if wanted and widest > wanted:
            yield f"The limit of {self.games:,} games came first: intervals are up to {widest:.2f} points wide."
        if self.games < FEW_GAMES:
            yield f"{self.games:,} games are few: only very large effects show, and intervals are approximate."
        if self.settings.retrain and len(self.variants) > 1:
            yield (
                "Each variant's policy comes from one training run, and the intervals leave out the luck of that run."
                " Trust a difference that the second level confirms, or that another seed repeats."
            )
        if not self.agents(CHECK):
            yield "No second level of agent checked these findings: they may hold for this style of play alone."
