"""Win rates with honest intervals, for games that share their luck within a deal."""

import math
from statistics import NormalDist

import numpy as np

from gamecore.compiler import Array

NO_VARIANCE = 1e-12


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
    deals, rate = len(by_deal), float(np.mean(by_deal))
    variance = float(np.var(by_deal, ddof=1)) if deals > 1 else 0.0
    sample_size = deals * rate * (1 - rate) / variance if variance > NO_VARIANCE else deals
    return rate, *wilson_interval(rate, sample_size, confidence)


def percent_range(low: float, high: float) -> str:
    return f"{100 * low:.1f}–{100 * high:.1f}%"


def capped_games(capped: int, games: int) -> str:
    """Say what figures rest on where games hit the round cap. It belongs before them; with none it is empty."""
    if capped == games:
        return f"All {games:,} games hit the round cap, so they show nothing about who is stronger: raise max_rounds."
    return f"{capped:,} of the {games:,} games hit the round cap, and have no winner by the rules." if capped else ""
