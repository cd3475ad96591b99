from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy import stats

import agents
from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.schedule import match_schedule
from gamecore import InputError
from gamecore.registry import make_game
from gamecore.table import Table
from tests.core.playing import every_game

EASY = {"rules": "easy"}


class Dawdler:
    """Never donates, so it never wins at Vediic."""

    def act(self, view):
        legal = [action for action in view.action_mask.nonzero()[0] if view.action_names[action] != "donate"]
        return legal[-1]


class Dicer:
    def act(self, view):
        return int(view.rng.choice(view.action_mask.nonzero()[0]))


def timeless(result):
    return replace(result, seconds=0)


@pytest.mark.parametrize(("players", "asked", "played"), [(2, 1, 2), (3, 10, 12), (4, 8, 8), (6, 7, 12)])
def test_games_round_up_to_whole_deals(players, asked, played):
    assert agents.match("ranbhoomi", ["random"] * players, games=asked, **EASY).games == played


def test_each_deal_plays_every_rotation_of_one_seating_and_each_game_has_its_own_number():
    schedule = match_schedule(seed=1, first_deal=5, end_deal=9, players=4)
    assert schedule.deals.tolist() == [deal for deal in range(5, 9) for _ in range(4)]
    assert schedule.game_numbers.tolist() == list(range(20, 36))
    for seatings in schedule.seatings.reshape(4, 4, 4):
        assert sorted(seatings[0]) == [0, 1, 2, 3]
        assert {tuple(row) for row in seatings} == {tuple(np.roll(seatings[0], turn)) for turn in range(4)}


def test_every_seating_is_as_likely_so_neighbours_change():
    drawn = Counter(map(tuple, match_schedule(seed=2, first_deal=0, end_deal=4800, players=4).seatings[::4].tolist()))
    assert set(drawn) == set(permutations(range(4)))
    assert stats.chisquare(list(drawn.values())).pvalue > 1e-4


def test_the_games_of_a_deal_share_their_luck_and_other_deals_do_not():
    # Nobody has a choice in easy Ranbhoomi, so each deal's winning seat is held once by each agent.
    result = agents.match("ranbhoomi", ["random", "greedy"], games=400, **EASY)
    assert [one.win_rate for one in result.agents] == [0.5, 0.5]
    assert 0.45 < result.seat_win_rates[0] < 0.73  # the exact 59.35% ± 4 standard errors of 200 deals


@every_game
def test_the_result_is_that_of_playing_the_schedule_game_by_game(name):
    game, names = make_game(name, players=3), ["random", "heuristic", "greedy"]
    players = [agents.load(one, game) for one in names]
    schedule = match_schedule(seed=3, first_deal=0, end_deal=4, players=3)
    by_agent, by_seat, decisions = np.zeros(3), np.zeros(3), 0
    for deal, number, seating in zip(schedule.deals, schedule.game_numbers, schedule.seatings, strict=True):
        table = Table(game, 3, int(deal), game_number=int(number))
        table.resolve_chance()
        while not table.over:
            table.play(table.ask(players[seating[table.actor]]))
            decisions += 1
        won = game.rewards(table.state) == 1
        by_seat += won
        by_agent[seating] += won
    result = agents.match(game, names, games=12, seed=3)
    assert [one.name for one in result.agents] == names
    assert [one.win_rate for one in result.agents] == pytest.approx(by_agent / 12)
    assert result.seat_win_rates == pytest.approx(by_seat / 12)
    assert result.decisions == decisions


@every_game
def test_the_arena_and_the_table_play_the_same_actions(name):
    game = make_game(name, players=3, max_rounds=40)
    compiled = [entrant(one, game) for one in ("random", "random", "heuristic")]
    one_by_one = [replace(one, compiled=None, bot=one.make) for one in compiled]
    schedule = match_schedule(seed=4, first_deal=0, end_deal=2, players=3)
    fast, slow = (play_games(game, who, schedule, seed=4, keep_actions=True) for who in (compiled, one_by_one))
    np.testing.assert_equal(fast.actions, slow.actions)
    np.testing.assert_equal(fast.rewards, slow.rewards)


@every_game
def test_the_result_depends_on_the_seed_but_not_on_the_workers(name):
    def play(seed, workers):
        return timeless(agents.match(name, ["random", "greedy"], games=600, seed=seed, workers=workers))

    assert play(5, 1) == play(5, 3)
    assert play(5, 1).decisions != play(6, 1).decisions


def test_a_match_without_a_seed_reports_the_one_that_repeats_it():
    first = agents.match("ranbhoomi", ["random", Dicer], games=4, seed=None)
    assert timeless(agents.match("ranbhoomi", ["random", Dicer], games=4, seed=first.seed)) == timeless(first)


def test_capped_games_stay_in_the_denominator():
    result = agents.match("vediic", [Dawdler, "greedy"], games=20, max_rounds=8, win_cards=2)
    assert 0 < result.truncated < 20
    assert [one.win_rate for one in result.agents] == pytest.approx([0, 1 - result.truncated / 20])


def test_a_teams_win_is_split_among_its_seats():
    rates = agents.match("ranbhoomi", ["random"] * 4, games=40, victory="team").seat_win_rates
    assert (rates[0], rates[1], sum(rates)) == pytest.approx((rates[2], rates[3], 1))


def test_in_a_ranking_only_the_first_place_wins():
    rates = agents.match("ranbhoomi", ["random"] * 4, games=4, victory="ranking", **EASY).seat_win_rates
    assert sorted(rates) == [0, 0, 0, 1]


def test_a_bot_is_made_anew_for_each_seat_of_each_game_with_its_own_generator():
    made = []

    class Bot(Dicer):
        def __init__(self):
            self.seats, self.first_draw = set(), None
            made.append(self)

        def act(self, view):
            self.seats.add(view.seat)
            self.first_draw = self.first_draw or view.rng.random()
            return super().act(view)

    agents.match("ranbhoomi", [Bot, Bot, "random"], games=6, **EASY)
    assert [len(bot.seats) for bot in made] == [1] * 12
    assert len({bot.first_draw for bot in made}) == 12


def test_progress_is_reported_up_to_the_whole():
    reports = []
    agents.match("ranbhoomi", ["random"] * 2, games=299, progress=lambda *report: reports.append(report), **EASY)
    assert reports == sorted(reports)
    assert reports[-1] == (300, 300)


@pytest.mark.parametrize(
    ("names", "keys", "cause"),
    [
        ("random", {}, "two agents"),
        (["random", 3], {}, "act"),
        (["random"] * 2, {"players": 3}, "players"),
        (["random"] * 2, {"games": 2.5}, "games"),
        (["random"] * 2, {"games": 10**12}, "games"),
    ],
)
def test_a_bad_call_is_refused(names, keys, cause):
    with pytest.raises(InputError, match=cause):
        agents.match("vediic", names, **keys)


def test_taking_out_luck_narrows_the_interval_round_the_exact_rate():
    plain, judged = (
        agents.match("ranbhoomi", ["random", "greedy"], games=400, remove_luck=wanted, **EASY).seat_intervals[0]
        for wanted in (False, True)
    )
    assert judged[1] - judged[0] < (plain[1] - plain[0]) / 2
    assert abs(sum(judged) / 2 - 0.5935) < judged[1] - judged[0]  # the solver's, within four standard errors
