import numpy as np
import pytest
from scipy import optimize, stats

import agents
from agents.stats.estimate import rate_over_deals, ratio_over_deals, wilson_interval


@pytest.mark.parametrize(("wins", "games"), [(0, 10), (1, 10), (81, 263), (50, 50), (1, 1)])
def test_the_wilson_interval_is_scipys(wins, games):
    expected = stats.binomtest(wins, games).proportion_ci(method="wilson")
    assert wilson_interval(wins / games, games) == pytest.approx((expected.low, expected.high))


def test_the_sample_size_comes_from_the_variance_between_deals():
    # The mean is 1/4 and its variance (10/8) / 39 / 40 = 1/1248, as that of (1/4)(3/4) × 1248 = 234 games.
    def outside(rate):
        return abs(rate - 0.25) - stats.norm.ppf(0.975) * np.sqrt(rate * (1 - rate) / 234)

    expected = 0.25, optimize.brentq(outside, 0, 0.25), optimize.brentq(outside, 0.25, 1)
    assert rate_over_deals(np.array([0, 0.25, 0.25, 0.5] * 10)).as_rate() == pytest.approx(expected)


@pytest.mark.parametrize(("rate", "deals"), [(0, 30), (1, 30), (1 / 3, 30), (0, 1)])
def test_where_deals_do_not_vary_it_is_their_number(rate, deals):
    expected = stats.binomtest(round(rate * deals), deals).proportion_ci(method="wilson")
    assert rate_over_deals(np.full(deals, rate)).as_rate() == pytest.approx((rate, expected.low, expected.high))


def coverage(rate, shared_luck):
    """Simulate matches of 200 deals, in some share of which all four games end alike."""
    rng, matches = np.random.default_rng(0), 1500
    games = rng.random((matches, 200, 4)) < rate
    games = np.where(rng.random((matches, 200, 1)) < shared_luck, games[..., :1], games)
    return np.mean(
        [low <= rate <= high for low, high in (rate_over_deals(one).interval() for one in games.mean(axis=2))]
    )


@pytest.mark.parametrize("rate", [0.1, 0.25, 0.5, 0.9])
@pytest.mark.parametrize("shared_luck", [0, 0.5, 1])
def test_it_covers_the_true_rate_95_times_in_100_however_much_luck_a_deal_shares(rate, shared_luck):
    assert 0.925 < coverage(rate, shared_luck) < 0.975


@pytest.mark.parametrize("rate", [0.01, 0.02, 0.98])
@pytest.mark.parametrize("shared_luck", [0, 0.5, 1])
def test_it_covers_no_less_with_only_a_handful_of_wins_or_losses(rate, shared_luck):
    assert coverage(rate, shared_luck) >= 0.95


def test_a_handful_of_wins_in_single_games_has_the_exact_binomial_interval():
    exact = stats.binomtest(3, 1000).proportion_ci(method="exact")
    won = 1.0 * (np.arange(1000) < 3)
    for found in (rate_over_deals(won).as_rate(), ratio_over_deals(won, np.ones(1000)).as_rate()):
        assert found == pytest.approx((0.003, exact.low, exact.high), rel=0.01)


def test_a_match_counts_deals_and_not_the_games_that_repeat_them():
    result = agents.match("ranbhoomi", ["random"] * 2, rules="easy", games=1000)
    expected = stats.binomtest(round(500 * result.seat_win_rates[0]), 500).proportion_ci(method="wilson")
    assert result.seat_intervals[0] == pytest.approx((expected.low, expected.high), abs=1e-4)
    even = stats.binomtest(250, 500).proportion_ci(method="wilson")
    assert (result.agents[0].low, result.agents[0].high) == pytest.approx((even.low, even.high))
