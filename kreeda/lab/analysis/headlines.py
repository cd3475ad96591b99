"""The summary that opens a report: what is most wrong with the game, in at most seven sentences."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agents.stats.estimate import Estimate
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.findings import Finding
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.sentences import capital, capped_sentence, could_see, difference_sentence, spoken
from kreeda.lab.analysis.study_analysis import Analysis
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.lineups import CHECK, MAIN, WEAK

MOST_SENTENCES = 7
MOST_NAMED = 5  # mechanics in one sentence
MOST_COMPARED = 3  # variants, and changes told of each

# A share is a flaw if its whole interval lies above its limit.
LIMITS = {
    measures.CAPPED: 0.01,
    measures.STALLED: 0.05,
    measures.HELD_BACK: 0.25,
    measures.ONE_TURN_WINS: 0.1,
    measures.EARLY_WINS: 0.01,
}
RUNAWAY = 0.5  # of the way from a fair share to certainty
NEXT_TO_NOTHING, LITTLE, ESSENTIAL = 0.08, 0.25, 0.5  # a mechanic's worth, as parts of a fair share
FEW_SKILL_LEVELS = 2

# Severities run from about 0 to 1. These come before any flaw, or after all.
FOUNDATION, NEW_IN_VARIANT, COMPARISON, DEAD_MECHANIC, REMARK = 100.0, 2.0, 1.5, 0.3, 0.01

UNSURE_PLANNER = 0.15

AMONG = {MAIN: "strong players", CHECK: "middling players", WEAK: "beginners"}
HELD, FAILED, OPEN = "held", "did not hold", "too close to call"


class Claim(NamedTuple):
    """That a measure lies within a range. A headline's claims are what shuffled boards put to the test."""

    group: Group
    name: str = ""
    above: float = -math.inf
    below: float = math.inf
    level: int = MAIN

    def estimate(self, totals: Totals, variant: int) -> Estimate | None:
        sums = totals.sums[self.level][variant].get(self.group.key)
        return sums.estimate(self.name) if sums else None

    def verdict(self, totals: Totals, variant: int) -> str:
        estimate = self.estimate(totals, variant)
        low, high = estimate.interval() if estimate else (-math.inf, math.inf)
        if self.above < low and high < self.below:
            return HELD
        return FAILED if high < self.above or self.below < low else OPEN


class Headline(NamedTuple):
    text: str
    severity: float
    claims: Sequence[Claim] = ()
    variant: int | None = None


def headlines(analysis: Analysis) -> list[Headline]:
    """Tell the baseline's flaws, what each variant changes, and the flaws that a variant adds or makes worse."""
    told = [Headline(analysis.untrained, 2 * FOUNDATION)] if analysis.untrained else []
    own = list(_Flaws(analysis, analysis.baseline).all())
    known = {claim: headline.severity for headline in own for claim in headline.claims}
    for variant in analysis.baseline_first[1:]:
        changed = {(one.group, one.name) for one in analysis.differences if one.variant == variant and one.significant}
        for flaw in _Flaws(analysis, variant).all():
            is_worse = any(claim[:2] in changed and flaw.severity > known.get(claim, 0) for claim in flaw.claims)
            if is_worse or flaw.severity >= FOUNDATION:
                told.append(flaw._replace(severity=flaw.severity + NEW_IN_VARIANT))
            elif any(claim not in known and not _also_in_baseline(analysis, claim) for claim in flaw.claims):
                told.append(flaw)
    for number, fit in enumerate(analysis.fits):
        if fit.untrained_for and not fit.plays_untrained and fit.doubt():
            told.append(Headline(f"With {analysis.variants[number].title}, {fit.doubt()}.", UNSURE_PLANNER))
    told += [*own, *_comparisons(analysis)]
    return sorted(told, key=lambda headline: -headline.severity)[:MOST_SENTENCES]


def _also_in_baseline(analysis: Analysis, claim: Claim) -> bool:
    """The baseline's own headline names only the worst seat, colour or side, though others may be as unfair."""
    return bool(claim.group.subject) and claim.verdict(analysis.totals, analysis.baseline) == HELD


def claims_tried(analysis: Analysis) -> list[Claim]:
    """Give what the summary claims of the baseline."""
    return [claim for one in headlines(analysis) if one.variant == analysis.baseline for claim in one.claims]


def _comparisons(analysis: Analysis) -> Iterator[Headline]:
    """Tell the clearest changes of the variants that change the most."""

    def clarity(finding: Finding) -> tuple[bool, float]:
        return finding.group.headline, abs(finding.effect.size) / finding.effect.estimate.error

    compared = [one for one in analysis.baseline_first[1:] if not analysis.is_mostly_capped(one)]
    found = {
        variant: sorted((f for f in analysis.differences if f.variant == variant and f.significant), key=clarity)[::-1]
        for variant in ([] if analysis.is_mostly_capped(analysis.baseline) else compared)
    }
    by_changes = sorted(found, key=lambda one: -len(found[one]))
    room = MOST_COMPARED - (len(by_changes) > MOST_COMPARED)
    for variant in by_changes[:room]:
        start = f"With {analysis.variants[variant].title}, against {analysis.variants[analysis.baseline].title},"
        of_each_kind = list({finding.group: None for finding in found[variant]})[:MOST_COMPARED]
        changes = [next(one for one in found[variant] if one.group is group) for group in of_each_kind]
        if changes:
            told = [difference_sentence(one) for one in changes]
            yield Headline(f"{start} {_listed([text[0].lower() + text[1:-1] for text in told])}.", COMPARISON)
        else:
            seats = [f.detectable for f in analysis.differences if f.variant == variant and f.group is measures.SEATS]
            seen = could_see(measures.SEATS, "a change in a seat's win rate", max(seats, default=1))
            yield Headline(f"{start} no difference was found; {seen}.", COMPARISON)
    if others := by_changes[room:]:
        differing = [f"“{analysis.variants[one].title}”" for one in others if found[one]]
        named = _listed(differing[:MOST_NAMED], "and", len(differing)) if differing else "none"
        yield Headline(f"Of the other {len(others)} variants, a difference was found in {named}.", COMPARISON)


class _Flaws:
    """What is wrong with one variant, and then some remarks for a game with few flaws."""

    def __init__(self, analysis: Analysis, variant: int) -> None:
        self.analysis, self.variant = analysis, variant
        self.par = 1 / analysis.variants[variant].game.players

    def all(self) -> Iterator[Headline]:
        analysis, variant = self.analysis, self.variant
        if analysis.is_mostly_capped(variant):
            yield Headline(f"{capped_sentence(analysis, variant)}.", FOUNDATION, (), variant)
            return
        lead = "Under" if variant == analysis.baseline else "With"
        start = f"{lead} {analysis.variants[variant].title}, " * (len(analysis.variants) > 1)
        for part in (self._stalling, self._ways_to_win, self._fairness, self._mechanics, self._runaway, self._remarks):
            for headline in part():
                yield headline._replace(text=capital(f"{start}{headline.text}."), variant=variant)

    def _stalling(self) -> Iterator[Headline]:
        wordings = (
            (measures.CAPPED, 4.0, "{} of games hit the round cap and count for no win rate here"),
            (measures.STALLED, 1.5, f"in {{}} of games nobody gains for {measures.STANDSTILL_ROUNDS} rounds on end"),
            (measures.HELD_BACK, 0.6, "players pass up {} of their chances to score"),
        )
        found = [
            (*flaw, weight, text) for group, weight, text in wordings if (flaw := self._above(group, LIMITS[group]))
        ]
        if found:
            signs = [text.format(_percent(share)) + self._tried(claim) for claim, share, _, text in found]
            severity = max(weight * share for _, share, weight, _ in found)
            yield Headline(f"play stalls: {_listed(signs)}", severity, [claim for claim, *_ in found])

    def _ways_to_win(self) -> Iterator[Headline]:
        patterns = [one for one in self.analysis.patterns[self.variant][:1] if len(one.deeds) > 1]
        usual = (
            f"{_percent(patterns[0].share.value)} of games end with a turn that goes {patterns[0]}" if patterns else ""
        )
        if flaw := self._above(measures.ONE_TURN_WINS, LIMITS[measures.ONE_TURN_WINS]):
            claim, share = flaw
            text = f"{_percent(share)} of games are won in one turn, from nothing{self._tried(claim)}"
            yield Headline(text + f"; {usual}" * bool(usual), 2 * share, [claim])
        elif usual:
            yield Headline(usual, 2 * REMARK)
        if flaw := self._above(measures.EARLY_WINS, LIMITS[measures.EARLY_WINS]):
            claim, share = flaw
            text = f"{_percent(share)} of games are won before everyone has moved{self._tried(claim)}"
            yield Headline(text, 0.2 + 4 * share, [claim])

    def _fairness(self) -> Iterator[Headline]:
        strong, weak = (
            [one for one in findings if one.variant == self.variant and one.group.unit == "share"]
            for findings in (self.analysis.imbalances, self.analysis.weak_imbalances)
        )
        for group in dict.fromkeys(one.group for one in strong):
            if worst := _worst_of(group, strong):
                yield self._imbalance(worst, MAIN)
            elif worst := _worst_of(group, weak):
                yield self._imbalance(worst, WEAK)
        if strong and not any(one.significant for one in (*strong, *weak)):
            seen = could_see(measures.SEATS, "one", max(one.detectable for one in strong))
            yield Headline(f"no imbalance was found in any win rate; {seen}", 5 * REMARK)

    def _imbalance(self, finding: Finding, level: int) -> Headline:
        group, name, fair, is_above = finding.group, finding.name, finding.reference, finding.effect.size > 0
        claim = Claim(group, name, above=fair, level=level) if is_above else Claim(group, name, below=fair, level=level)
        text = (
            f"{group.subject.format(spoken(group, name))} is {'favoured' if is_above else 'at a disadvantage'}"
            f"{' among beginners' * (level == WEAK)}: it wins {_percent(finding.value)} of games"
            f" where {_percent(fair)} would be fair{self._tried(claim)}"
        )
        others = {other: self.analysis.estimate(self.variant, group, name, other) for other in AMONG if other != level}
        rates = [f"{_percent(rate.value)} among {AMONG[other]}" for other, rate in others.items() if rate]
        if rates and self.analysis.is_playtest:
            text += f", against {_listed(rates)}"
        severity = abs(finding.effect.size) / min(fair, 1 - fair)
        return Headline(text, (0.1 + severity) / (1 if level == MAIN else 2), [claim])

    def _mechanics(self) -> Iterator[Headline]:
        worths = self.analysis.estimates(self.variant, measures.MECHANICS)
        by_worth = sorted(worths, key=lambda name: -worths[name].value)
        if essential := [name for name in by_worth if is_essential(worths[name], self.par)]:
            claims = [
                Claim(measures.MECHANICS, name, above=ESSENTIAL * self.par / 2) for name in essential[:MOST_NAMED]
            ]
            costs = [f"{one.name}{self._tried(one, f'{100 * worths[one.name].value:.0f} points')}" for one in claims]
            text = (
                f"these agents rely on {_listed(costs, 'and', len(essential))}: a seat that is barred from it, and not"
                f" trained for that, loses so much of its {_percent(self.par)} chance"
            )
            yield Headline(text, 0.8 * worths[essential[0]].value / self.par, claims)
        elif by_worth and worths[by_worth[0]].interval()[0] > 0:
            points = 100 * worths[by_worth[0]].value
            yield Headline(
                f"{by_worth[0]} matters most: a seat that is barred from it loses {points:.1f} points", 4 * REMARK
            )
        dead = sorted(
            (name for name in worths if is_dead(worths[name], self.par)), key=lambda n: worths[n].interval()[1]
        )
        if dead:
            limit = NEXT_TO_NOTHING * self.par
            claims = [Claim(measures.MECHANICS, name, below=limit) for name in dead[:MOST_NAMED]]
            named = _listed([f"{one.name}{self._tried(one)}" for one in claims], "and", len(dead))
            text = f"{named} {'is' if len(dead) == 1 else 'are'} worth nothing, or under {100 * limit:.2g} points"
            yield Headline(text, DEAD_MECHANIC, claims)
        spans = {name: worth.interval() for name, worth in worths.items() if name not in dead}
        if slight := [name for name, (low, high) in spans.items() if low <= 0 and high < LITTLE * self.par]:
            most = 100 * max(spans[name][1] for name in slight)
            named = _listed(slight[:MOST_NAMED], "or", len(slight))
            text = f"no worth was found for {named}, and over {most:.1f} points is ruled out"
            yield Headline(text, 6 * REMARK)

    def _runaway(self) -> Iterator[Headline]:
        limit = self.par + RUNAWAY * (1 - self.par)
        wordings = {measures.FIRST_LEADER_WINS: "the first to lead", measures.FAVOURITE_WINS: "the half-time favourite"}
        found = [(*flaw, who) for group, who in wordings.items() if (flaw := self._above(group, limit))]
        if found:
            signs = [f"{who} wins {_percent(share)} of games{self._tried(claim)}" for claim, share, who in found]
            severity = (max(share for _, share, _ in found) - self.par) / (1 - self.par)
            yield Headline(f"the leader runs away: {_listed(signs)}", severity, [claim for claim, *_ in found])

    def _remarks(self) -> Iterator[Headline]:
        analysis, variant = self.analysis, self.variant
        if analysis.is_playtest and (levels := analysis.skill_levels(variant)):
            is_flat = levels.interval()[1] < FEW_SKILL_LEVELS
            text = f"from a beginner to the planner there are about {levels.value:.1f} distinct levels of skill"
            yield Headline(f"{'luck decides: ' * is_flat}{text}", 0.2 if is_flat else 3 * REMARK)
        short, long = (analysis.rounds_quantile(variant, share) for share in (0.1, 0.9))
        yield Headline(f"four games in five take {short} to {long} rounds", REMARK)

    def _above(self, group: Group, limit: float) -> tuple[Claim, float] | None:
        claim = Claim(group, above=limit)
        estimate = claim.estimate(self.analysis.totals, self.variant)
        return (claim, estimate.value) if estimate and estimate.interval()[0] > limit else None

    def _tried(self, claim: Claim, *remarks: str) -> str:
        """Say in brackets, after any `remarks`, on how many shuffled boards a claim held."""
        boards = self.analysis.boards
        if boards and self.variant == self.analysis.baseline:
            verdicts = [claim.verdict(boards, number) for number in range(len(boards.conditions))]
            tried = f"held on {verdicts.count(HELD)} of {len(verdicts)} shuffled {self.analysis.shuffled_part}s"
            remarks += (tried + f", {verdicts.count(OPEN)} {OPEN}" * (OPEN in verdicts),)
        return f" ({'; '.join(remarks)})" if remarks else ""


def is_essential(worth: Estimate, par: float) -> bool:
    return worth.value > ESSENTIAL * par and worth.interval()[0] > ESSENTIAL * par / 2


def is_dead(worth: Estimate, par: float) -> bool:
    low, high = worth.interval()
    return low <= 0 and high < NEXT_TO_NOTHING * par


def _worst_of(group: Group, findings: Sequence[Finding]) -> Finding | None:
    """Of two equal gaps, as between two sides, take the favoured one's."""
    found = [one for one in findings if one.group is group and one.significant]
    return max(found, key=lambda one: (round(abs(one.effect.size), 6), one.effect.size), default=None)


def _percent(share: float) -> str:
    return f"{100 * share:.0f}%" if share >= 0.095 else f"{100 * share:.1f}%"


def _listed(parts: Sequence[str], word: str = "and", of: int = 0) -> str:
    *others, last = [*parts, f"{of - len(parts)} more"] if of > len(parts) else parts
    return f"{', '.join(others)} {word} {last}" if others else last
