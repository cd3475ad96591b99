"""From the sums to findings: each variant against the baseline, and each seat, colour and card against fairness.

Each of the two lists is corrected as a whole: if nothing in it were real, it would hold a
significant finding in at most one study of twenty.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agents.stats.estimate import CONFIDENCE, Estimate, critical_value
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.sums import corrected
from kreeda.lab.analysis.totals import Totals
from kreeda.lab.design.lineups import CHECK, MAIN

AGREES, DISAGREES, UNSURE, UNCHECKED = "agrees", "disagrees", "unsure", "unchecked"
SAME_SIZE = 0.5  # an effect of less than this part of another does not confirm it


@dataclass(frozen=True)
class Deviation:
    """An estimate, and the value that it would have if nothing were there."""

    estimate: Estimate
    null: float = 0.0

    @property
    def size(self) -> float:
        return self.estimate.value - self.null

    def interval(self, confidence: float) -> tuple[float, float]:
        low, high = self.estimate.interval(confidence)
        return low - self.null, high - self.null

    def sign(self, confidence: float) -> int:
        """Give 0 unless the whole interval lies on one side."""
        low, high = self.interval(confidence)
        return (low > 0) - (high < 0)


@dataclass(frozen=True)
class Finding:
    group: Group
    name: str
    variant: int
    value: float
    reference: float  # the baseline's value, or the fair one
    effect: Deviation
    second_effect: Deviation | None  # with the second tier of agent
    confidence: float
    second_value: float | None = None

    @property
    def significant(self) -> bool:
        return self.effect.sign(self.confidence) != 0

    @property
    def detectable(self) -> float:
        return self.effect.estimate.detectable(self.confidence)

    @property
    def check(self) -> str:
        """The tiers disagree if the gap between them is beyond chance, and one shows no effect or a far smaller.

        They agree wherever a share ends at the same 0% or 100% in both, whatever it began at.
        """
        first, second = self.effect, self.second_effect
        if second is None:
            return UNCHECKED
        if not self.significant and not second.sign(self.confidence):
            return AGREES
        if self.group.unit == "share" and self.value == self.second_value and self.value in (0, 1):
            return AGREES
        reach = critical_value(CONFIDENCE, second.estimate.games) * math.hypot(
            first.estimate.error, second.estimate.error
        )
        is_apart = abs(first.size - second.size) > reach
        if self.significant and second.sign(CONFIDENCE) == first.sign(self.confidence):
            smaller, larger = sorted((abs(first.size), abs(second.size)))
            return DISAGREES if is_apart and smaller < SAME_SIZE * larger else AGREES
        return DISAGREES if is_apart else UNSURE


Question = tuple[Group, str, int]  # a group, a name in it and a variant


def differences(totals: Totals) -> list[Finding]:
    def effect(tier: int, group: Group, name: str, variant: int) -> Deviation | None:
        ours, theirs = (totals.sums[tier][place].get(group.key) for place in (variant, totals.references[variant]))
        difference = ours.difference(theirs, name) if ours and theirs else None
        return Deviation(difference) if difference else None

    def reference(group: Group, name: str, variant: int) -> float:
        return _value(totals, MAIN, group, name, totals.references[variant])

    questions = [one for one in _questions(totals, MAIN) if one[0].compared and one[2] != totals.references[one[2]]]
    return _answers(totals, questions, effect, reference)


def imbalances(totals: Totals) -> list[Finding]:
    def effect(tier: int, group: Group, name: str, variant: int) -> Deviation | None:
        sums = totals.sums[tier][variant].get(group.key)
        estimate = sums.estimate(name) if sums else None
        return Deviation(estimate, reference(group, name, variant)) if estimate else None

    def reference(group: Group, name: str, variant: int) -> float:
        return totals.sums[MAIN][variant][group.key].par[name]

    questions = [one for one in _questions(totals, MAIN) if one[0].subject]
    return _answers(totals, questions, effect, reference)


def _questions(totals: Totals, tier: int) -> list[Question]:
    return [
        (sums.group, name, variant)
        for variant, groups in enumerate(totals.sums[tier])
        for sums in groups.values()
        for name in sums.names
    ]


def _answers(
    totals: Totals,
    questions: Sequence[Question],
    effect: Callable[[int, Group, str, int], Deviation | None],
    reference: Callable[[Group, str, int], float],
) -> list[Finding]:
    answered = [(question, found) for question in questions if (found := effect(MAIN, *question))]
    confidence = corrected(len(answered))
    answers = []
    for asked, found in answered:
        value, second = _value(totals, MAIN, *asked), effect(CHECK, *asked)
        second_value = _value(totals, CHECK, *asked) if second else None
        answers.append(Finding(*asked, value, reference(*asked), found, second, confidence, second_value))
    return answers


def _value(totals: Totals, tier: int, group: Group, name: str, variant: int) -> float:
    estimate = totals.sums[tier][variant][group.key].estimate(name)
    assert estimate is not None
    return estimate.value
