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
    measures.ENDLESS: "a turn can be endless",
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

    def under(self, totals: Totals, variant: int) -> "Claim":
        """A fair share depends on the table."""
        return (
            self._replace(bound=totals.sums[self.tier][variant][self.group.key].par[self.name])
            if self.group.subject
            else self
        )

    def size(self, value: float) -> float:
        return self.sign * (value - self.bound)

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
    """Find each variant's flaws."""
    return [[flaw for tier in TIERS for flaw in _flaws(totals, n, tier)] for n in range(len(totals.conditions))]


def has_flaw(totals: Totals, flaw: Claim, variant: int) -> bool:
    """If every win rate were fair, one study in twenty at most would find that one is not."""
    estimate = flaw.estimate(totals, variant)
    if flaw.group is measures.ENDLESS:  # one game proves it
        return bool(estimate and estimate.value > 0)
    if estimate is None or (totals.is_mostly_capped(variant) and flaw.group is not measures.CAPPED):
        return False
    if flaw.group is measures.MECHANICS:
        return is_dead(estimate, 1 / totals.conditions[variant].game.players)
    if not flaw.group.subject:
        return flaw.outcome(totals, variant) == HELD
    rates = sum(len(sums.names) for tier in TIERS for groups in totals.sums[tier] for sums in win_rates_in(groups))
    flaw = flaw.under(totals, variant)
    return flaw.beyond(estimate, corrected(rates))[0] > 0 and flaw.size(estimate.value) > flaw.tolerance


def _flaws(totals: Totals, variant: int, tier: int) -> Iterator[Claim]:
    groups, players = totals.sums[tier][variant], totals.conditions[variant].game.players
    for sums in win_rates_in(groups):
        gaps = {name: round(estimate.value - sums.par[name], 6) for name, estimate in sums.estimates().items()}
        # The worst comes first, and of two equal gaps, as between two sides, the favoured one's.
        claims = [
            Claim(sums.group, name, sums.par[name], 1 if gaps[name] > 0 else -1, tier)
            for name in sorted(gaps, key=lambda name: (-abs(gaps[name]), -gaps[name]))
        ]
        explained = 0.0  # what one wins too often, the others lose, and that is no flaw of theirs
        for claim in claims:
            if claim.sign * (gaps[claim.name] - explained) > claim.tolerance and has_flaw(totals, claim, variant):
                explained -= gaps[claim.name] / max(1, len(gaps) - 1)
                yield claim
    worths = groups[measures.MECHANICS.key].estimates() if measures.MECHANICS.key in groups else {}
    by_worth = sorted(worths, key=lambda name: worths[name].interval()[1])
    dead = [Claim(measures.MECHANICS, name, NEXT_TO_NOTHING / players, -1) for name in by_worth]
    claims = [Claim(measures.ENDLESS, "", 0.0, 1, tier), *limits_of(groups, players, tier), *dead]
    yield from (claim for claim in claims if has_flaw(totals, claim, variant))


def is_dead(worth: Estimate, par: float) -> bool:
    low, high = worth.interval()
    return low <= 0 and high < NEXT_TO_NOTHING * par


def verdict(totals: Totals, flaw: Claim, variant: int, confidence: float) -> str:
    """Judge a variant against its baseline, in which the flaw may or may not have been found."""
    reference = totals.references[variant]
    ours, theirs = flaw.estimate(totals, variant), flaw.estimate(totals, reference)
    if flaw.group.subject and (rates := totals.sums[flaw.tier][variant].get(flaw.group.key)) and rates.lacks(flaw.name):
        return FIXED if has_flaw(totals, flaw, reference) else UNCHANGED
    if flaw.group is measures.ENDLESS and ours and theirs:
        return _verdict_on_endless(ours, theirs)
    is_capped = any(map(totals.is_mostly_capped, (variant, reference))) and flaw.group is not measures.CAPPED
    if not (ours and theirs) or is_capped:
        return TOO_FEW
    was_found, own = has_flaw(totals, flaw, reference), flaw.under(totals, variant)
    before, now = flaw.under(totals, reference).size(theirs.value), own.size(ours.value)
    least, most = own.beyond(ours)
    if was_found and flaw.group.subject:  # a win rate is as bad on the other side of fair
        if abs(now) <= flaw.tolerance and max(-least, most) <= min(2 * flaw.tolerance, before):
            return FIXED
        if now < -flaw.tolerance and most < 0:
            return BETTER if -least < before else WORSE
    elif most <= flaw.tolerance:
        return FIXED if was_found else UNCHANGED
    sums = [totals.sums[flaw.tier][number][flaw.group.key] for number in (variant, reference)]
    paired = sums[0].difference(sums[1], flaw.name)
    assert paired
    low, high = paired._replace(value=now - before).interval(confidence)
    if high < 0 and was_found:
        return BETTER
    if low > 0:
        return WORSE
    small = max(min(SMALL_CHANGE, flaw.bound / 2), SMALL_PART * before)
    is_newly_seen = has_flaw(totals, flaw, variant) and not was_found
    return UNCHANGED if max(-low, high) <= small and not is_newly_seen else TOO_FEW


def _verdict_on_endless(ours: Estimate, theirs: Estimate) -> str:
    """One game proves that a turn can be endless, but no game proves that it cannot."""
    if not theirs.value:
        return WORSE if ours.value else UNCHANGED
    if ours.interval()[1] < theirs.interval()[0]:
        return BETTER if ours.value else FIXED
    if ours.interval()[0] > theirs.interval()[1]:
        return WORSE
    return UNCHANGED if ours.value else TOO_FEW
