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
