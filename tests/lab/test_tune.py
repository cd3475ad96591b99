import re
import shutil
from pathlib import Path

import pytest

import kreeda
from gamecore.registry import make_game
from kreeda.lab.design.experiments import Condition
from kreeda.lab.listeners import Group, Listener, Series
from tests.commands import json_of, run

EASY = {"rules": "easy", "players": 2}
SCRIPT = {"agents": "heuristic", "check_with": "none"}


@pytest.fixture(autouse=True)
def no_pictures(monkeypatch):
    monkeypatch.setattr("kreeda.lab.report.page._Report.write", lambda _: None)


def forbid_games(monkeypatch):
    """Only the glimpse of two games may be played, which tells what a game's measures are."""
    play = Condition.play
    monkeypatch.setattr(Condition, "play", lambda *call: play(*call) if call[-1] == 2 else pytest.fail("played again"))


def test_the_pick_is_the_exactly_fairest_within_the_range_of_lengths(capsys, tmp_path, monkeypatch):
    thrones = (3, 30, 200)
    for throne in thrones:
        (tmp_path / f"{throne}.toml").write_text(f"throne = {throne}\nevents = []")
    exact = {n: kreeda.solve("ranbhoomi", **EASY, board=tmp_path / f"{n}.toml", exact_finish=False) for n in thrones}
    fitting = [throne for throne in thrones if exact[throne].mean_rounds <= 20]
    assert min(fitting, key=lambda n: exact[n].seat_win_rates[0]) == 30
    assert min(thrones, key=lambda n: exact[n].seat_win_rates[0]) != 30

    monkeypatch.chdir(tmp_path)
    command = ["tune", "ranbhoomi", "--rules", "easy", "--players", 2, "--games", 500, "--out", "out"]
    command += ["--set", "exact_finish=false", "--set", "board=3.toml", "--vary", "board=3.toml,30.toml,200.toml"]
    command += ["--goal", "fair_seats", "--goal", "rounds=0..20", "--agents", "heuristic"]
    result = json_of(capsys, *command)
    picked = make_game("ranbhoomi", "out/pick.toml").options
    assert (picked.board.throne, picked.exact_finish, picked.players) == (30, False, 2)
    assert (list(result["best"]), result["best"]["board"]["throne"]) == (["board"], 30)
    assert [goal["verdict"] for goal in result["goals"]] == ["improved", "met", "met"]
    assert result["confirmation"]["seed"] != result["seed"]
    assert "2,500 new games" in (tmp_path / "out" / "report.html").read_text()

    forbid_games(monkeypatch)
    assert json_of(capsys, *command) == result


def test_told_nothing_it_makes_the_one_change_that_the_solver_calls_a_fix(tmp_path, monkeypatch):
    before, after = (kreeda.solve("ranbhoomi", **EASY, exact_finish=exact).seat_win_rates[0] for exact in (True, False))
    assert abs(after - 0.5) < 0.025 < 0.08 < before - 0.5
    result = kreeda.tune("ranbhoomi", **EASY, agents="heuristic", games=3000, trials=12, out=tmp_path)
    assert result.best == {"exact_finish": False}
    assert not result.confirmed
    assert "It reaches every goal in 15,000 new games among heuristic players, but" in str(result)
    assert result.to_json()["without"]["exact_finish"]["fair_sides"]["value"] == pytest.approx(before - 0.5, abs=0.03)


def test_by_the_clock_planners_switch_off_a_house_rule_that_spoils_the_game_and_a_second_call_plays_nothing(
    tmp_path, monkeypatch
):
    (tmp_path / "lead.py").write_text("STEPS = 30\n\n\ndef setup_ends(table):\n    table.move_to(0, STEPS)\n")
    asked = {
        **EASY,
        "exact_finish": False,
        "house_rules": tmp_path / "lead.py",
        "minutes": 0.05,
        "out": tmp_path / "out",
    }
    result = kreeda.tune("ranbhoomi", **asked, workers=1)
    assert result.game.house_rules is None
    assert result.study.to_json()["agents"] == ["planner"]
    assert all(fit.games for fit in result.study.analysis.fits)
    forbid_games(monkeypatch)
    assert kreeda.tune("ranbhoomi", **asked, workers=1).to_json() == result.to_json()


def test_a_game_without_flaws_is_left_as_it_is():
    even = {"board": {"throne": 200, "events": []}}
    assert kreeda.solve("ranbhoomi", **EASY, **even).seat_win_rates[0] < 0.525
    result = kreeda.tune("ranbhoomi", **EASY, **even, vary="back_jump=own", games=200)
    assert (result.best, result.confirmed) == ({}, True)


@pytest.mark.parametrize(
    ("players", "doubt"),
    [({"agents": "level:1"}, "only players that have learnt"), ({"check_with": "none"}, "it takes a second opinion")],
)
def test_it_takes_fitted_planners_and_a_second_opinion_to_confirm(players, doubt):
    result = kreeda.tune("ranbhoomi", **EASY, **players, vary="exact_finish=false", goal="min:rounds", games=100)
    assert (result.best, result.confirmed) == ({"exact_finish": False}, False)
    assert doubt in str(result)


def test_the_second_opinion_is_asked_the_goals_that_it_can_measure_and_no_others():
    goals = ["max:long_shot_wins", "rounds=1..99"]
    said = str(kreeda.tune("ranbhoomi", **EASY, vary="exact_finish=false", goal=goals, games=20))
    assert "Among middling players, the mean number of rounds" in said
    assert "fair_seats" not in said


def test_a_pick_among_whose_second_opinion_a_flaw_stands_is_not_confirmed():
    """Those who never counter die on these traps, and those who do have the cards for all of them."""
    traps = [{"block": block, "side": "kaurava", "weapon": "doom", "special": "death"} for block in (3, 9)]
    cards = [{"name": "doom", "level": 1, "copies": 4, "impact": "defensive"}]
    rigged = {"players": 2, "hand_size": 2, "board": {"throne": 200, "events": traps}, "cards": {"cards": cards}}
    result = kreeda.tune(
        "ranbhoomi", **rigged, agents="heuristic", check_with="random", vary="open_hands=true", games=2000
    )
    assert {goal["verdict"] for goal in result.to_json()["goals"]} == {"met"}
    assert not result.confirmed
    assert "among random players it missed" in str(result)


def test_a_stored_tuning_of_format_1_resumes_with_its_study_and_plays_nothing_again(tmp_path, monkeypatch):
    forbid_games(monkeypatch)
    out = shutil.copytree(Path(__file__).with_name("samples") / "tuning_v1", tmp_path / "out")
    asked = {"vary": {"exact_finish": [True, False]}, "goal": "min:rounds", "check_with": "none", "games": 4}
    for _ in range(2):
        result = kreeda.tune("ranbhoomi", **EASY, board="short", **asked, out=out)
        assert (result.best, len(result.study.games)) == ({"exact_finish": False}, 40)


def test_one_that_stopped_before_its_confirmation_goes_on_with_its_script(tmp_path):
    out = shutil.copytree(Path(__file__).with_name("samples") / "tuning_v1", tmp_path / "out")
    shutil.rmtree(out / "confirmation")
    asked = {"vary": {"exact_finish": [True, False]}, "goal": "min:rounds", "check_with": "none", "games": 4}
    assert kreeda.tune("ranbhoomi", **EASY, board="short", **asked, out=out).study.to_json()["agents"] == ["heuristic"]


@pytest.mark.parametrize(
    ("agents", "goal"), [("heuristic,greedy", "max:agent_win_rate[heuristic]"), (None, "max:favourite_changes")]
)
def test_a_goal_may_be_a_measure_that_only_these_players_give_and_trials_are_a_limit(agents, goal):
    vary = {"exact_finish": [False], "back_jump": ["own"], "dice_per_throw": [2]}
    result = kreeda.tune("ranbhoomi", **EASY, agents=agents, vary=vary, goal=goal, trials=3, games=4)
    assert len(result.trials) == 3
    assert result.trials[goal].notna().all()


def test_a_change_that_does_nothing_is_not_made_and_not_confirmed():
    asked = {"vary": {"max_rounds": [500, 600]}, "goal": "min:ended_by_death", "games": 200}
    result = kreeda.tune("ranbhoomi", **EASY, **SCRIPT, **asked)
    assert (result.best, result.confirmed) == ({}, False)
    assert result.trials.max_rounds.tolist() == [1000, 500, 600]


def test_too_few_games_confirm_nothing():
    # The Kaurava wins 59% of these games, which twenty cannot show.
    asked = {"vary": {"max_rounds": [500]}, "goal": ["fair_seats", "capped=0..1"], "games": 4}
    result = kreeda.tune("ranbhoomi", **EASY, **SCRIPT, **asked)
    assert [goal["verdict"] for goal in result.to_json()["goals"]] == ["borderline", "met"]
    assert not result.confirmed
    assert "too few to settle fair_seats" in str(result)


def test_a_long_list_is_searched_in_strides_and_no_value_twice(tmp_path):
    """A throw moves 3.5 blocks, so ten rounds take the faster of two about 37 blocks."""
    empty = {"board": {"throne": 100, "events": []}, "exact_finish": False}
    asked = {"vary": "board.throne=20..250", "goal": "rounds=9.7..10.3", "trials": 25, "games": 300}
    result = kreeda.tune("ranbhoomi", **EASY, **empty, **SCRIPT, **asked)
    assert 35 <= result.best["board.throne"] <= 39
    assert len(result.trials) == result.trials["board.throne"].nunique(dropna=False) == 25


def test_combinations_that_the_game_refuses_are_passed_over():
    result = kreeda.tune("vediic", **SCRIPT, vary={"players": [6, 7], "orange": [False]}, goal="min:rounds", games=2)
    tried = set(zip(result.trials.players, result.trials.orange, strict=True))
    assert tried == {(4, True), (6, True), (7, True), (4, False), (6, False)}


def test_a_negative_measure_keeps_its_sign(monkeypatch):
    edge = Group("edge", "Edge of the second seat", "the edge of the second seat", "points")
    usual = Listener.series

    def series(self, games):
        yield from usual(self, games)
        yield Series(edge, games["wins"][:, 1] - 0.5)

    monkeypatch.setattr(Listener, "series", series)
    result = kreeda.tune("ranbhoomi", **EASY, **SCRIPT, vary="max_rounds=500", goal="max:edge", games=1000)
    told = float(re.search(r"second seat is −([\d.]+) points \(−", str(result))[1])
    assert told == pytest.approx(100 * (kreeda.solve("ranbhoomi", **EASY).seat_win_rates[0] - 0.5), abs=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary win_cards=0..3", "win_cards"),
        ("--goal fair_seat", "did you mean 'fair_seats'"),
        ("--goal max:comeback", "did you mean 'comebacks'"),
        ("--goal rounds=long", "LOW..HIGH"),
        ("--goal comebacks=20..30", "20..30%"),
        ("--trials 0", "trials"),
        ("--minutes 0", "minutes"),
        ("--minutes 5 --retrain 1", "one or the other"),
        ("--set players=2,4", "one table"),
    ],
)
def test_a_mistake_is_refused_before_the_search(capsys, tmp_path, arguments, cause):
    status, _, complaint = run(capsys, "tune", "vediic", *arguments.split(), "--out", tmp_path / "out")
    assert (status, complaint.count("\n"), cause in complaint) == (2, 1, True)
    assert not (tmp_path / "out").exists()


def test_where_every_game_is_capped_that_is_said_before_the_pick():
    result = kreeda.tune("ranbhoomi", **EASY, **SCRIPT, max_rounds=1, vary="back_jump=own", games=2)
    assert "10 of 10 games hit the round cap" in str(result).splitlines()[1]
