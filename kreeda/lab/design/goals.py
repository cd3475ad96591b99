"""What `tune` aims at: a game without flaws, fairness, a measure made large or small, or one kept within a range."""

import contextlib
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from gamecore.errors import InputError, shorten, unknown
from gamecore.schema import plain_keys, plain_name
from kreeda.lab.analysis import flaws, measures, sentences
from kreeda.lab.analysis.findings import Deviation
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.sums import Sums, corrected
from kreeda.lab.design.lineups import CHECK, MAIN

NO_FLAWS = "no_flaws"
MET, IMPROVED, BORDERLINE, MISSED = "met", "improved", "borderline", "missed"
LARGEST_UNSEEN_GAP = 0.05  # games that could hide a larger one are too few to call anything fair
SIMILAR_LENGTH = 1.5  # times as long as the unchanged game, or as short

# Losses are in points of win rate.
OUT_OF_RANGE = 1000.0  # outweighs any unfairness, so that ranges come first
PER_DOUBLING = 7.0  # of a flaw's excess over its limit
CHANGE_COST = 1.0
TIE_BREAK = 1e-6  # a change's cost beside a measure in other units
WITHIN_TOLERANCE = 0.2  # the weight of a gap that is no flaw
MARGIN = 1.2  # the race keeps this far from a limit, since the planner's figures will differ
CHECK_WEIGHT = 0.5

ALIASES = {"rounds": measures.ROUNDS.key}
NUMBER = r"\s*(\d+(?:\.\d+)?)\s*(%?)\s*"
RANGE = re.compile(rf"{NUMBER}(?:\.{{2,3}}|[-–,…]){NUMBER}")

Measured = Mapping[str, Sums]
Reading = tuple[float, float, float]  # value, low, high


@dataclass(frozen=True)
class Goal(ABC):
    text: str
    group: Group
    name: str = ""

    is_about_a_flaw = False  # it is then asked of middling players too, and only `MET` will do

    @property
    def phrase(self) -> str:
        return self.group.phrase.format(self.name)

    def reading(self, measured: Measured) -> Reading | None:
        estimate = measured[self.group.key].estimate(self.name) if self.group.key in measured else None
        return (estimate.value, *self.group.interval(estimate)) if estimate else None

    def show(self, value: float) -> str:
        return sentences.amount(self.group, value)

    def loss(self, measured: Measured) -> float:
        reading = self.reading(measured)
        return self.loss_at(reading[0]) if reading else OUT_OF_RANGE**2

    @abstractmethod
    def loss_at(self, value: float) -> float:
        """Say how bad a value is: shares count in points, and other measures in their own units."""

    @abstractmethod
    def verdict(self, pick: Reading, baseline: Reading | None) -> str: ...

    def is_contradicted(self, pick: Reading, baseline: Reading | None) -> bool:
        """Whether the second opinion's games speak against the pick."""
        return self.verdict(pick, baseline) in ((MISSED, IMPROVED) if self.is_about_a_flaw else (MISSED,))


class Fair(Goal):
    """Its value is the largest gap between a win rate and its fair share."""

    @property
    def phrase(self) -> str:
        return "the largest gap from a fair share"

    def reading(self, measured: Measured) -> Reading | None:
        if not (gaps := self._gaps(measured)):
            return None
        bounds = [gap.interval(corrected(len(gaps))) for gap in gaps]
        return (
            max(abs(gap.size) for gap in gaps),
            max(max(0.0, low, -high) for low, high in bounds),
            max(max(-low, high) for low, high in bounds),
        )

    def _gaps(self, measured: Measured) -> list[Deviation]:
        sums = measured.get(self.group.key)
        return [Deviation(estimate, sums.par[name]) for name, estimate in sums.estimates().items()] if sums else []

    def show(self, value: float) -> str:
        return f"{100 * value:.1f} points"

    def loss(self, measured: Measured) -> float:
        """Luck alone opens gaps, and wider ones in fewer games, so they are first shrunk by its share (James–Stein)."""
        if not (gaps := self._gaps(measured)):
            return OUT_OF_RANGE**2
        seen, by_luck = sum(gap.size**2 for gap in gaps), sum(gap.estimate.variance for gap in gaps)
        kept = math.sqrt(1 - by_luck / seen) if seen > by_luck else 0.0
        return self.loss_at(kept * max(abs(gap.size) for gap in gaps))

    def loss_at(self, value: float) -> float:
        return 100 * value

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        is_better = baseline is not None and pick[2] < baseline[1]
        if pick[1] > 0:
            return IMPROVED if is_better else MISSED
        if pick[2] > LARGEST_UNSEEN_GAP:
            return IMPROVED if is_better else BORDERLINE
        return MET if is_better or baseline is None or baseline[1] == 0 else BORDERLINE

    def is_contradicted(self, pick: Reading, baseline: Reading | None) -> bool:
        return pick[0] > flaws.TOLERANCES[CHECK] and super().is_contradicted(pick, baseline)


@dataclass(frozen=True)
class FairEnough(Fair):
    """No win rate is a flaw."""

    tolerance: float = 0.0

    is_about_a_flaw = True

    def loss_at(self, value: float) -> float:
        return 100 * (WITHIN_TOLERANCE * value + max(0.0, value - self.tolerance * 2 / 3))  # with a margin

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        if pick[0] > self.tolerance and pick[1] > 0:
            return IMPROVED if baseline is not None and pick[2] < baseline[1] else MISSED
        return MET if pick[0] <= self.tolerance and pick[2] <= 2 * self.tolerance else BORDERLINE


@dataclass(frozen=True)
class Extreme(Goal):
    sign: int = 1  # -1 to make it large

    def loss_at(self, value: float) -> float:
        return self.sign * value * (1 if self.group.unit == "number" else 100)

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        if baseline is not None and self.loss_at(pick[0]) >= self.loss_at(baseline[0]):
            return MISSED
        return IMPROVED if baseline and max(map(self.loss_at, pick)) < min(map(self.loss_at, baseline)) else BORDERLINE

    def is_contradicted(self, pick: Reading, baseline: Reading | None) -> bool:
        return baseline is not None and self.verdict(baseline, pick) == IMPROVED


@dataclass(frozen=True)
class Within(Goal):
    low: float = 0.0
    high: float = 0.0

    def loss_at(self, value: float) -> float:
        return OUT_OF_RANGE * (1 + excess) if (excess := self._excess(value)) else 0.0

    def _excess(self, value: float) -> float:
        return max(0.0, self.low - value, value - self.high) / (self.high or 1)

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        if self.low <= pick[1] and pick[2] <= self.high:
            return MET
        return BORDERLINE if pick[1] <= self.high and self.low <= pick[2] else MISSED


class Limit(Within):
    """A range that a game without flaws keeps. Its loss grows smoothly, so that half a fix counts."""

    is_about_a_flaw = True

    def loss_at(self, value: float) -> float:
        # The limits of a length follow from the same players' games, so those need no margin.
        steepness, margin = (1, MARGIN) if self.group.unit == "share" else (4, 1)
        excess = max(self._excess(value * margin), self._excess(value / margin))
        return PER_DOUBLING * math.log2(1 + steepness * excess)


class Never(Goal):
    """One game proves this flaw. Rules that have no such measure cannot have it."""

    is_about_a_flaw = True

    def reading(self, measured: Measured) -> Reading:
        return super().reading(measured) or (0.0, 0.0, 0.0)

    def loss_at(self, value: float) -> float:
        return OUT_OF_RANGE * (1 + value) if value else 0.0

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        return MISSED if pick[0] else MET


@dataclass(frozen=True)
class Goals:
    """The goals of each tier of players. Their ranges may follow from how the unchanged game goes among them."""

    by_tier: Sequence[Sequence[Goal]]

    @classmethod
    def read(cls, texts: Sequence[object], baseline: Sequence[Measured], players: int) -> "Goals":
        return cls([_read_goals(texts, baseline[n], players, n) if baseline[n] else [] for n in (MAIN, CHECK)])

    @property
    def change_cost(self) -> float:
        return TIE_BREAK if any(isinstance(goal, Extreme) for goal in self.by_tier[MAIN]) else CHANGE_COST

    def losses(self, measured: Sequence[Measured]) -> dict[str, float]:
        """Give each goal's loss, by its measure."""
        losses = {goal.group.measure(goal.name): 0.0 for goals in self.by_tier for goal in goals}
        for goal in self.by_tier[MAIN]:
            losses[goal.group.measure(goal.name)] += goal.loss(measured[MAIN])
        for goal in self.by_tier[CHECK]:
            if goal.is_about_a_flaw:
                losses[goal.group.measure(goal.name)] += CHECK_WEIGHT * goal.loss(measured[CHECK])
        return losses


def _read_goals(texts: Sequence[object], baseline: Measured, players: int, tier: int) -> list[Goal]:
    """Read goals such as "fair_seats", "max:comebacks" and "rounds=8..12". The round cap is always among them."""
    own = [str(text).strip() for text in texts if plain_name(text) != NO_FLAWS]
    goals = []
    for text in own:
        with contextlib.suppress(*() if tier == MAIN else [InputError]):  # some measures are the main players' alone
            goals.append(_read_goal(text, baseline))
    are_all_read = len(goals) == len(own)
    if len(own) < len(texts) or not texts:
        asked = {goal.group for goal in goals}
        goals += [goal for goal in _no_flaws(baseline, players, tier) if goal.group not in asked]
    if are_all_read and all(isinstance(goal, Within) for goal in goals):
        goals.insert(0, Fair("fair_seats", measures.SEATS))
    if all(goal.group is not measures.CAPPED for goal in goals):
        most = flaws.LIMITS[measures.CAPPED]
        goals.append(Within(f"capped=0..{most:.0%}", measures.CAPPED, high=most))
    return goals


def _no_flaws(baseline: Measured, players: int, tier: int) -> Iterator[Goal]:
    for sums in flaws.win_rates_in(baseline):
        yield FairEnough(_fair_name(sums.group), sums.group, tolerance=flaws.TOLERANCES[tier])
    for limit in flaws.limits_of(baseline, players, tier):
        yield Limit(f"{limit.group.key}=0..{limit.bound:.0%}", limit.group, high=limit.bound)
    yield Never("no_endless_turn", measures.ENDLESS)
    rounds, *stuck = (_value(baseline, group) for group in (measures.ROUNDS, measures.CAPPED, measures.STALLED))
    shortest = rounds * (1 - max(stuck)) / SIMILAR_LENGTH  # a game that drags may well get much shorter
    yield Limit("similar_length", measures.ROUNDS, low=shortest, high=rounds * SIMILAR_LENGTH)


def _value(measured: Measured, group: Group) -> float:
    estimate = measured[group.key].estimate() if group.key in measured else None
    return estimate.value if estimate else 0.0


def _fair_name(group: Group) -> str:
    return f"fair_{group.key.removesuffix('_win_rate')}s"


def _read_goal(text: str, measured: Measured) -> Goal:
    fair = {_fair_name(sums.group): sums.group for sums in flaws.win_rates_in(measured)}
    way, colon, measure = text.partition(":")
    if colon and plain_name(way) in ("min", "max"):
        return Extreme(text, *_find_measure(measure, measured.values()), sign=1 if plain_name(way) == "min" else -1)
    measure, equals, bounds = text.partition("=")
    if not equals:
        (name,) = plain_keys({text: None}, fair)
        if name not in fair:
            raise unknown("goal", text, [NO_FLAWS, *fair, "min:MEASURE", "max:MEASURE", "MEASURE=LOW..HIGH"])
        return Fair(name, fair[name])
    group, name = _find_measure(measure, measured.values())
    if not (found := RANGE.fullmatch(bounds)):
        raise InputError(f"goal {shorten(text)}: a range is written as LOW..HIGH, such as rounds=8..12")
    low, high = sorted(float(found[part]) / (100 if found[2] or found[4] else 1) for part in (1, 3))
    if group.unit == "share" and high > 1:
        raise InputError(f"goal {shorten(text)}: a share is written as 0.2..0.3 or as 20..30%")
    return Within(text, group, name, low, high)


def _find_measure(text: str, measured: Iterable[Sums]) -> tuple[Group, str]:
    known = {sums.group.measure(name): (sums.group, name) for sums in measured for name in sums.names}
    (name,) = plain_keys({ALIASES.get(plain_name(text), text): None}, known)
    if name not in known:
        raise unknown("measure", text.strip(), known)
    return known[name]
