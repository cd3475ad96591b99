"""What counts as a flaw, and whether a variant has fixed it."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agents.stats.estimate import CONFIDENCE, Estimate
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.sums import Sums, corrected
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.lineups import MAIN, TIERS

# A win rate is a flaw if it is surely unfair, and further from fair than this. Weaker players are more uneven.
TOLERANCES = (0.03, 0.06, 0.06)  # by tier
# A share is a flaw if its whole interval lies above its limit.
LIMITS = {measures.CAPPED: 0.01, measures.STALLED: 0.05, measures.ONE_TURN_WINS: 0.1, measures.EARLY_WINS: 0.01}
LEADERS = (measures.FIRST_LEADER_WINS, measures.FAVOURITE_WINS)
RUNAWAY = 0.5  # of the way from a fair share to certainty
NEXT_TO_NOTHING = 0.08  # a mechanic's worth, as a part of a fair share
TITLES = {
    measures.CAPPED: "games hit the round cap",
    measures.STALLED: "play stalls",
    measures.ONE_TURN_WINS: "games are won in one turn",
    measures.EARLY_WINS: "games are won before everyone has moved",
    measures.FIRST_LEADER_WINS: "the first to lead runs away",
    measures.FAVOURITE_WINS: "the half-time favourite runs away",
    measures.MECHANICS: "{} is worth nothing",
}

HELD, FAILED, OPEN = "held", "did not hold", "too close to call"
VERDICTS = FIXED, BETTER, TOO_FEW, UNCHANGED, WORSE = "fixed", "better", "too few games", "unchanged", "worse"
SMALL_CHANGE, SMALL_PART = 0.03, 1 / 3  # a flaw is unchanged if a change of this size, or part of it, is ruled out


class Claim(NamedTuple):
    """That a measure lies beyond a bound: above it, or below with a `sign` of -1. A win rate's is its fair share."""

    group: Group
    name: str
    bound: float
    sign: int = 1
    tier: int = MAIN

    @property
    def title(self) -> str:
        if not self.group.subject:
            return TITLES[self.group].format(self.name)
        subject = self.group.subject.format(measures.spoken(self.group, self.name))
        return f"{subject} is {'favoured' if self.sign > 0 else 'at a disadvantage'}"

    @property
    def tolerance(self) -> float:
        return TOLERANCES[self.tier] if self.group.subject else 0.0

    def estimate(self, totals: Totals, variant: int) -> Estimate | None:
        sums = totals.sums[self.tier][variant].get(self.group.key)
        return sums.estimate(self.name) if sums else None

    def size(self, value: float) -> float:
        """Say how bad a value is. A win rate is as bad on the other side of fair."""
        return abs(value - self.bound) if self.group.subject else self.sign * (value - self.bound)

    def beyond(self, estimate: Estimate, confidence: float = CONFIDENCE) -> list[float]:
        """Give the least and the most by which it may lie beyond the bound."""
        return sorted(self.sign * (end - self.bound) for end in estimate.interval(confidence))

    def outcome(self, totals: Totals, variant: int) -> str:
        least, most = self.beyond(estimate) if (estimate := self.estimate(totals, variant)) else (0, 0)
        return HELD if least > 0 else FAILED if most < 0 else OPEN


def limits_of(groups: Mapping[str, Sums], players: int, tier: int) -> Iterator[Claim]:
    """Give each share that has a limit, as the claim that it is over it."""
    limits = LIMITS | dict.fromkeys(LEADERS, 1 / players + RUNAWAY * (1 - 1 / players))
    return (Claim(group, "", limit, 1, tier) for group, limit in limits.items() if group.key in groups)


def win_rates_in(groups: Mapping[str, Sums]) -> list[Sums]:
    return [sums for sums in groups.values() if sums.group.subject and sums.group.unit == "share"]


def flaws_of(totals: Totals) -> list[list[Claim]]:
    """Find each variant's flaws. If every win rate were fair, one study in twenty at most would name one."""
    rates = sum(len(sums.names) for tier in TIERS for groups in totals.sums[tier] for sums in win_rates_in(groups))
    return [
        [flaw for tier in TIERS for flaw in _flaws(totals, variant, tier, corrected(rates))]
        for variant in range(len(totals.conditions))
    ]


def _flaws(totals: Totals, variant: int, tier: int, confidence: float) -> Iterator[Claim]:
    groups, players = totals.sums[tier][variant], totals.conditions[variant].game.players
    over = [claim for claim in limits_of(groups, players, tier) if claim.outcome(totals, variant) == HELD]
    if totals.is_mostly_capped(variant):
        yield from (claim for claim in over if claim.group is measures.CAPPED)
        return
    for sums in win_rates_in(groups):
        unfair = {
            claim: round(claim.size(estimate.value), 6)
            for name, estimate in sums.estimates().items()
            for claim in (Claim(sums.group, name, sums.par[name], sign, tier) for sign in (1, -1))
            if claim.beyond(estimate, confidence)[0] > 0 and claim.size(estimate.value) > claim.tolerance
        }
        if unfair:  # the worst stands for them all, and of two equal gaps, as between two sides, the favoured one's
            yield max(unfair, key=lambda claim: (unfair[claim], claim.sign))
    yield from over
    worths = groups[measures.MECHANICS.key].estimates() if measures.MECHANICS.key in groups else {}
    dead = [name for name, worth in worths.items() if is_dead(worth, 1 / players)]
    for name in sorted(dead, key=lambda name: worths[name].interval()[1]):
        yield Claim(measures.MECHANICS, name, NEXT_TO_NOTHING / players, -1)


def is_dead(worth: Estimate, par: float) -> bool:
    low, high = worth.interval()
    return low <= 0 and high < NEXT_TO_NOTHING * par


def verdict(totals: Totals, flaw: Claim, variant: int, was_found: bool, confidence: float) -> str:
    """Judge a variant against its baseline, where the flaw `was_found` or else is new."""
    reference = totals.references[variant]
    ours, theirs = flaw.estimate(totals, variant), flaw.estimate(totals, reference)
    is_capped = any(map(totals.is_mostly_capped, (variant, reference))) and flaw.group is not measures.CAPPED
    if not (ours and theirs) or is_capped:
        return TOO_FEW
    own, other = (totals.sums[flaw.tier][number][flaw.group.key] for number in (variant, reference))
    own_flaw = flaw._replace(bound=own.par[flaw.name]) if flaw.group.subject else flaw
    before = (
        flaw._replace(bound=other.par[flaw.name]).size(theirs.value) if flaw.group.subject else flaw.size(theirs.value)
    )
    size, most = own_flaw.size(ours.value), max(map(own_flaw.size, ours.interval()))
    if was_found and size <= flaw.tolerance and most <= (max(flaw.tolerance, before / 2) if flaw.group.subject else 0):
        return FIXED
    if not was_found and max(most, before) <= flaw.tolerance:
        return UNCHANGED
    paired = own.difference(other, flaw.name)
    has_crossed = flaw.group.subject and (ours.value > own.par[flaw.name]) != (theirs.value > other.par[flaw.name])
    variance = paired.variance if paired and not has_crossed else ours.variance + theirs.variance
    low, high = Estimate(size - before, variance, min(ours.games, theirs.games)).interval(confidence)
    if high < 0 or low > 0:
        return BETTER if high < 0 else WORSE
    is_small = max(-low, high) <= max(SMALL_CHANGE, SMALL_PART * before)
    return UNCHANGED if is_small else TOO_FEW
