import numpy as np
import pytest
from scipy import stats

from gamecore.compiler import kernel
from gamecore.contract import DICE
from gamecore.registry import make_game
from gamecore.streams import bot_seed, random_below, random_bits, random_fraction, random_index, stream_start
from gamecore.table import Table

MASK = 2**64 - 1
DRAWS = 60_000
UNLIKELY = 1e-4


def splitmix64(state, count):
    """Steele, Lea and Flood's generator, in Python's own integers."""
    for _ in range(count):
        state = z = (state + 0x9E3779B97F4A7C15) & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        yield z ^ z >> 31


@kernel
def draw_all(streams, weights, bits, dice, fractions, indices):
    for draw in range(len(bits)):
        bits[draw] = random_bits(streams, 0)
        dice[draw] = random_below(streams, 1, 6)
        fractions[draw] = random_fraction(streams, 2)
        indices[draw] = random_index(streams, 3, weights, len(weights))


def draws(seed, weights=(1,)):
    results = [np.empty(DRAWS, kind) for kind in (np.uint64, np.int64, np.float64, np.int64)]
    draw_all(np.full(4, seed, np.uint64), np.array(weights), *results)
    return results


def test_the_generator_gives_splitmix64s_published_values():
    published = [6457827717110365317, 3203168211198807973, 9817491932198370423, 4593380528125082431]
    assert draws(1234567)[0][:4].tolist() == published


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", [0, 2**63, MASK])
def test_it_wraps_round_silently_whether_compiled_or_not(seed):
    stream = np.array([seed], np.uint64)
    expected = list(splitmix64(seed, 50))
    assert [int(random_bits(stream, 0)) for _ in expected] == draws(seed)[0][:50].tolist() == expected


def test_a_die_is_fair_and_has_no_memory():
    dice = draws(1)[1]
    pairs = np.bincount(dice[::2] * 6 + dice[1::2])
    assert len(pairs) == 36
    assert stats.chisquare(pairs).pvalue > UNLIKELY


def test_fractions_are_uniform():
    assert stats.kstest(draws(2)[2], "uniform").pvalue > UNLIKELY


def test_an_index_is_drawn_by_its_weight_and_never_with_a_weight_of_zero():
    counts = np.bincount(draws(3, (0, 1, 0, 2, 7, 0))[3], minlength=6)
    assert not counts[[0, 2, 5]].any()
    assert stats.chisquare(counts[[1, 3, 4]], np.array([0.1, 0.2, 0.7]) * DRAWS).pvalue > UNLIKELY


def test_neighbouring_seeds_games_and_purposes_have_unrelated_streams():
    numbers = np.arange(500)
    starts = np.array([[stream_start(np.uint64(seed), numbers, use) for use in range(10)] for seed in range(10)])
    assert len(np.unique(starts)) == starts.size
    top = (starts >> np.uint64(62)).astype(int)
    for axis in range(3):
        along = np.moveaxis(top, axis, 0)
        assert stats.chisquare(np.bincount((along[::2] * 4 + along[1::2]).ravel())).pvalue > UNLIKELY


def test_two_variants_with_one_seed_throw_the_same_dice_whatever_else_is_drawn():
    def dice(**options):
        table = Table(make_game("ranbhoomi", **options), seed=4)
        table.resolve_chance()
        while len(thrown := [step.choice for step in table.steps if step.actor == DICE]) < 15:
            table.play(table.game.legal_actions(table.state)[0])
        return thrown

    assert dice(players=2, hand_size=0) == dice(players=5)


def test_numpys_global_generator_plays_no_part():
    def opening(global_seed):
        np.random.seed(global_seed)
        table = Table(make_game("ranbhoomi"), seed=4)
        table.resolve_chance()
        return table.steps, np.random.random()

    assert opening(1)[0] == opening(2)[0]
    assert opening(1)[1] == np.random.RandomState(1).random_sample()


def test_each_seat_of_each_game_has_its_own_bot_seed():
    seeds = {bot_seed(seed, game, seat) for seed in (1, 11) for game in (1, 11, 111) for seat in range(7)}
    assert len(seeds) == 2 * 3 * 7
