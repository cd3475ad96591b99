"""The lab's intervals against textbook formulas, simulated truths and the exact solver."""

import numpy as np
import pytest
from scipy import stats

import kreeda
from agents.stats.estimate import Estimate
from kreeda.lab.analysis import measures
from kreeda.lab.analysis.findings import Deviation, Finding
from kreeda.lab.analysis.measures import Series
from kreeda.lab.analysis.sums import Sums, corrected
from tests.lab import calibration


def summed(group, x, y=1, baseline=None):
    """Add games in two uneven batches."""
    y = np.broadcast_to(y, x.shape)
    sums = Sums(Series(group, x, y))
    for part in (slice(7), slice(7, None)):
        sums.add(Series(group, x[part], y[part]), None if baseline is None else Series(group, baseline[part]))
    return sums


def test_a_paired_difference_has_the_paired_t_interval():
    generator = np.random.default_rng(0)
    before = generator.normal(100, 50, 400)
    after = before + generator.normal(3, 10, 400)
    difference = summed(measures.ROUNDS, after, baseline=before).difference(summed(measures.ROUNDS, before))
    assert difference.interval(corrected(5)) == pytest.approx(
        stats.ttest_rel(after, before).confidence_interval(0.99), abs=1e-3
    )


@pytest.mark.parametrize("wins", [0, 3, 500, 1000])
def test_a_rate_has_wilsons_interval(wins):
    expected = stats.binomtest(wins, 1000).proportion_ci(method="wilson")
    assert summed(measures.CAPPED, np.arange(1000) < wins).estimate().interval() == pytest.approx(expected, abs=1e-4)


def test_turns_of_one_game_do_not_count_as_independent():
    held_all_game = np.arange(100) % 2
    low, high = summed(measures.HELD, 50 * held_all_game, 50).estimate().interval()
    assert high - low == pytest.approx(0.19, abs=0.01)  # that of 100 games, not of 5,000 turns


def test_an_adjusted_mean_sheds_shared_luck_and_still_covers_the_truth():
    generator, covered, widths = np.random.default_rng(1), 0, []
    for _ in range(400):
        luck = generator.normal(0, 1, 300)
        given = 0.05 + 0.8 * luck + generator.normal(0, 0.2, 300)
        low, high = summed(measures.CARD_VALUES, given, luck).estimate().interval()
        covered += low <= 0.05 <= high
        widths.append(high - low)
    assert 368 <= covered <= 394
    assert np.mean(widths) < 0.06  # unadjusted it would be 0.19


def test_intervals_hold_the_truth_although_each_fit_has_a_bias_of_its_own():
    """Two fits play the games in turn. Each favours a seat by chance, far more than the games' own luck would."""
    generator, covered = np.random.default_rng(3), {1: 0, 2: 0}
    for _ in range(1000):
        quirks = np.tile(generator.normal(0, 0.03, (2, 4)), (2000, 1))
        chances = 0.25 + quirks - quirks.mean(axis=1, keepdims=True)
        wins = np.diff((generator.random((4000, 1)) < chances.cumsum(axis=1)).astype(int), prepend=0)
        for fits in covered:
            sums = Sums(series := Series(measures.SEATS, wins, 1, "0123", 0.25), fits)
            sums.add(series)
            low, high = sums.estimate("0").interval()
            covered[fits] += low <= 0.25 <= high
    assert covered[1] < 650
    assert 920 <= covered[2] <= 975


def test_an_effect_of_the_detectable_size_is_found_four_times_in_five():
    generator, confidence = np.random.default_rng(2), corrected(10)
    size = Estimate(0, 1 / 500, 500).detectable(confidence)
    samples = (summed(measures.ROUNDS, generator.normal(size, 1, 500)).estimate() for _ in range(500))
    assert 0.75 < np.mean([sample.interval(confidence)[0] > 0 for sample in samples]) < 0.85


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (10, 6, "agrees"),
        (14.9, 1.99, "disagrees"),
        (10, 0, "disagrees"),
        (10, -5, "disagrees"),
        (3, 1.5, "unsure"),
        (0, 1, "agrees"),
        (0, 9, "disagrees"),
    ],
)
def test_the_second_level_confirms_or_contradicts(first, second, expected):
    main, check = (Deviation(Estimate(value, 1.0, 1000)) for value in (first, second))
    assert Finding(measures.ROUNDS, "", 1, first, 0, main, check, 0.99).check == expected


def test_a_rule_set_against_itself_rarely_gives_a_finding():
    # Uncorrected, nearly every one of these studies would report something.
    assert calibration.false_alarms("ranbhoomi", 30, games=200, card_games=0, workers=1) <= 4


def test_intervals_cover_the_exact_values():
    covered = calibration.coverage(40, games=500)
    assert len(covered) == 5
    assert all(runs >= 35 for runs in covered.values()), covered
    assert 184 <= sum(covered.values()) <= 197, covered  # 190 are expected: an interval can be too wide as well


def test_a_planted_imbalance_is_found_at_its_exact_size():
    even = {"throne": 30, "events": []}
    tilted = {"throne": 30, "events": [{"block": block, "side": "pandava"} for block in (3, 12)]}
    easy = {"rules": "easy", "players": 2}
    before, after = (kreeda.solve("ranbhoomi", **easy, board=board).seat_win_rates[1] for board in (even, tilted))
    result = kreeda.study(
        "ranbhoomi", agents="heuristic", **easy, board=even, variants={"tilted": {"board": tilted}}, games=3000
    )
    finding = result.findings.set_index("measure").loc["side_win_rate[pandava]"]
    assert 0 < finding.low < after - before < finding.high
    assert (finding.significant, finding.check) == (True, "agrees")
    assert "rises" in finding.text


def test_variants_share_their_luck_and_no_difference_comes_with_a_size():
    result = kreeda.study("ranbhoomi", agents="heuristic", vary={"max_rounds": [999]}, games=300)
    assert (result.findings.difference == 0).all()
    assert not result.findings.significant.any()
    assert (result.findings.detectable > 0).all()
    assert "no difference was found in 300 games" in str(result)


def test_precision_stops_at_the_first_batch_that_is_narrow_enough():
    result = kreeda.study("ranbhoomi", agents="heuristic", rules="easy", players=2, precision=4)
    # (2 × 1.96)² × 0.59 × 0.41 / 0.04² is about 2,320 games, and a batch has 500.
    assert result.variants.games[0] == 2500
    assert all(high - low <= 0.04 for low, high in result.variants.seat_intervals[0])
    assert "came first" in str(kreeda.study("ranbhoomi", agents="heuristic", rules="easy", precision=1, games=300))
