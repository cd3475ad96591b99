"""Statistics across a few seeds, as Agarwal and others (2021) advise for reinforcement learning."""

import math
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, stats

from agents.stats.estimate import CONFIDENCE

FEWEST_SEEDS = 5  # with fewer, a bootstrap interval is far too narrow
RESAMPLES = 5000


class Interval(NamedTuple):
    value: Any
    low: Any
    high: Any


def interquartile_mean(scores: ArrayLike) -> Interval:
    """Give the mean of the middle half along the first axis, which is the seeds, with a percentile bootstrap."""
    scores = np.asarray(scores, float)
    resampled = scores[np.random.default_rng(0).integers(len(scores), size=(RESAMPLES, len(scores)))]
    low, high = np.quantile(stats.trim_mean(resampled, 0.25, axis=1), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], 0)
    return Interval(stats.trim_mean(scores, 0.25).tolist(), low.tolist(), high.tolist())


def with_luck_of_deals(across_seeds: Interval, below: float, above: float) -> Interval:
    """Widen an interval by one run's margins. All runs play the same deals, whose luck more seeds do not lessen."""
    value, low, high = across_seeds
    return Interval(
        value, max(0.0, value - math.hypot(value - low, below)), min(1.0, value + math.hypot(high - value, above))
    )


def probability_of_improvement(scores: ArrayLike, others: ArrayLike) -> Interval:
    """Give the chance that a run of one setting beats a run of another, with a tie as half.

    The interval is Newcombe's (2006, method 5). A bootstrap would call it certain whenever no two seeds overlap.
    """
    differences = np.subtract.outer(scores, others)
    seen, z = float((np.sign(differences).mean() + 1) / 2), NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    further = sum(differences.shape) / 2 - 1

    def excess(chance: float) -> float:
        factor = 1 + further * ((1 - chance) / (2 - chance) + chance / (1 + chance))
        return abs(chance - seen) - z * math.sqrt(chance * (1 - chance) * factor / differences.size)

    inside = min(max(seen, 1e-9), 1 - 1e-9)
    return Interval(seen, *(end if seen == end else optimize.brentq(excess, inside, end) for end in (0.0, 1.0)))
