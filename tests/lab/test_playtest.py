"""Playtests of a small race whose flaws are known from its rules."""

import json
import re

import pytest
from scipy.stats import binomtest

import kreeda
from agents.stats.estimate import Estimate
from gamecore.records import load_record
from kreeda.lab.design.experiments import Condition
from kreeda.lab.design.fitting import Fit
from tests.commands import json_of, run

# Half of the first blocks kill a Pandava unless it holds "doom". Nothing calls for "dud".
TRAPS = [{"block": block, "side": "kaurava", "weapon": "doom", "special": "death"} for block in (2, 4, 6)]
CARDS = [{"name": name, "level": 1, "copies": 4, "impact": "defensive"} for name in ("doom", "dud")]
RIGGED = {"players": 2, "hand_size": 2, "board": {"throne": 12, "events": TRAPS}, "cards": {"cards": CARDS}}
QUICK = {"fit_minutes": 0.004, "workers": 1}


@pytest.fixture(scope="module")
def rigged(tmp_path_factory):
    return kreeda.playtest("ranbhoomi", **RIGGED, games=1500, **QUICK, out=tmp_path_factory.mktemp("rigged"))


def test_the_summary_names_the_favoured_side_and_the_dead_card(rigged):
    (favoured,) = [sentence for sentence in rigged.summary if "side is favoured" in sentence]
    assert "kaurava side is favoured" in favoured
    told = float(re.search(r"([\d.]+)%", favoured)[1])
    assert told == pytest.approx(100 * rigged.games.win_0.mean(), abs=4)  # the Kaurava has seat 0
    (dead,) = [sentence for sentence in rigged.summary if "worth nothing" in sentence]
    assert "playing dud" in dead.lower()
    assert "doom" not in dead


def test_a_mechanic_is_worth_what_a_seat_loses_without_it(rigged):
    worths = {one["name"]: one for one in rigged.to_json()["mechanics"]}
    assert worths["playing dud"]["worth"] == pytest.approx(0, abs=0.002)
    assert worths["playing doom"]["low"] > 0.03
    assert worths["countering events"]["worth"] == pytest.approx(worths["playing doom"]["worth"])  # the same bar


def test_each_way_to_win_has_an_example_that_shows_it(rigged):
    ways = rigged.to_json()["how_won"]
    assert sum(way["share"] for way in ways) <= 1 + 1e-9
    assert {"reach the throne", "the last rival dies"} <= {way["pattern"].split(" → ")[-1] for way in ways}
    for way in ways:
        someone_died = not load_record(way["record"]).final_state["alive"][0, :2].all()
        assert someone_died == way["pattern"].endswith("dies")
        counted = len(rigged.games) - 400  # the patterns are found in the first games
        wilson = binomtest(round(way["share"] * counted), counted).proportion_ci(method="wilson")
        assert (way["low"], way["high"]) == pytest.approx(tuple(wilson), abs=0.002)


def test_the_report_opens_with_the_summary_and_then_pictures(rigged):
    report = rigged.report.read_text(encoding="utf-8")
    assert report.index("is favoured") < report.index("<img") < report.index("Has the planner levelled off?")


def test_a_finished_playtest_opens_without_playing_or_training(rigged, monkeypatch):
    monkeypatch.setattr(Condition, "play", lambda *_: pytest.fail("a game was played"))
    monkeypatch.setattr("training.planner.adapt", lambda *_, **__: pytest.fail("trained again"))
    monkeypatch.setattr("kreeda.lab.report.page._Report.write", lambda _: None)
    again = kreeda.playtest("ranbhoomi", **RIGGED, games=1500, **QUICK, out=rigged.report.parent)
    assert json.dumps(again.to_json()) == json.dumps(rigged.to_json())


def test_the_same_minutes_give_the_stored_result_and_more_minutes_add_games(tmp_path, monkeypatch):
    monkeypatch.setattr("kreeda.lab.report.page._Report.write", lambda _: None)
    asked = {"rules": "easy", "players": 2, "board": "short", "fit_minutes": 0, "workers": 1, "out": tmp_path}
    first, again, more = (kreeda.playtest("ranbhoomi", **asked, minutes=one).games for one in (1e-6, 1e-6, 0.01))
    assert first.equals(again)
    assert len(more) > len(first)
    assert more.head(len(first)).equals(first)


def test_intervals_without_luck_are_narrower_and_hold_the_exact_win_rate():
    easy = {"rules": "easy", "players": 2}
    exact = kreeda.solve("ranbhoomi", **easy).seat_win_rates[0]
    plain, without_luck = (
        kreeda.study("ranbhoomi", **easy, games=300, skill_games=0, check_with="none", remove_luck=remove)
        .measures.set_index("measure")
        .loc["seat_win_rate[0]"]
        for remove in (False, True)
    )
    assert without_luck.low < exact < without_luck.high
    assert without_luck.high - without_luck.low < 0.7 * (plain.high - plain.low)


@pytest.mark.parametrize(
    ("gain", "kept_start", "doubt"),
    [
        (0.0, False, ""),
        (0.08, False, "not levelled off"),
        (-0.08, False, "lost 8.0"),
        (-0.08, True, "made the planner worse"),
    ],
)
def test_only_a_fit_that_neither_gains_nor_loses_has_levelled_off(gain, kept_start, doubt):
    within_two_points = Estimate(gain, 0.01**2, 2000)
    found = Fit(0.25, ["house_rules"], 5000, within_two_points, within_two_points, kept_start).doubt()
    assert doubt in found
    assert bool(found) == bool(doubt)


def test_a_planner_that_never_learnt_a_variant_is_the_first_thing_that_the_summary_tells():
    result = kreeda.playtest("ranbhoomi", board="short", players=2, vary="hand_size=2", games=12, fit_minutes=0)
    assert "was not trained for hand_size=2" in result.summary[0]


def test_headline_findings_are_tried_on_shuffled_decks(capsys, tmp_path):
    deadly = "".join(f'[[events]]\nblock = {n}\nside = "kaurava"\nspecial = "death"\n' for n in range(1, 7))
    (tmp_path / "deadly.toml").write_text(f"throne = 12\n{deadly}")  # no Pandava outlives its first throw
    small = ["--players", 2, "--set", f"board={tmp_path / 'deadly.toml'}", "--games", 40, "--fit-minutes", 0]
    result = json_of(capsys, "playtest", "ranbhoomi", *small, "--boards", 2)
    tried = {one["measure"]: one for one in result["boards"]}["side_win_rate[kaurava]"]
    assert (tried["held"], tried["tried"]) == (2, 2)
    assert any("(50% would be fair; held on 2 of 2 shuffled decks)" in sentence for sentence in result["summary"])
    assert load_record(result["how_won"][0]["record"]).ending == "finished"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--minutes 0", "minutes"),
        ("--minutes 1 --fit-minutes 2", "fit_minutes"),
        ("--minutes 10 --fit-minutes 7 --boards 8", "fit_minutes"),
        ("--boards 1000", "boards"),
        ("--rules easy --boards 2", "no reconstructed board or deck"),
        ("--planner nowhere", "nowhere"),
        ("--vary hand_sise=1,2", "did you mean 'hand_size'"),
    ],
)
def test_a_mistake_is_refused_before_any_work(capsys, tmp_path, arguments, cause):
    status, _, complaint = run(capsys, "playtest", "ranbhoomi", *arguments.split(), "--out", tmp_path / "out")
    assert (status, complaint.count("\n"), cause in complaint) == (2, 1, True)
    assert not (tmp_path / "out").exists()


def test_a_variant_whose_games_are_all_capped_is_reported_as_that(tmp_path):
    result = kreeda.playtest("ranbhoomi", vary="max_rounds=1000,16,3", games=40, fit_minutes=0, seed=1, out=tmp_path)
    assert "With max_rounds=3, 40 of 40 games hit the round cap" in result.report.read_text(encoding="utf-8")
