import math

import numpy as np
import pytest

from agents.play.games import shared_wins
from agents.play.schedule import in_all_rotations
from kreeda.tournaments.ladder.pairings import plan_tables
from kreeda.tournaments.ratings.fitting import fit_ratings
from kreeda.tournaments.ratings.head_to_head import head_to_head
from kreeda.tournaments.ratings.sprt import Sprt
from tests.tournaments.simulation import POINTS, SEAT_POINTS, coverage, performances, share_called_stronger, winners

TRUTH = np.array([-250.0, -100, -20, 20, 100, 250])


def fit(schedule, scores, **more):
    return fit_ratings(schedule.seatings, scores, schedule.deals, schedule.seatings.max() + 1, **more)


@pytest.mark.parametrize("outcome", [winners, np.array], ids=["sole winner", "full ranking"])
def test_ratings_and_seat_effects_recover_the_truth(outcome):
    schedule, performance = performances(TRUTH, 5000, np.random.default_rng(1))
    ratings = fit(schedule, outcome(performance))
    assert ratings.entrants.values == pytest.approx(1500 + TRUTH, abs=15)
    assert ratings.seats.values == pytest.approx(SEAT_POINTS, abs=15)


def test_a_side_that_moves_between_seats_gets_its_own_effect():
    generator = np.random.default_rng(2)
    schedule, performance = performances(TRUTH, 4000, generator)
    sides = generator.random(performance.shape).argsort(axis=1) % 2
    ratings = fit(schedule, winners(performance + 160 * sides / POINTS), sides=sides)
    assert ratings.sides.values == pytest.approx([-80, 80], abs=12)
    assert ratings.entrants.values == pytest.approx(1500 + TRUTH, abs=20)


def test_three_wins_in_four_are_191_points():
    schedule = in_all_rotations(np.arange(2000), np.tile([0, 1], (2000, 1)))
    scores = ((schedule.seatings == 0) ^ (schedule.deals % 4 == 0)[:, None]).astype(float)
    first, second = fit(schedule, scores).entrants.values
    assert first - second == pytest.approx(400 * math.log10(3), abs=0.5)


def test_intervals_cover_the_truth_95_times_in_100_though_a_deals_games_share_their_luck():
    covered, copies_told_apart = coverage(entrants=6, deals=150, tournaments=80, shared_luck=0.9)
    assert 0.92 <= covered <= 0.98
    assert copies_told_apart <= 0.12


def test_playing_each_game_again_with_the_same_result_does_not_narrow_an_interval():
    schedule, performance = performances(TRUTH, 400, np.random.default_rng(3))
    again = np.arange(len(schedule)).repeat(4)
    once, repeated = fit(schedule, winners(performance)), fit(schedule[again], winners(performance)[again])
    assert np.diff(repeated.entrants.intervals[:, 1:]) == pytest.approx(
        np.diff(once.entrants.intervals[:, 1:]), rel=0.1
    )


def test_never_and_always_winning_give_finite_ratings_with_wide_intervals():
    schedule, performance = performances(np.array([-9e3, -50, 0, 0, 0, 50, 9e3]), 1500, np.random.default_rng(4))
    value, low, high = fit(schedule, winners(performance)).entrants.intervals.T
    assert np.isfinite([value, low, high]).all()
    assert (value.argmin(), value.argmax()) == (0, 6)
    assert min((high - low)[[0, 6]]) > 400
    assert max((high - low)[1:6]) < 80  # their doubt does not spread to the others


def test_nothing_but_ties_tells_nobody_apart():
    schedule, performance = performances(TRUTH, 20, np.random.default_rng(5))
    ratings = fit(schedule, 0 * performance).entrants
    assert ratings.values == pytest.approx(1500)
    assert not ratings.differ(0, 5)


def test_an_entrant_that_always_forfeits_does_not_pull_the_others_together():
    schedule, performance = performances(np.append(TRUTH, -1000), 5000, np.random.default_rng(6))
    values = fit(schedule, np.where(schedule.seatings == 6, -np.inf, winners(performance))).entrants.values
    assert values[:6] == pytest.approx(1500 + TRUTH, abs=20)
    assert values[6] < values[0] - 500


@pytest.mark.parametrize(
    ("rewards", "capped", "forfeited", "wins"),
    [
        ([1, -0.5, -0.5], False, [1, 0, 0], [0, 0.5, 0.5]),  # the stand-in won: nobody gains by its seat
        ([-0.5, -0.5, 1], False, [1, 0, 0], [0, 0, 1]),
        ([0, 0, 0], True, [1, 0, 0], [0, 0, 0]),
        ([0, 0, 0], True, [1, 0, 1], [0, 1, 0]),
        ([1, -0.5, -0.5], False, [1, 1, 1], [0, 0, 0]),
    ],
)
def test_a_forfeit_hands_the_win_to_no_seat_in_particular(rewards, capped, forfeited, wins):
    assert shared_wins(np.array([rewards]), np.array([capped]), np.array([forfeited], bool)).tolist() == [wins]


def duels(chance_of_first, deals, seed=0):
    tables = plan_tables(np.zeros(len(chance_of_first), int), 0, deals, 2, seed)
    schedule = in_all_rotations(np.arange(deals), tables)
    won = np.random.default_rng(seed).random(len(schedule)) < chance_of_first[*schedule.seatings.T]
    return head_to_head(schedule.seatings, np.column_stack([won, ~won]) * 1.0, schedule.deals, len(chance_of_first))


def test_rock_paper_and_scissors_are_a_cycle_and_the_one_who_beats_them_all_is_not_in_it():
    chances = np.array([[0.5, 0.7, 0.3, 0.2], [0.3, 0.5, 0.7, 0.2], [0.7, 0.3, 0.5, 0.2], [0.8, 0.8, 0.8, 0.5]])
    table = duels(chances, 3000)
    assert table.cycles() == [[0, 1, 2]]
    assert np.nan_to_num(table.shares, nan=0.5) == pytest.approx(chances, abs=0.05)


def test_luck_alone_makes_no_cycle():
    assert duels(np.full((12, 12), 0.5), 3000).cycles() == []


@pytest.mark.parametrize(("alpha", "beta"), [(0.05, 0.05), (0.02, 0.2)])
def test_the_sequential_test_errs_as_often_as_it_says(alpha, beta):
    assert share_called_stronger(0, 1500, alpha, beta) == pytest.approx(alpha, abs=0.015)
    assert 1 - share_called_stronger(20, 1500, alpha, beta) == pytest.approx(beta, abs=0.3 * beta)


def test_the_sequential_test_stops_at_the_same_score_however_they_are_batched():
    scores = np.random.default_rng(7).binomial(4, 0.55, 3000) / 4
    at_once, singly = Sprt(0.5, 0.53, 0.05, 0.05), Sprt(0.5, 0.53, 0.05, 0.05)
    taken = at_once.add(scores)
    while singly.accepted is None:
        singly.add(scores[singly.count : singly.count + 1])
    assert (at_once.accepted, taken) == (1, singly.count)
    assert at_once.log_ratio >= math.log(19)
