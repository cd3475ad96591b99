"""A finished study: its variants, sums and findings, and what to warn of. Reports and results read from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.stats.estimate import Estimate
from kreeda.lab.analysis import findings, measures
from kreeda.lab.analysis.findings import Finding
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.patterns import Pattern
from kreeda.lab.analysis.sums import Sums
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.experiments import TABLE
from kreeda.lab.design.lineups import CHECK, LEVELS, MAIN, WEAK
from kreeda.lab.design.planners import Fit
from kreeda.lab.design.settings import Settings
from kreeda.lab.design.variants import Variant
from kreeda.lab.listeners import Listener, listener_for

CAPPED_WORTH_A_WARNING = (0.0, 0.01, 0.01)  # by level
FEW_GAMES = 200
DATA_WORDS = {"cards": "deck"}


@dataclass(frozen=True)
class Analysis:
    settings: Settings
    variants: Sequence[Variant]
    totals: Totals
    # Of a playtest:
    fits: Sequence[Fit] = ()  # by variant
    boards: Totals | None = None  # the baseline on shuffled boards or decks

    @cached_property
    def differences(self) -> list[Finding]:
        return findings.differences(self.totals)

    @cached_property
    def imbalances(self) -> list[Finding]:
        return findings.imbalances(self.totals)

    @cached_property
    def weak_imbalances(self) -> list[Finding]:
        return findings.imbalances(self.totals, WEAK)

    @cached_property
    def patterns(self) -> list[list[Pattern]]:
        return [turns.patterns() for turns in self.totals.winning_turns]

    @cached_property
    def listeners(self) -> list[Listener]:
        return [listener_for(variant.game) for variant in self.variants]

    @property
    def baseline(self) -> int:
        return self.totals.baseline

    @property
    def games(self) -> int:
        return self.totals.games[TABLE, MAIN]

    @property
    def is_playtest(self) -> bool:
        return bool(self.fits)

    @property
    def levels(self) -> list[int]:
        return [level for level in LEVELS if self.agents(level)]

    @property
    def baseline_first(self) -> list[int]:
        return sorted(range(len(self.variants)), key=lambda number: number != self.baseline)

    def agents(self, level: int = MAIN) -> list[str]:
        levels = self.totals.conditions[self.baseline].lineup.levels
        return [one.label for one in levels[level]] if level < len(levels) else []

    def players(self, level: int = MAIN) -> str:
        return " and ".join(dict.fromkeys(self.agents(level)))

    def sums(self, variant: int, level: int = MAIN) -> dict[str, Sums]:
        return self.totals.sums[level][variant]

    def estimate(self, variant: int, group: Group, name: str = "", level: int = MAIN) -> Estimate | None:
        sums = self.sums(variant, level).get(group.key)
        return sums.estimate(name) if sums else None

    def estimates(self, variant: int, group: Group) -> dict[str, Estimate]:
        sums = self.sums(variant).get(group.key)
        return sums.estimates() if sums else {}

    def capped_games(self, variant: int) -> int:
        return round(self.value(variant, measures.CAPPED) * self.games)

    def is_mostly_capped(self, variant: int) -> bool:
        return self.totals.is_mostly_capped(variant)

    def skill_levels(self, variant: int) -> Estimate | None:
        """Count classes of player from the ladder's foot to its top, where each beats the one below two to one."""
        steps, players = self.estimates(variant, measures.SKILL).values(), self.variants[variant].game.players
        if not steps or len(steps) < len(self.totals.conditions[variant].lineup.ladder) - 1:
            return None
        levels, variance = 1.0, 0.0
        for step in steps:  # its odds are those of the stronger agent against any one of the weaker
            rate = min(max(step.value + 1 / players, 0.5 / step.games), 1 - 0.5 / step.games)
            levels += math.log2(rate * (players - 1) / (1 - rate))
            variance += (step.error / (rate * (1 - rate) * math.log(2))) ** 2
        return Estimate(max(1.0, levels), variance, min(step.games for step in steps))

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

    @property
    def shuffled_part(self) -> str:
        """Name what `boards` shuffles."""
        option = self.listeners[self.baseline].shuffled_option
        return DATA_WORDS.get(option, option)

    def were_boards_tried(self, *variants: int) -> bool:
        """Only the baseline is played on shuffled boards."""
        return bool(self.boards) and set(variants) <= {self.baseline}

    def rests_on(self, group: Group, *variants: int) -> list[str]:
        """Name the reconstructed parts from which a group's measures follow directly."""
        direct = {
            DATA_WORDS.get(option, option) for option, keys in self.listeners[0].rests_on.items() if group.key in keys
        }
        return [part for part in self.reconstructions(*variants) if part in direct]

    @cached_property
    def untrained(self) -> str:
        """Say which trained agents met rules that they were not trained for, if any did."""
        agents: set[str] = set()
        variants: list[str] = []
        for number, variant in enumerate(self.variants):
            playing = self.totals.conditions[number].lineup.levels[MAIN]
            if self.is_playtest:
                found = {one.label for one in playing if self.fits[number].plays_untrained}
            else:
                found = {one.label for one in playing if one.untrained_for(variant.game)}
            if found:
                agents, variants = agents | found, [*variants, variant.title]
        if not agents:
            return ""
        listed = variants if len(variants) <= 3 else [*variants[:2], f"{len(variants) - 2} more variants"]
        cure = "give it more --fit-minutes" if self.is_playtest else "add --retrain, or use `kreeda playtest`"
        return (
            f"{' and '.join(sorted(agents))} was not trained for {' or '.join(listed)}, so what is found there may be"
            f" its weakness and not the rules' ({cure})."
        )

    def warnings(self) -> Iterator[str]:
        if self.untrained:
            yield self.untrained
        for variant, fit in zip(self.variants, self.fits, strict=False):
            if not fit.plays_untrained and (doubt := fit.doubt()):
                yield f"With {variant.title}, {doubt}."
        for number, variant in enumerate(self.variants):
            for level in self.levels:
                capped = self.estimate(number, measures.CAPPED, level=level)
                if capped and capped.value > CAPPED_WORTH_A_WARNING[level]:
                    yield (
                        f"With {variant.title}, {self.players(level)} hit the round cap in"
                        f" {round(capped.value * capped.games):,} of {capped.games:,} games. Nobody wins those,"
                        " and their length is cut short."
                    )
        widest, wanted = self.totals.widest_interval(), self.settings.precision
        if wanted and widest > wanted:
            yield f"The limit of {self.games:,} games came first: intervals are up to {widest:.2f} points wide."
        if self.games < FEW_GAMES:
            yield f"{self.games:,} games are few: only very large effects show, and intervals are approximate."
        if (self.settings.retrain or any(fit.games for fit in self.fits)) and len(self.variants) > 1:
            yield (
                "Each variant's agent comes from one training run, and the intervals leave out the luck of that run."
                " Trust a difference that the second level confirms, or that another seed repeats."
            )
        if not self.agents(CHECK):
            yield "No second level of agent checked these findings: they may hold for this style of play alone."
