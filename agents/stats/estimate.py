"""A figure with its interval and its games, and how to get one from games that share their luck within a deal."""

import functools
import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from gamecore.compiler import Array

CONFIDENCE = 0.95
POWER = 0.8
NO_VARIANCE = 1e-12
FEWEST_FOR_A_MEAN = 10  # deals with a win, and with a loss
FEWEST_FOR_WILSON = 20  # likewise
# As if two more games had differed by one, one each way: what was never seen is not thereby impossible.
UNSEEN_GAMES = 2


class Estimate(NamedTuple):
    """A share has Wilson's interval, since a t-interval fails near 0 and 1. Any other figure has a t-interval."""

    value: float
    variance: float
    games: int  # the independent ones that bear on it; where games share a deal, the deals
    is_share: bool = False
    is_rare: bool = False  # few deals had a win, or few a loss
    is_without_luck: bool = False  # a win rate from results that may lie outside 0 to 1

    @property
    def error(self) -> float:
        is_exact = self.varies_as_share or self.is_without_luck
        return math.sqrt(self.variance + (0 if is_exact else UNSEEN_GAMES / self.games**2))

    @property
    def varies_as_share(self) -> bool:
        return self.is_share and 0 < self.value < 1 and self.variance > NO_VARIANCE / self.games

    def interval(self, confidence: float = CONFIDENCE) -> tuple[float, float]:
        if not self.is_share:
            reach = critical_value(confidence, self.games) * self.error
            return self.value - reach, self.value + reach
        if not self.varies_as_share:
            return wilson_interval(self.value, self.games, confidence)
        size = self.value * (1 - self.value) / self.variance  # of the independent games that would vary as much
        return self._cautious(size, confidence) if self.is_rare else wilson_interval(self.value, size, confidence)

    def _cautious(self, size: float, confidence: float) -> tuple[float, float]:
        """So few deals may hide how much luck a deal shares. The sample size then allows for one more deal whose
        games all end alike, and the interval is Clopper and Pearson's."""
        from scipy.special import betaincinv  # slow to import

        rate, deals = self.value, self.games
        size = min(size, deals * (deals * rate * (1 - rate) + 1) / (deals**2 * self.variance + 1))
        wins, losses, tail = size * rate, size * (1 - rate), (1 - confidence) / 2
        return float(betaincinv(wins, losses + 1, tail)), float(betaincinv(wins + 1, losses, 1 - tail))

    def detectable(self, confidence: float) -> float:
        """Give the true size that a test at this confidence would find four times in five."""
        return (critical_value(confidence, self.games) + NormalDist().inv_cdf(POWER)) * self.error

    def as_rate(self) -> tuple[float, float, float]:
        """Give a win rate and the two ends of its interval, as results hold them."""
        rate, low, high = (min(max(end, 0.0), 1.0) for end in (self.value, *self.interval()))
        return rate, low, high


@functools.lru_cache(maxsize=4096)
def critical_value(confidence: float, games: int) -> float:
    from scipy.special import stdtrit  # slow to import

    return float(stdtrit(games - 1, (1 + confidence) / 2))


def wilson_interval(rate: float, sample_size: float, confidence: float = CONFIDENCE) -> tuple[float, float]:
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    pull = z * z / sample_size
    centre = (rate + pull / 2) / (1 + pull)
    half_width = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull)
    return max(0.0, min(rate, centre - half_width)), min(1.0, max(rate, centre + half_width))


def rate_over_deals(by_deal: Array) -> Estimate:
    """Estimate a win rate from each deal's mean result, which lies between 0 and 1."""
    return ratio_over_deals(by_deal, np.ones(len(by_deal)))


def ratio_over_deals(parts: Array, wholes: Array) -> Estimate:
    """As `rate_over_deals`, where deals differ in how much they count: each has a part of its own whole."""
    parts, wholes = parts[wholes > 0], wholes[wholes > 0]
    ratio = min(1.0, float(parts.sum() / wholes.sum()))
    variance = _variance_of_mean((parts - ratio * wholes) / wholes.mean())
    return Estimate(ratio, variance, len(parts), is_share=True, is_rare=_rarer(parts, wholes) < FEWEST_FOR_WILSON)


def mean_over_deals(by_deal: Array, plain: Array) -> Estimate:
    """Estimate a win rate from results with the luck taken out.

    With too few deals, or too few wins or losses, for a t-interval to hold, it is the `plain` results' rate.
    """
    if _rarer(plain, 1) < FEWEST_FOR_A_MEAN or np.var(by_deal) <= NO_VARIANCE:
        return rate_over_deals(plain)
    return Estimate(float(np.mean(by_deal)), _variance_of_mean(by_deal), len(by_deal), is_without_luck=True)


def _rarer(parts: Array, wholes: Array | int) -> int:
    """Count the deals with a win or those with a loss, whichever are fewer."""
    return int(min(np.count_nonzero(parts), np.count_nonzero(parts < wholes)))


def _variance_of_mean(by_deal: Array) -> float:
    return float(np.var(by_deal, ddof=1)) / len(by_deal) if len(by_deal) > 1 else 0.0
