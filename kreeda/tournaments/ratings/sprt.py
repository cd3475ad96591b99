"""A sequential probability ratio test on the mean of scores between 0 and 1."""

import math
from dataclasses import dataclass, field

import numpy as np

from gamecore.compiler import Array

# The variance is measured as if there had also been one clean loss and one clean win, so that
# a few like results at the start cannot settle the test.
PRIOR_SCORES = (0.0, 1.0)


@dataclass
class Sprt:
    """Tests a mean of `mean_0` against a higher `mean_1`, with the scores' own variance (a generalised SPRT)."""

    mean_0: float
    mean_1: float
    alpha: float  # the chance of accepting `mean_1` when `mean_0` holds
    beta: float  # and the reverse
    count: int = 0
    log_ratio: float = 0.0
    accepted: int | None = None  # 0 or 1, once the test has stopped
    _sums: Array = field(default_factory=lambda: np.zeros(2), repr=False)  # of the scores, and of their squares

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def add(self, scores: Array) -> int:
        """Take scores one by one, up to the one that settles the test, and say how many were taken."""
        counts = self.count + np.arange(1, len(scores) + 1)
        sums, squares = self._sums[:, None] + np.cumsum([scores, scores**2], axis=1)
        padded, prior = counts + len(PRIOR_SCORES), sum(PRIOR_SCORES)
        variances = (squares + prior) / padded - ((sums + prior) / padded) ** 2
        ratios = (self.mean_1 - self.mean_0) * (sums - counts * (self.mean_0 + self.mean_1) / 2) / variances
        lower, upper = self.bounds
        settled = np.flatnonzero((ratios <= lower) | (ratios >= upper))
        last = int(settled[0]) if len(settled) else len(scores) - 1
        self.count, self.log_ratio = int(counts[last]), float(ratios[last])
        self._sums = np.array([sums[last], squares[last]])
        if len(settled):
            self.accepted = int(self.log_ratio > 0)
        return last + 1
