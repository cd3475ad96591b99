import itertools
import shutil
from pathlib import Path

import pytest

import kreeda
from gamecore.registry import make_game
from kreeda.lab.design.experiments import Condition
from kreeda.lab.design.search import search
from kreeda.lab.design.variants import Base
from tests.commands import json_of, run

EASY = {"rules": "easy", "players": 2}


def test_the_pick_is_the_exactly_fairest_within_the_range_of_lengths(capsys, tmp_path, monkeypatch):
    thrones = (3, 30, 200)
    for throne in thrones:
        (tmp_path / f"{throne}.toml").write_text(f"throne = {throne}\nevents = []")
    exact = {n: kreeda.solve("ranbhoomi", **EASY, board=tmp_path / f"{n}.toml", exact_finish=False) for n in thrones}
    fitting = [throne for throne in thrones if exact[throne].mean_rounds <= 20]
    assert (
        min(fitting, key=lambda n: exact[n].seat_win_rates[0])
        == 30
        != min(thrones, key=lambda n: exact[n].seat_win_rates[0])
    )

    monkeypatch.chdir(tmp_path)
    command = ["tune", "ranbhoomi", "--rules", "easy", "--players", 2, "--games", 500, "--out", "out"]
    command += ["--set", "exact_finish=false", "--set", "board=3.toml", "--vary", "board=3.toml,30.toml,200.toml"]
    command += ["--goal", "fair_seats", "--goal", "rounds=0..20"]
    result = json_of(capsys, *command)
    assert make_game("ranbhoomi", "out/pick.toml").options.board.throne == result["best"]["board"]["throne"] == 30
    assert [goal["verdict"] for goal in result["goals"]] == ["improved", "met", "met"]
    assert result["confirmed"]
    assert result["confirmation"]["seed"] != result["seed"]
    assert "confirmed by 2,500 new games" in (tmp_path / "out" / "report.html").read_text()

    play = Condition.play
    monkeypatch.setattr(Condition, "play", lambda *call: play(*call) if call[-1] == 2 else pytest.fail("played again"))
    assert json_of(capsys, *command) == result


def test_a_stored_tuning_of_format_1_resumes_with_its_study_and_plays_nothing_again(tmp_path, monkeypatch):
    monkeypatch.setattr("kreeda.lab.report.page._Report.write", lambda _: None)  # plots are slow
    play = Condition.play
    monkeypatch.setattr(Condition, "play", lambda *call: play(*call) if call[-1] == 2 else pytest.fail("played again"))
    out = shutil.copytree(Path(__file__).with_name("samples") / "tuning_v1", tmp_path / "out")
    asked = {"vary": {"exact_finish": [True, False]}, "goal": "min:rounds", "check_with": "none", "games": 4}
    result = kreeda.tune("ranbhoomi", **EASY, board="short", **asked, out=out)
    assert (result.best, len(result.study.games)) == ({"exact_finish": False}, 40)


def test_a_pick_that_owes_its_place_to_luck_is_not_confirmed():
    result = kreeda.tune("ranbhoomi", **EASY, vary={"max_rounds": [500, 600]}, goal="min:ended_by_death", games=200)
    assert not result.confirmed
    assert len(result.trials) == 2


def test_too_few_games_confirm_nothing():
    # The Kaurava wins 59% of these games, which twenty cannot show.
    result = kreeda.tune("ranbhoomi", **EASY, vary={"max_rounds": [500]}, goal=["fair_seats", "capped=0..1"], games=4)
    assert [goal["verdict"] for goal in result.to_json()["goals"]] == ["borderline", "met"]
    assert not result.confirmed
    assert "too few to settle fair_seats" in str(result)


def test_the_search_beats_blind_trials_and_repeats_none():
    tried = []

    def loss_of(changes, game):
        tried.append((changes["move_range"], changes["green_range"]))
        return abs(tried[-1][0] - 14) + abs(tried[-1][1] - 5)

    search(Base("vediic", None, {}), {"move_range": range(1, 21), "green_range": range(1, 21)}, 60, 0, loss_of)
    assert len(set(tried)) == len(tried) == 60
    near = set(itertools.product(range(11, 18), range(2, 9)))
    assert len(near & set(tried)) > 15  # blind trials would put about 7 there


def test_combinations_that_the_game_refuses_are_passed_over():
    tried = []
    space = {"players": [6, 7], "orange": [True, False]}
    search(Base("vediic", None, {}), space, 10, 0, lambda changes, game: tried.append(changes) or 0.0)
    assert len(tried) == 3
    assert {"players": 7, "orange": False} not in tried


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "needs options to search"),
        ("--vary win_cards=0..3", "win_cards"),
        ("--vary win_cards=2,3 --goal fair_seat", "did you mean 'fair_seats'"),
        ("--vary win_cards=2,3 --goal max:comeback", "did you mean 'comebacks'"),
        ("--vary win_cards=2,3 --goal rounds=long", "LOW..HIGH"),
        ("--vary win_cards=2,3 --goal comebacks=20..30", "20..30%"),
        ("--vary win_cards=2,3 --trials 0", "trials"),
    ],
)
def test_a_mistake_is_refused_before_the_search(capsys, tmp_path, arguments, cause):
    status, _, complaint = run(capsys, "tune", "vediic", *arguments.split(), "--out", tmp_path / "out")
    assert status == 2
    assert cause in complaint
    assert not (tmp_path / "out").exists()


def test_promising_trials_play_more_games_and_rows_say_what_they_change():
    space = {"exact_finish": [True, False], "back_jump": ["enemy", "own"]}
    result = kreeda.tune("ranbhoomi", **EASY, vary=space, goal="min:rounds", games=100, check_with="none")
    trials, finalists = (result.to_json()[key] for key in ("trials", "finalists"))
    best_two = sorted(trials, key=lambda trial: trial["loss"])[:2]
    assert [(one["options"], one["games"]) for one in finalists] == [(one["options"], 300) for one in best_two]
    assert result.best == min(finalists, key=lambda trial: trial["loss"])["options"]
    assert all(f">{row}<" in result.page().html() for row in ("no change", "exact_finish=false", "back_jump=own"))


def test_a_pick_whose_games_are_all_capped_says_so_first():
    result = kreeda.tune("ranbhoomi", **EASY, vary="max_rounds=1", games=2, check_with="none")
    assert "10 of 10 games hit the round cap" in str(result).splitlines()[0]
