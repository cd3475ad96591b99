import json

import numpy as np
import pytest

import kreeda
from agents.entrants import entrant
from agents.play.games import play_games
from agents.play.schedule import Schedule
from tests.commands import run
from tests.ranbhoomi.scenes import compiled_only, game_with
from tests.ranbhoomi.variants import tiny, wall

KNOWN_ANSWERS = [("enemy", 0.5935), ("own", 0.6079)]
ONE_STEP = {"throne": 2, "events": [{"block": 1, "side": "pandava", "special": "death"}]}


def simulate(game, games):
    """Play games that share no luck."""
    numbers = np.arange(games)
    schedule = Schedule(numbers, numbers, np.zeros((games, game.players), np.int64))
    return play_games(game, [entrant("random", game)], schedule, seed=5)


def agrees(samples, exact):
    return np.all(np.abs(samples.mean(axis=0) - exact) <= 4 * samples.std(axis=0) / len(samples) ** 0.5 + 1e-4)


@compiled_only
@pytest.mark.parametrize(("back_jump", "rate"), KNOWN_ANSWERS)
def test_200_000_two_player_easy_games_agree_with_the_exact_answer(back_jump, rate):
    wins = simulate(game_with(rules="easy", players=2, back_jump=back_jump), 200_000).wins
    assert wins[:, 0].mean() == pytest.approx(rate, abs=3 * (rate * (1 - rate) / 200_000) ** 0.5)


@pytest.mark.parametrize(("back_jump", "rate"), KNOWN_ANSWERS)
def test_the_solver_gives_the_known_answers(back_jump, rate):
    solution = kreeda.solve("ranbhoomi", rules="easy", players=2, back_jump=back_jump)
    assert solution.seat_win_rates == pytest.approx([rate, 1 - rate], abs=5e-5)
    assert (sum(solution.round_chances), solution.capped) == (pytest.approx(1, abs=1e-12), 0)


def test_a_race_for_one_throw_is_geometric():
    # With a 2 the Kaurava wins and with a 1 it dies; the Pandava wins with a 2, or later with a 1 from block 1.
    solution = kreeda.solve("ranbhoomi", players=2, board=ONE_STEP)
    goes_on = 4 / 6 * 5 / 6
    assert solution.seat_win_rates == pytest.approx([3 / 8, 5 / 8])
    assert solution.round_chances[:3] == pytest.approx([(1 - goes_on) * goes_on**n for n in range(3)])
    assert solution.mean_rounds == pytest.approx(1 / (1 - goes_on))
    assert [solution.ends_by_death, *solution.seat_death_rates] == pytest.approx([3 / 8, 3 / 8, 0])
    assert [solution.rounds_quantile(share) for share in (0, 0.44, 0.45, 0.7)] == [1, 1, 2, 3]


def test_nobody_wins_a_capped_game():
    solution = kreeda.solve("ranbhoomi", players=2, board=ONE_STEP, max_rounds=1)
    assert [*solution.seat_win_rates, solution.capped] == pytest.approx([1 / 6, 1 / 6 + 4 / 36, 20 / 36])
    assert solution.round_chances == pytest.approx([1])


def test_a_ranking_that_two_seats_can_never_finish_is_always_capped():
    solution = kreeda.solve("ranbhoomi", players=3, victory="ranking", max_rounds=50, **wall())
    assert [*solution.seat_win_rates, solution.capped, solution.mean_rounds] == pytest.approx([0, 0, 0, 1, 50])


@compiled_only
@pytest.mark.parametrize(
    "options",
    [
        {"players": 6},
        {"players": 6, "victory": "ranking", "board": "short"},
        {"sides": ("pandava", "pandava", "kaurava", "pandava"), "victory": "team", "board": "short"},
        {"players": 3, "exact_finish": False, "back_jump": "own", "max_rounds": 24},
        tiny(hand_size=0, players=5, victory="ranking", max_rounds=9),
    ],
)
def test_the_solver_agrees_with_simulation(options):
    game = game_with(rules="easy", **options)
    solution, played = kreeda.solve(game), simulate(game, 30_000)
    assert agrees(played.wins, solution.seat_win_rates)
    assert agrees(played.capped, solution.capped)
    assert agrees(played.rounds, solution.mean_rounds)
    assert agrees(played.final_states["alive"][:, : game.players] == 0, solution.seat_death_rates)
    median = solution.rounds_quantile(0.5)
    assert agrees(played.rounds <= median, sum(solution.round_chances[:median]))
    assert sum(solution.side_win_rates.values()) + solution.capped == pytest.approx(1)


def test_the_command_prints_json_with_the_version_and_the_options(capsys):
    status, out, _ = run(
        capsys, "solve", "ranbhoomi", "--rules", "easy", "--players", "2", "--set", "back_jump=own", "--json"
    )
    data = json.loads(out)
    assert (status, data["version"], data["options"]["back_jump"]) == (0, kreeda.__version__, "own")
    assert data["seat_win_rates"] == pytest.approx([0.6079, 0.3921], abs=5e-5)


def test_the_command_solves_the_easy_rules_by_default_and_prints_a_table(capsys):
    status, out, _ = run(capsys, "solve", "ranbhoomi", "--set", "sides=kaurava,pandava")
    assert (status, "59.35%" in out, "40.65%" in out) == (0, True, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ranbhoomi", "--rules", "hard"], "these deal 11 each"),
        (["ranbhoomi", "--set", "hand_size=1"], "these deal 1 each"),
        (["vediic", "--rules", "easy"], "not vediic"),
        (["ranbhumi"], "did you mean 'ranbhoomi'"),
    ],
)
def test_what_cannot_be_solved_is_refused_in_one_line(capsys, arguments, cause):
    status, out, err = run(capsys, "solve", *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
