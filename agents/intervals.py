"""Win rates with honest intervals, for games that share their luck within a deal."""

import math
from statistics import NormalDist

import numpy as np

from gamecore.compiler import Array

NO_VARIANCE = 1e-12
FEWEST_FOR_A_MEAN = 10  # deals with a win, and with a loss
FEWEST_FOR_WILSON = 20  # likewise


def wilson_interval(rate: float, sample_size: float, confidence: float = 0.95) -> tuple[float, float]:
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    pull = z * z / sample_size
    centre = (rate + pull / 2) / (1 + pull)
    half_width = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull)
    return max(0.0, min(rate, centre - half_width)), min(1.0, max(rate, centre + half_width))


def rate_over_deals(by_deal: Array, confidence: float = 0.95) -> tuple[float, float, float]:
    """Give (rate, low, high) from each deal's mean result, which lies between 0 and 1.

    The Wilson interval's sample size is that of the independent games which would vary as these
    deals do, or the number of deals where they do not vary. A t-interval fails near 0 and 1.
    """
    rate = float(np.mean(by_deal))
    return rate, *_interval(rate, by_deal, min(np.count_nonzero(by_deal), np.count_nonzero(by_deal < 1)), confidence)


def ratio_over_deals(parts: Array, wholes: Array) -> tuple[float, float, float]:
    """As `rate_over_deals`, where deals differ in how much they count: each has a part of its own whole."""
    parts, wholes = parts[wholes > 0], wholes[wholes > 0]
    ratio = min(1.0, float(parts.sum() / wholes.sum()))
    rarer = min(np.count_nonzero(parts), np.count_nonzero(parts < wholes))
    return ratio, *_interval(ratio, (parts - ratio * wholes) / wholes.mean(), rarer)


def _interval(rate: float, by_deal: Array, rarer: int | np.intp, confidence: float = 0.95) -> tuple[float, float]:
    """`rarer` counts the deals with a win or those with a loss, whichever are fewer.

    So few may hide how much luck a deal shares. The sample size then allows for one more deal whose games all
    end alike, and the interval is Clopper and Pearson's.
    """
    deals = len(by_deal)
    variance = float(np.var(by_deal, ddof=1)) if deals > 1 else 0.0
    if variance <= NO_VARIANCE or not 0 < rate < 1:
        return wilson_interval(rate, deals, confidence)
    size = deals * rate * (1 - rate) / variance
    if rarer >= FEWEST_FOR_WILSON:
        return wilson_interval(rate, size, confidence)
    from scipy.special import betaincinv  # slow to import

    size = min(size, deals * (deals * rate * (1 - rate) + 1) / (deals * variance + 1))
    wins, losses, tail = size * rate, size * (1 - rate), (1 - confidence) / 2
    return float(betaincinv(wins, losses + 1, tail)), float(betaincinv(wins + 1, losses, 1 - tail))


def mean_over_deals(by_deal: Array, plain: Array) -> tuple[float, float, float]:
    """Give a win rate with its t-interval, from results with the luck taken out, which may lie outside 0 to 1.

    With too few deals, or too few wins or losses, for that interval to hold, it is the `plain` results' rate.
    """
    from scipy.special import stdtrit  # slow to import

    deals, mean = len(by_deal), float(np.mean(by_deal))
    if min(np.count_nonzero(plain), np.count_nonzero(plain < 1)) < FEWEST_FOR_A_MEAN or np.var(by_deal) <= NO_VARIANCE:
        return rate_over_deals(plain)
    half_width = stdtrit(deals - 1, 0.975) * np.std(by_deal, ddof=1) / math.sqrt(deals)
    rate, low, high = np.clip([mean, mean - half_width, mean + half_width], 0, 1).tolist()
    return rate, low, high
