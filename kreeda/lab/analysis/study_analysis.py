"""A finished study: its variants, sums and findings, and what to warn of. Reports and results read from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from agents.stats.estimate import Estimate
from kreeda.lab.analysis import findings, measures
from kreeda.lab.analysis.findings import Finding
from kreeda.lab.analysis.flaws import Claim, flaws_of
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.patterns import Pattern
from kreeda.lab.analysis.sums import Sums
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.experiments import TABLE
from kreeda.lab.design.fitting import Fit
from kreeda.lab.design.lineups import CHECK, MAIN, TIERS, is_script
from kreeda.lab.design.settings import Settings
from kreeda.lab.design.variants import Variant
from kreeda.lab.listeners import Listener, listener_for

CAPPED_WORTH_A_WARNING = 0.01
MOST_DOUBTS = 3
FEW_GAMES = 200
STRENGTHS = ("strong players", "middling players", "beginners")  # by tier
DATA_WORDS = {"cards": "deck"}


@dataclass(frozen=True)
class Analysis:
    settings: Settings
    variants: Sequence[Variant]
    totals: Totals
    fits: Sequence[Fit] = ()  # by variant, where the planner plays
    boards: Totals | None = None  # the baseline on shuffled boards or decks

    @cached_property
    def differences(self) -> list[Finding]:
        return findings.differences(self.totals)

    @cached_property
    def imbalances(self) -> list[Finding]:
        return findings.imbalances(self.totals)

    @cached_property
    def flaws(self) -> list[list[Claim]]:
        """By variant."""
        return flaws_of(self.totals)

    @cached_property
    def patterns(self) -> list[list[Pattern]]:
        return [tally.winning_turns.patterns() for tally in self.totals.tallies]

    @cached_property
    def listeners(self) -> list[Listener]:
        return [listener_for(variant.game) for variant in self.variants]

    @property
    def baseline(self) -> int:
        return self.totals.baseline

    @property
    def baselines(self) -> list[int]:
        """One for each number of players."""
        return list(dict.fromkeys(self.totals.references))

    @property
    def games(self) -> int:
        return self.totals.games[TABLE, MAIN]

    @property
    def is_playtest(self) -> bool:
        return self.settings.is_playtest

    @property
    def tiers(self) -> list[int]:
        return [tier for tier in TIERS if self.agents(tier)]

    @property
    def baseline_first(self) -> list[int]:
        return sorted(range(len(self.variants)), key=lambda number: number not in self.baselines)

    def agents(self, tier: int = MAIN) -> list[str]:
        tiers = self.totals.conditions[self.baseline].lineup.tiers
        return [one.label for one in tiers[tier]] if tier < len(tiers) else []

    def players(self, tier: int = MAIN) -> str:
        return " and ".join(dict.fromkeys(self.agents(tier)))

    def among(self, tier: int) -> str:
        return (
            STRENGTHS[tier]
            if self.fits and self.players(tier).startswith(("planner", "level "))
            else f"{self.players(tier)} players"
        )

    def sums(self, variant: int, tier: int = MAIN) -> dict[str, Sums]:
        return self.totals.sums[tier][variant]

    def estimate(self, variant: int, group: Group, name: str = "", tier: int = MAIN) -> Estimate | None:
        sums = self.sums(variant, tier).get(group.key)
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
        lengths = self.totals.tallies[variant].lengths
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
            playing = self.totals.conditions[number].lineup.tiers[MAIN]
            if self.fits:
                found = {one.label for one in playing if self.fits[number].plays_untrained}
            else:
                found = {one.label for one in playing if one.untrained_for(variant.game)}
            if found:
                agents, variants = agents | found, [*variants, variant.title]
        if not agents:
            return ""
        listed = variants if len(variants) <= 3 else [*variants[:2], f"{len(variants) - 2} more variants"]
        cure = "give the fitting more minutes" if self.fits else "add --retrain, or leave out --agents"
        return (
            f"{' and '.join(sorted(agents))} was not trained for {' or '.join(listed)}, so what is found there may be"
            f" its weakness and not the rules' ({cure})."
        )

    @cached_property
    def scripted(self) -> str:
        """Say so if scripts gave the findings."""
        if not any(map(is_script, self.totals.conditions[self.baseline].lineup.tiers[MAIN])):
            return ""
        return f"A script played these games ({self.players()}), and strong players may reverse what they show."

    def warnings(self) -> Iterator[str]:
        if self.untrained:
            yield self.untrained
        doubts = [
            (one.title, fit.doubt())
            for one, fit in zip(self.variants, self.fits, strict=False)
            if not fit.plays_untrained
        ]
        doubts = [(title, doubt) for title, doubt in doubts if doubt]
        yield from (f"With {title}, {doubt}." for title, doubt in doubts[:MOST_DOUBTS])
        if doubts[MOST_DOUBTS:]:
            yield f"The planner may not have learnt {len(doubts) - MOST_DOUBTS} more variants either."
        for number, variant in enumerate(self.variants):
            for tier in self.tiers:
                capped = self.estimate(number, measures.CAPPED, tier=tier)
                if capped and capped.value > CAPPED_WORTH_A_WARNING:
                    yield (
                        f"With {variant.title}, {self.players(tier)} hit the round cap in"
                        f" {round(capped.value * capped.games):,} of {capped.games:,} games. Nobody wins those,"
                        " and their length is cut short."
                    )
        widest, wanted = self.totals.widest_interval(), self.settings.precision
        if wanted and widest > wanted:
            yield f"The limit of {self.games:,} games came first: intervals are up to {widest:.2f} points wide."
        if self.games < FEW_GAMES:
            yield f"{self.games:,} games are few: only very large effects show, and intervals are approximate."
        if not self.agents(CHECK):
            yield "No second agent checked these findings: they may hold for this style of play alone."
