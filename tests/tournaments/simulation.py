"""Entrants of known strength. `python -m tests.tournaments.simulation` runs the long calibration."""

import math

import numpy as np

from agents.play.schedule import in_all_rotations
from kreeda.tournaments.ladder.pairings import plan_tables
from kreeda.tournaments.ratings.fitting import fit_ratings
from kreeda.tournaments.ratings.sprt import Sprt

POINTS = 400 / math.log(10)
SEAT_POINTS = np.array([200.0, 0, -50, -150])


def performances(points, deals, generator, shared_luck=0.5):
    """Give a schedule, and [game, seat] of strength plus Gumbel noise, whose order follows Plackett–Luce.

    A game takes its deal's noise with the chance `shared_luck`, so that games of a deal are not independent.
    """
    players = len(SEAT_POINTS)
    tables = plan_tables(np.zeros(len(points), int), 0, deals, players, int(generator.integers(2**32)))
    schedule = in_all_rotations(np.arange(deals), tables)
    of_deal = generator.gumbel(size=(deals, players))
    # Luck follows the seat in half the deals, which rotations cancel, and the entrant in the others.
    turns = (np.arange(players)[:, None] + np.arange(players)) % players
    follows_entrant = generator.random((deals, 1, 1)) < 0.5
    shared = np.where(follows_entrant, of_deal[:, turns], of_deal[:, None, :]).reshape(-1, players)
    noise = np.where(generator.random((len(shared), 1)) < shared_luck, shared, generator.gumbel(size=shared.shape))
    return schedule, (points[schedule.seatings] + SEAT_POINTS) / POINTS + noise


def winners(performance):
    return (performance == performance.max(axis=1, keepdims=True)).astype(float)


def coverage(entrants, deals, tournaments, seed=0, shared_luck=0.5):
    """Give the share of intervals that hold the truth, and of tournaments that tell two copies apart."""
    generator = np.random.default_rng(seed)
    covered, parted = [], []
    for _ in range(tournaments):
        points = generator.normal(0, 100, entrants)
        points[1] = points[0]
        schedule, performance = performances(points, deals, generator, shared_luck)
        fitted = fit_ratings(schedule.seatings, winners(performance), schedule.deals, entrants).entrants
        _, low, high = fitted.intervals.T
        truth = 1500 + points - points.mean()
        covered.append(np.mean((low <= truth) & (truth <= high)))
        parted.append(fitted.differ(0, 1))
    return float(np.mean(covered)), float(np.mean(parted))


def share_called_stronger(lead, tests, alpha=0.05, beta=0.05, margin=20, games_per_deal=4, seed=0):
    generator = np.random.default_rng(seed)
    accepted = 0
    for _ in range(tests):
        test = Sprt(0.5, 1 / (1 + 10 ** (-margin / 400)), alpha, beta)
        while test.accepted is None:
            test.add(generator.binomial(games_per_deal, 1 / (1 + 10 ** (-lead / 400)), 500) / games_per_deal)
        accepted += test.accepted
    return accepted / tests


if __name__ == "__main__":
    for size in [(6, 250, 400), (6, 15, 400), (50, 2500, 30), (50, 100, 60)]:
        print("entrants, deals, tournaments:", size, "covered, copies told apart:", coverage(*size))
    for alpha, beta in [(0.05, 0.05), (0.01, 0.1)]:
        false_yes, true_yes = (share_called_stronger(lead, 20_000, alpha, beta) for lead in (0, 20))
        print(f"alpha {alpha}, beta {beta}: measured {false_yes:.4f} and {1 - true_yes:.4f}")
