"""Ratings from a Plackett–Luce model with seat and side effects, and intervals over whole deals.

A seat's strength is the sum of its entrant's, its seat's and its side's, and the chance that it
finishes first among some seats is its share of their exp(strength).
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse, special

from agents.stats.luck import LuckRemover
from gamecore.compiler import Array

ELO_PER_UNIT = 400 / math.log(10)  # 400 points are odds of ten to one
MEAN_RATING = 1500.0
PRIOR_SPREAD = 4.0  # about 700 points: it only keeps finite an entrant that never wins, or always does
RESAMPLES = 2000
MOST_BUNDLES = 2048
ANCHOR_RESULTS = 5  # wins, and losses, that an entrant needs before the scale's centre depends on it
SMALL_SAMPLE = 1.7  # 0.5 for the fit, and 1.2 because t's 97.5% point is about 1.96 (1 + 1.2 / degrees of freedom)
TAILS = (2.5, 97.5)


@dataclass(frozen=True)
class Estimates:
    """Values in rating points, with their resampled copies."""

    values: Array  # [item]
    resampled: Array  # [resample, item]

    @property
    def intervals(self) -> Array:
        """[item]: (value, low, high), at 95%."""
        return np.column_stack([self.values, *np.percentile(self.resampled, TAILS, axis=0)])

    def differ(self, one: int, other: int) -> bool:
        """Say whether the 95% interval of the difference leaves out zero."""
        low, high = np.percentile(self.resampled[:, one] - self.resampled[:, other], TAILS)
        return bool(low > 0 or high < 0)


@dataclass(frozen=True)
class Ratings:
    """Where a seat always plays one side, the seat's effect includes the side's, and the reverse."""

    entrants: Estimates
    seats: Estimates
    sides: Estimates


def fit_ratings(
    seatings: Array,
    scores: Array,
    deals: Array,
    entrants: int,
    sides: Array | None = None,
    ranked: Array | None = None,
    seed: int = 0,
    luck: Array | None = None,
) -> Ratings:
    """Rate the entrants of `seatings` [game, seat] from `scores`, where a higher one finished above a lower.

    `sides` numbers each seat's side from 0. The scale is centred on the `ranked` entrants, by default all.
    `luck` is [game, source, seat], with a mean of zero, and is taken out of the entrants' results.
    """
    players = seatings.shape[1]
    sides = np.zeros_like(seatings) if sides is None else sides
    seats = np.broadcast_to(np.arange(players), seatings.shape)
    side_count = int(sides.max(initial=0)) + 1
    terms = np.stack([seatings, entrants + seats, entrants + players + sides], axis=2)
    model = _Contests(terms, scores, entrants + players + side_count)
    fitted = model.fit()
    owed_to_luck = np.zeros(scores.shape)
    if luck is not None and luck.any():
        owed_to_luck = _owed_to_luck(luck, fitted[seatings], model.surprises(fitted), scores)
    strengths = ELO_PER_UNIT * model.resample(fitted, deals, owed_to_luck, np.random.default_rng(seed))
    of_entrants, of_seats, of_sides = np.split(strengths, [entrants, entrants + players], axis=1)

    together = np.zeros((players, side_count))
    np.add.at(together, (seats, sides), 1)
    seat_totals = of_seats + of_sides @ (together / np.maximum(together.sum(axis=1, keepdims=True), 1)).T
    side_totals = of_sides + of_seats @ (together / np.maximum(together.sum(axis=0), 1))
    anchors = _anchors(seatings, scores, np.arange(entrants) if ranked is None else ranked, entrants)
    return Ratings(_centred(of_entrants, anchors, MEAN_RATING), _centred(seat_totals), _centred(side_totals))


def _owed_to_luck(luck: Array, strengths: Array, surprises: Array, scores: Array) -> Array:
    """[game, seat]: the part of each surprise that luck explains, as a control variate.

    The judge values luck among equals. Taken as a change of strength, it does little for an entrant
    that wins never or always, and a game's parts add up to zero.
    """
    owed, judged = np.zeros(surprises.shape), luck.any(axis=(1, 2))
    chances = special.softmax(strengths[judged], axis=1)[:, None]
    decided = (scores.max(axis=1) > scores.min(axis=1))[judged].mean()  # luck wins no tie
    shifts = decided * scores.shape[1] * luck[judged]
    effects = chances * (shifts - (chances * shifts).sum(axis=2, keepdims=True))
    owed[judged] = LuckRemover().to_subtract(surprises[judged], effects).sum(axis=1)
    return owed


def _centred(strengths: Array, anchors: Array | slice = slice(None), centre: float = 0.0) -> Estimates:
    points = strengths - strengths[:, anchors].mean(axis=1, keepdims=True) + centre
    return Estimates(points[0], points[1:])


def _anchors(seatings: Array, scores: Array, ranked: Array, entrants: int) -> Array:
    """Leave out of the centre those whose rating is all but unbounded, or it would blur everyone's."""
    beaten = scores < scores.max(axis=1, keepdims=True)
    won = ~beaten & beaten.any(axis=1, keepdims=True) & np.isfinite(scores).all(axis=1, keepdims=True)
    wins, losses = (np.bincount(seatings[which], minlength=entrants)[ranked] for which in (won, beaten))
    for enough in (np.minimum(wins, losses) >= ANCHOR_RESULTS, _has_beaten_someone(seatings, scores, ranked)):
        if enough.sum() >= 2:
            return ranked[enough]
    return ranked


def _has_beaten_someone(seatings: Array, scores: Array, ranked: Array) -> Array:
    return np.isin(ranked, seatings[scores > scores.min(axis=1, keepdims=True)])


class _Contests:
    """Games broken into contests, in each of which one seat came first among itself and all below it.

    That is the exact likelihood for a sole winner and for a full ranking. Tied seats, such as a
    team's, share the weight of one contest and are not compared with each other.

    Large products avoid BLAS, whose threads crawl while games keep the cores busy.
    """

    def __init__(self, terms: Array, scores: Array, size: int) -> None:
        below = scores[:, None, :] < scores[:, :, None]
        self._game, winner = np.nonzero(below.any(axis=2))
        self._weight = 1 / (scores[self._game] == scores[self._game, winner, None]).sum(axis=1)
        self._won = np.arange(scores.shape[1]) == winner[:, None]
        self._present = below[self._game, winner] | self._won
        columns = terms[self._game].ravel()
        row_starts = np.arange(0, len(columns) + 1, terms.shape[2])
        # A row for each seat of each contest, which adds up that seat's strength.
        self._design = sparse.csr_array((np.ones(len(columns)), columns, row_starts), (len(row_starts) - 1, size))
        self._size, self._entrants = size, terms[:, :, 0]

    def fit(self) -> Array:
        start = np.zeros(self._size)
        tolerance = {"gtol": 1e-4, "initial_trust_radius": 4.0}
        return optimize.minimize(
            self._loss, start, method="trust-exact", jac=True, hess=self._curvature, options=tolerance
        ).x

    def surprises(self, fitted: Array) -> Array:
        """[game, seat]: the contests that a seat won, less those that it was expected to."""
        by_game = np.zeros(self._entrants.shape)
        np.add.at(by_game, self._game, self._surprise(self._chances(fitted)))
        return by_game

    def resample(self, fitted: Array, deals: Array, owed_to_luck: Array, generator: np.random.Generator) -> Array:
        """Refit without the luck by one Newton step: to all the deals, and then to draws of them."""
        distinct, deal = np.unique(deals, return_inverse=True)
        bundles = max(1, min(len(distinct), MOST_BUNDLES))  # many deals are drawn several at a time
        pulls = self._summed(self._surprise(self._chances(fitted)), deal[self._game] % bundles, bundles)
        games, seats = np.nonzero(owed_to_luck)
        places = deal[games] % bundles, self._entrants[games, seats]
        lucky_pulls = sparse.csr_array((owed_to_luck[games, seats], places), pulls.shape)
        draws = generator.multinomial(bundles, np.full(bundles, 1 / bundles), RESAMPLES) - 1.0
        # Few deals understate their own spread: they lie close to a model that was fitted to them, and
        # call for Student's t. This widening allows for both, and fades as an entrant's deals grow.
        widening = 1 + SMALL_SAMPLE / np.maximum(np.bincount(pulls.indices, minlength=self._size) - 1, 1)
        # Resampling never shows a win to an entrant without one, so each gets one game's doubt besides.
        doubt = generator.normal(0, math.sqrt(0.25 + PRIOR_SPREAD**-2), (RESAMPLES, self._size))
        steps = np.vstack([np.zeros(self._size), widening * (draws @ (pulls - lucky_pulls)) + doubt])
        return fitted + np.einsum("rj,jk->rk", steps - lucky_pulls.sum(axis=0), np.linalg.inv(self._curvature(fitted)))

    def _chances(self, strengths: Array) -> Array:
        seats = np.where(self._present, (self._design @ strengths).reshape(self._won.shape), -np.inf)
        powers = np.exp(seats - seats.max(axis=1, keepdims=True))
        return powers / powers.sum(axis=1, keepdims=True)

    def _surprise(self, chances: Array) -> Array:
        return self._weight[:, None] * (self._won - chances)

    def _loss(self, strengths: Array) -> tuple[float, Array]:
        chances = self._chances(strengths)
        loss = strengths @ strengths / (2 * PRIOR_SPREAD**2) - (self._weight * np.log(chances[self._won])).sum()
        return loss, strengths / PRIOR_SPREAD**2 - self._surprise(chances).ravel() @ self._design

    def _curvature(self, strengths: Array) -> Array:
        chances, contests = self._chances(strengths), np.arange(len(self._won))
        means = self._summed(np.sqrt(self._weight)[:, None] * chances, contests, len(contests))
        squares = self._design.T @ (sparse.diags_array((self._weight[:, None] * chances).ravel()) @ self._design)
        return (squares - means.T @ means).toarray() + np.eye(self._size) / PRIOR_SPREAD**2

    def _summed(self, weights: Array, groups: Array, count: int) -> sparse.csr_array:
        """Add up the design's rows, with `weights` [contest, seat], for each group of contests."""
        places = groups.repeat(weights.shape[1]), np.arange(weights.size)
        return sparse.csr_array((weights.ravel(), places), (count, weights.size)) @ self._design
