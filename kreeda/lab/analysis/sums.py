"""Running sums over independent games, and the estimates and paired differences that follow from them.

Errors come from the delta method. The sums have a fixed size, so more games need no more memory.
"""

import math

import numpy as np

from agents.stats.estimate import CONFIDENCE, NO_VARIANCE, Estimate
from gamecore.compiler import Array
from kreeda.lab.analysis.measures import Series

FEWEST_GAMES = 2
GAMES_TO_SHOW_ALL = 50  # so many deal out every colour that is in play
FEW_FITS_FACTOR = (3.18 / 1.96) ** 2  # two fits tell little of their spread: Student's t, as for four seats


def corrected(comparisons: int) -> float:
    """Give the confidence at which so many intervals all hold with 95% certainty (Bonferroni)."""
    return 1 - (1 - CONFIDENCE) / max(1, comparisons)


class Sums:
    """All that is kept of one group under one variant, and of how it moves with the baseline's."""

    def __init__(self, first: Series, fits: int = 1) -> None:
        self.group, self.names = first.group, first.names
        self.par = dict(zip(first.names, first.par.tolist(), strict=True))
        self.games = 0
        self._places = {name: place for place, name in enumerate(self.names)}
        self._used = np.zeros(len(self.names), np.int64)
        self._totals = np.zeros((len(self.names), 2))
        self._of_odd_games = np.zeros((len(self.names), 2)) if fits > 1 else None  # which the second fit played
        self._products, self._with_baseline = np.zeros((2, len(self.names), 2, 2))

    def add(self, series: Series, baseline: Series | None = None) -> None:
        """Add a batch of games, and the baseline's games of the same numbers."""
        pairs = series.pairs
        if self._of_odd_games is not None:
            self._of_odd_games += pairs[1 - self.games % 2 :: 2].sum(axis=0)
        self.games += len(pairs)
        self._used += series.counted.sum(axis=0)
        self._totals += pairs.sum(axis=0)
        self._products += _products(pairs, pairs)
        if baseline is not None and self.group.compared:
            shared = [name for name in self.names if name in baseline.names]
            here, there = [self._places[name] for name in shared], [baseline.names.index(name) for name in shared]
            self._with_baseline[here] += _products(pairs[:, here], baseline.pairs[:, there])

    def estimate(self, name: str = "") -> Estimate | None:
        """Give None for what too few games have shown."""
        place = self._places.get(name)
        if place is None or self._used[place] < FEWEST_GAMES:
            return None
        value, slope = self._linearised(place)
        variance = max(0.0, float(slope @ self._covariance(place) @ slope)) + self._luck_of_the_fit(place)
        is_share = self.group.unit == "share"
        return Estimate(min(max(value, 0.0), 1.0) if is_share else value, variance, int(self._used[place]), is_share)

    def lacks(self, name: str) -> bool:
        """Whether a seat, colour or side takes no part under these rules."""
        return name not in self._places or (self.games >= GAMES_TO_SHOW_ALL and not self._used[self._places[name]])

    def estimates(self) -> dict[str, Estimate]:
        return {name: estimate for name in self.names if (estimate := self.estimate(name))}

    def share_of_all_games(self, name: str) -> Estimate:
        """Give the mean of x alone, such as a win rate with capped games in the denominator."""
        place = self._places[name]
        share = min(max(float(self._totals[place, 0] / self.games), 0.0), 1.0)  # without luck it may lie outside
        return Estimate(share, self._covariance(place)[0, 0], self.games, True)

    def difference(self, baseline: "Sums", name: str = "") -> Estimate | None:
        """Subtract the baseline, game by game. Each side is first measured from its own fair value."""
        ours, theirs = self.estimate(name), baseline.estimate(name)
        if ours is None or theirs is None:
            return None
        here, there = self._places[name], baseline._places[name]
        shared = self._centred(self._with_baseline[here], self._totals[here], baseline._totals[there])
        covariance = float(self._linearised(here)[1] @ shared @ baseline._linearised(there)[1])
        return Estimate(
            ours.value - theirs.value - (self.par[name] - baseline.par[name]),
            max(0.0, ours.variance + theirs.variance - 2 * covariance),
            min(ours.games, theirs.games),
        )

    def _luck_of_the_fit(self, place: int) -> float:
        """Estimate the variance that the choice of two fits adds: a quarter of their squared gap, less the games' part.

        Seats, colours and sides pool theirs.
        """
        odd = self.games // 2
        if self._of_odd_games is None or odd < FEWEST_GAMES:
            return 0.0
        even, excess = self.games - odd, []
        for one in np.flatnonzero(self._used >= FEWEST_GAMES).tolist() if self.group.subject else [place]:
            slope = self._linearised(one)[1]
            gap = slope @ (self._of_odd_games[one] / odd - (self._totals[one] - self._of_odd_games[one]) / even)
            excess.append(gap**2 - slope @ self._covariance(one) @ slope * self.games**2 / (odd * even))
        return FEW_FITS_FACTOR * max(0.0, float(np.mean(excess)) / 4)

    def _linearised(self, place: int) -> tuple[float, Array]:
        """Give the measure, and its slope against the means of x and y."""
        x, y = (self._totals[place] / self.games).tolist()
        if self.group.estimator == "ratio":
            return x / y, np.array([1 / y, -x / y**2])
        if self.group.estimator == "spread":
            spread = math.sqrt(max(0.0, y - x * x))
            return spread, np.array([-x, 0.5]) / spread if spread else np.zeros(2)
        covariance = self._covariance(place)
        share_of_luck = float(covariance[0, 1] / covariance[1, 1]) if covariance[1, 1] > NO_VARIANCE else 1.0
        return x - share_of_luck * y, np.array([1, -share_of_luck])

    def _covariance(self, place: int) -> Array:
        return self._centred(self._products[place], self._totals[place], self._totals[place])

    def _centred(self, products: Array, left: Array, right: Array) -> Array:
        """Turn sums of products into the covariances of the means."""
        return (products - np.outer(left, right) / self.games) / (self.games * max(1, self.games - 1))


def _products(left: Array, right: Array) -> Array:
    return np.array([[(left[..., i] * right[..., j]).sum(axis=0) for j in (0, 1)] for i in (0, 1)]).transpose(2, 0, 1)
