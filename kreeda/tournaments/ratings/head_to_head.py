"""How each pair of entrants did against each other, and the cycles that no one ranking can show."""

from dataclasses import dataclass
from itertools import permutations
from statistics import NormalDist

import numpy as np
from scipy.sparse import csgraph

from gamecore.compiler import Array

CYCLE_ERROR = 0.05


@dataclass(frozen=True)
class HeadToHead:
    above: Array  # [one, other]: how often one finished above the other
    variance: Array  # [one, other]: of that count less the reverse, between deals, if the two were equal

    @property
    def apart(self) -> Array:
        """[one, other]: how often the two finished apart."""
        return self.above + self.above.T

    @property
    def shares(self) -> Array:
        """[one, other]: of the times that they finished apart, the share with one above; NaN if never."""
        apart = self.apart
        return np.divide(self.above, apart, out=np.full(apart.shape, np.nan), where=apart > 0)

    def among(self, entrants: Array) -> "HeadToHead":
        return HeadToHead(self.above[np.ix_(entrants, entrants)], self.variance[np.ix_(entrants, entrants)])

    def cycles(self) -> list[list[int]]:
        """Give a shortest cycle from each group in which every entrant beats, and is beaten by, another.

        A lead counts only if it is clear after allowing for the number of pairs (Bonferroni).
        """
        count = len(self.above)
        needed = NormalDist().inv_cdf(1 - CYCLE_ERROR / max(count * (count - 1), 2))
        beats = self.above - self.above.T > needed * np.sqrt(self.variance)
        groups = csgraph.connected_components(beats, connection="strong")[1]
        distances, previous = csgraph.shortest_path(beats, unweighted=True, return_predecessors=True)
        cycles = []
        for group in np.flatnonzero(np.bincount(groups) > 1):
            closes = beats.T & (groups == group)[:, None]  # [first, last]: the last beats the first
            first, last = np.unravel_index(np.where(closes, distances, np.inf).argmin(), beats.shape)
            cycle = [int(last)]
            while cycle[0] != first:
                cycle.insert(0, int(previous[first, cycle[0]]))
            cycles.append(cycle)
        return sorted(cycles)


def head_to_head(seatings: Array, scores: Array, deals: Array, entrants: int) -> HeadToHead:
    found = []
    for seat, other in permutations(range(seatings.shape[1]), 2):
        games = (scores[:, seat] > scores[:, other]) & (seatings[:, seat] != seatings[:, other])
        found.append((seatings[games, seat], seatings[games, other], deals[games]))
    upper, lower, deal = (np.concatenate(part).astype(np.int64) for part in zip(*found, strict=True))
    pairs = entrants * entrants
    above = np.bincount(upper * entrants + lower, minlength=pairs).reshape(entrants, entrants)

    pair = np.minimum(upper, lower) * entrants + np.maximum(upper, lower)
    pairs_by_deal, which = np.unique(deal * pairs + pair, return_inverse=True)
    leads = np.bincount(which, np.where(upper < lower, 1, -1))
    variance = np.bincount(pairs_by_deal % pairs, leads**2, minlength=pairs).reshape(entrants, entrants)
    return HeadToHead(above, variance + variance.T)
