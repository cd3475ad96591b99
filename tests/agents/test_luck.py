"""Luck removal against a game small enough to work out here, and against judges that know nothing."""

import functools

import numpy as np
import pytest

from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.schedule import Schedule
from agents.stats.luck import DICE_IN_PLAY, SETUP_DRAWS, LuckRemover, judge_games
from gamecore.contract import FINISHED
from gamecore.registry import make_game

THRONE = 12


def judged(game, judge, games):
    deals = np.arange(games)
    schedule = Schedule(deals, deals, np.zeros((games, game.players), np.int64))
    outcomes = play_games(game, [entrant("heuristic", game)], schedule, 1, keep_actions=True)
    return outcomes, judge_games(game, judge, 1, deals, outcomes.actions)


@functools.cache
def race(mover, waiter):
    """The chance of the seat that is about to throw, in a race with no events."""
    return np.mean([1 if mover + die >= THRONE else 1 - race(waiter, mover + die) for die in range(1, 7)])


class PerfectJudge:
    def win_chances(self, states):
        chances = np.empty((len(states), 2))
        for row, state in zip(chances, states, strict=True):
            seat = state.turn
            row[seat] = 1 if state.actor == FINISHED else race(int(state.block[seat]), int(state.block[1 - seat]))
            row[1 - seat] = 1 - row[seat]
        return chances


class SuperstitiousJudge:
    def win_chances(self, states):
        return np.sin(states["block"][:, :2]) ** 2 + (states["hand"][:, :2, :5].sum(axis=2) > 1)


def test_a_perfect_judge_leaves_the_exact_win_chance_in_every_game():
    game = make_game("ranbhoomi", "easy", players=2, exact_finish=False, board={"throne": THRONE, "events": []})
    outcomes, found = judged(game, PerfectJudge(), 20)
    assert 0 < outcomes.wins[:, 0].mean() < 1
    assert (outcomes.wins - found.luck[:, DICE_IN_PLAY])[:, 0] == pytest.approx(race(0, 0))
    assert [len(by_round) for by_round in found.chances] == outcomes.rounds.tolist()


@pytest.mark.parametrize("source", [SETUP_DRAWS, DICE_IN_PLAY])
def test_luck_is_zero_on_average_however_poor_the_judge(source):
    _, found = judged(make_game("ranbhoomi", players=2, hand_size=4, board="short"), SuperstitiousJudge(), 2000)
    luck = found.luck[:, source, 0]
    assert luck.std() > 0.2
    assert abs(luck.mean()) < 3.5 * luck.std() / np.sqrt(len(luck))


def test_a_rows_own_result_has_no_say_in_how_much_luck_it_loses():
    generator = np.random.default_rng(0)
    luck, results = generator.normal(size=(100, 2, 1)), generator.normal(size=(100, 1))
    changed = results + 5 * (np.arange(100) == 60)[:, None]
    before, after = (LuckRemover().to_subtract(one, luck) for one in (results, changed))
    assert (before[:61] == after[:61]).all()
    assert (before[-1] != after[-1]).all()


def test_luck_that_is_judged_too_large_or_is_only_noise_is_scaled_down():
    generator = np.random.default_rng(0)
    real, noise, rest = generator.normal(0, [[1], [1], [0.2]], size=(3, 4000))
    luck = np.stack([2 * real, noise], axis=1)[:, :, None]
    assert LuckRemover().without_luck((real + rest)[:, None], luck).std() < 0.26  # unscaled it would be 1.43
