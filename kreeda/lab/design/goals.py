"""What `tune` aims at: fairness, a measure made large or small, or a measure kept within a range."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from gamecore.errors import InputError, shorten, unknown
from gamecore.schema import plain_keys, plain_name
from kreeda.lab.analysis import measures, sentences
from kreeda.lab.analysis.findings import Deviation
from kreeda.lab.analysis.measures import Group
from kreeda.lab.analysis.sums import Sums, corrected

MET, IMPROVED, BORDERLINE, MISSED = "met", "improved", "borderline", "missed"
OUT_OF_RANGE = 1000.0  # outweighs any unfairness, so that ranges come first
MOST_CAPPED = 0.01
LARGEST_UNSEEN_GAP = 0.05  # games that could hide a larger one are too few to call anything fair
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

    def reading(self, measured: Measured) -> Reading | None:
        estimate = measured[self.group.key].estimate(self.name) if self.group.key in measured else None
        return (estimate.value, *estimate.interval()) if estimate else None

    def show(self, value: float) -> str:
        return sentences.amount(self.group, value)

    @abstractmethod
    def loss(self, value: float) -> float:
        """Say how bad a value is: shares count in points, and other measures in their own units."""

    @abstractmethod
    def verdict(self, pick: Reading, baseline: Reading | None) -> str: ...


class Fair(Goal):
    """Its value is the largest gap between a win rate and its fair share."""

    def reading(self, measured: Measured) -> Reading | None:
        sums = measured[self.group.key]
        effects = [Deviation(estimate, sums.par[name]) for name, estimate in sums.estimates().items()]
        bounds = [effect.interval(corrected(len(effects))) for effect in effects]
        if not effects:
            return None
        return (
            max(abs(effect.size) for effect in effects),
            max(max(0.0, low, -high) for low, high in bounds),
            max(max(-low, high) for low, high in bounds),
        )

    def show(self, value: float) -> str:
        return f"{100 * value:.1f} points"

    def loss(self, value: float) -> float:
        return 100 * value

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        is_better = baseline is not None and pick[2] < baseline[1]
        if pick[1] > 0:
            return IMPROVED if is_better else MISSED
        if pick[2] > LARGEST_UNSEEN_GAP:
            return IMPROVED if is_better else BORDERLINE
        return MET if is_better or baseline is None or baseline[1] == 0 else BORDERLINE


@dataclass(frozen=True)
class Extreme(Goal):
    sign: int = 1  # -1 to make it large

    def loss(self, value: float) -> float:
        return self.sign * value * (1 if self.group.unit == "number" else 100)

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        if baseline is None:
            return BORDERLINE
        return IMPROVED if max(map(self.loss, pick)) < min(map(self.loss, baseline)) else MISSED


@dataclass(frozen=True)
class Within(Goal):
    low: float = 0.0
    high: float = 0.0

    def loss(self, value: float) -> float:
        outside = max(self.low - value, value - self.high)
        return OUT_OF_RANGE * (1 + outside / (self.high or 1)) if outside > 0 else 0.0

    def verdict(self, pick: Reading, baseline: Reading | None) -> str:
        if self.low <= max(0.0, pick[1]) and pick[2] <= self.high:
            return MET
        return BORDERLINE if pick[1] <= self.high and self.low <= pick[2] else MISSED


def read_goals(texts: Iterable[object], measured: Measured) -> list[Goal]:
    """Read goals such as "fair_seats", "max:comebacks" and "rounds=8..12". The round cap is always among them."""
    goals = [_read_goal(str(text).strip(), measured) for text in texts]
    if all(isinstance(goal, Within) for goal in goals):
        goals.insert(0, Fair("fair_seats", measures.SEATS))
    if all(goal.group is not measures.CAPPED for goal in goals):
        goals.append(Within(f"capped=0..{MOST_CAPPED:.0%}", measures.CAPPED, high=MOST_CAPPED))
    return goals


def total_loss(goals: Iterable[Goal], measured: Measured) -> float:
    readings = ((goal, goal.reading(measured)) for goal in goals)
    return sum(goal.loss(reading[0]) if reading else OUT_OF_RANGE**2 for goal, reading in readings)


def _read_goal(text: str, measured: Measured) -> Goal:
    groups = [sums.group for sums in measured.values()]
    fair = {f"fair_{group.key.removesuffix('_win_rate')}s": group for group in groups if group.subject}
    way, colon, measure = text.partition(":")
    if colon and plain_name(way) in ("min", "max"):
        return Extreme(text, *_find_measure(measure, measured), sign=1 if plain_name(way) == "min" else -1)
    measure, equals, bounds = text.partition("=")
    if not equals:
        (name,) = plain_keys({text: None}, fair)
        if name not in fair:
            raise unknown("goal", text, [*fair, "min:MEASURE", "max:MEASURE", "MEASURE=LOW..HIGH"])
        return Fair(name, fair[name])
    group, name = _find_measure(measure, measured)
    if not (found := RANGE.fullmatch(bounds)):
        raise InputError(f"goal {shorten(text)}: a range is written as LOW..HIGH, such as rounds=8..12")
    low, high = sorted(float(found[part]) / (100 if found[2] or found[4] else 1) for part in (1, 3))
    if group.unit == "share" and high > 1:
        raise InputError(f"goal {shorten(text)}: a share is written as 0.2..0.3 or as 20..30%")
    return Within(text, group, name, low, high)


def _find_measure(text: str, measured: Measured) -> tuple[Group, str]:
    known = {sums.group.measure(name): (sums.group, name) for sums in measured.values() for name in sums.names}
    (name,) = plain_keys({ALIASES.get(plain_name(text), text): None}, known)
    if name not in known:
        raise unknown("measure", text.strip(), known)
    return known[name]
