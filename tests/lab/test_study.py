"""Studies as users ask for them: flags, files, outputs and mistakes."""

import csv
import shutil
from pathlib import Path

import pandas as pd
import pytest

import kreeda
from gamecore.game import subclasses
from gamecore.reading.values import read_values
from gamecore.storage.checksums import load_json
from kreeda.lab.design.experiments import Condition
from kreeda.lab.design.settings import Settings, read_settings
from tests.commands import json_of, run

SAMPLES = Path(__file__).parent / "samples"
QUICK = ("--agents", "heuristic", "--games", 20, "--card-games", 0, "--skill-games", 0)


@pytest.fixture
def no_games(monkeypatch):
    monkeypatch.setattr(Condition, "play", lambda *_: pytest.fail("a game was played"))


def names_of(result):
    return [(variant["name"], variant["baseline"]) for variant in result["variants"]]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *((text, [2, 3, 4]) for text in ("2,3,4", " 2, 3, 4, ", "2..4", "2-4", "2 3 4", "[2, 3, 4]", "2;3;4")),
        ("True,false", [True, False]),
        ("1,unlimited", [1, "unlimited"]),
        ("[red,blue]", [["red", "blue"]]),
        *(
            (text, [["red", "blue"], ["gray", "red"]])
            for text in ("[red,blue],[gray,red]", "red,blue;gray,red", '[["red", "blue"], ["gray", "red"]]')
        ),
    ],
)
def test_values_as_people_type_them(text, values):
    assert list(read_values(text)) == values


def test_a_grid_holds_the_baseline_or_gets_it_added(capsys):
    grid = json_of(capsys, "study", "vediic", "--vary", "Win-Cards=2,3", "--vary", "rotate_starter=true,false", *QUICK)
    points = [(one["options"]["win_cards"], one["options"]["rotate_starter"]) for one in grid["variants"]]
    assert points == [(2, True), (2, False), (3, True), (3, False)]
    assert [one["baseline"] for one in grid["variants"]] == [False, False, True, False]
    assert {"measure", "variant", "difference", "low", "high", "significant"} <= grid["findings"][0].keys()
    assert {"version", "seed", "options"} <= grid.keys()
    added = json_of(capsys, "study", "vediic", "--vary", "win_cards=4", *QUICK)
    assert names_of(added) == [("standard rules", True), ("win_cards=4", False)]


def test_rule_files_are_compared_with_the_first(capsys, tmp_path):
    (tmp_path / "short.toml").write_text("win_cards = 1")
    result = json_of(capsys, "study", "vediic", "--rules", "simplified", "--rules", tmp_path / "short.toml", *QUICK)
    assert names_of(result) == [("simplified rules", True), ("short.toml", False)]


def test_seats_are_compared_against_their_own_fair_share():
    result = kreeda.study("ranbhoomi", agents="heuristic", rules="easy", vary="players=2,4", games=500, skill_games=0)
    two, four = (rates[0] for rates in result.variants.seat_win_rates)
    findings = result.findings.set_index("measure")
    assert findings.difference["seat_win_rate[0]"] == pytest.approx((two - 1 / 2) - (four - 1 / 4))
    assert "seat_win_rate[3]" not in findings.index
    assert result.games.win_3.isna().sum() == 500


def test_a_study_file_finds_its_files_beside_it_and_yields_to_flags(capsys, tmp_path):
    (tmp_path / "mine.toml").write_text("base = 'easy'")
    (tmp_path / "bot.py").write_text(
        "class Bot:\n    def act(self, view):\n        return int(view.action_mask.argmax())\n"
    )
    settings = ["Game = 'Ranbhoomi'", "rules = 'mine.toml'", "players = 2", "agents = 'bot.py'", "games = 900"]
    text = "\r\n".join([*settings, "[vary]", "sides = [['pandava', 'kaurava']]"])
    (tmp_path / "study.toml").write_text(text, encoding="utf-16")
    result = json_of(capsys, "study", tmp_path / "study.toml", "--games", 4, "--workers", 1)
    assert names_of(result) == [("mine.toml", True), ("sides=[pandava,kaurava]", False)]
    assert (result["agents"], result["variants"][1]["games"]) == (["bot.py"], 4)


def test_a_stored_study_of_format_1_opens_without_a_game_being_played(tmp_path, no_games):
    shutil.copytree(SAMPLES / "folder_v1", tmp_path / "out")
    result = kreeda.study(SAMPLES / "study_v1.toml", out=tmp_path / "out")
    assert result.variants.name.tolist() == ["back_jump=enemy", "back_jump=own", "Pandava first"]
    assert len(result.games) == 60


def test_the_folder_holds_a_report_and_every_game_with_names_as_text(tmp_path):
    name = "=<i>Quick</i> $x^"
    result = kreeda.study(
        "vediic", agents="heuristic", variants={name: {"win_cards": 2, "max_rounds": 4}}, games=60, out=tmp_path
    )
    report = result.report.read_text()
    assert "<i>" not in report
    assert "&lt;i&gt;Quick" in report
    assert report.index("hit the round cap") < report.index("<img") < report.index("Bonferroni")
    assert "The board is a reconstruction" in report
    assert "when its turn begins. Depends on the reconstructed board." in report
    with (tmp_path / "games.csv").open(encoding="utf-8-sig") as file:
        assert [row["variant"] for row in csv.DictReader(file)] == ["standard rules"] * 60 + [f"'{name}"] * 60
    assert pd.read_parquet(tmp_path / "games.parquet").variant.iloc[-1] == name
    assert load_json(tmp_path / "results.json") == result.to_json()
    assert result.findings.set_index("measure").depends_on["color_win_rate[purple]"] == ["board"]
    quick = result.variants.iloc[1]
    assert sum(quick.seat_win_rates) == pytest.approx(1 - quick.truncated / 60)

    with pytest.raises(kreeda.InputError, match="holds a different study"):
        kreeda.study("vediic", agents="heuristic", games=60, out=tmp_path)
    assert result.report.read_text() == report


def test_a_study_in_which_no_game_is_finished_says_so(tmp_path):
    result = kreeda.study("vediic", vary="win_cards=4", agents="random", max_rounds=1, games=2, out=tmp_path)
    assert "round cap in 2 of 2 games" in str(result)
    assert not result.findings.significant.any()


def test_a_deck_is_no_caveat_where_none_is_dealt():
    assert "deck is a reconstruction" in str(kreeda.study("ranbhoomi", agents="heuristic", games=10))
    assert "reconstruction" not in str(kreeda.study("ranbhoomi", agents="heuristic", rules="easy", games=10))


def test_a_third_game_gets_the_generic_measures(tmp_path, monkeypatch):
    from tests.third_game import dozen

    monkeypatch.setitem(subclasses, "dozen", dozen.Dozen)
    result = kreeda.study("dozen", agents="heuristic", vary="players=2,3", games=100, out=tmp_path)
    assert {"seat_win_rate[2]", "mean_rounds", "decisions_per_turn", "branching"} <= set(result.measures.measure)
    assert result.measures.measure.str.startswith("skill_edge").any()
    assert "Who wins" in result.report.read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--vary", "win_card=2,3"], "did you mean 'win_cards'"),
        (["--vary", "win_cards=2,0"], "win_cards=0"),
        (["--vary", "win_cards=2,,3"], "lacks a value"),
        (["--vary", "win_cards="], "lacks a value"),
        (["--vary", "win_cards"], "OPTION=VALUES"),
        (["--vary", "colors=[red,blue"], "brackets"),
        (["--vary", "win_cards=1..20", "--vary", "move_range=1..20"], "400 variants; the limit is 64"),
        (["--vary", "max_rounds=1..999999999999"], "999,999,999,999 values"),
        (["--games", "0"], "games"),
        (["--precision", "nan"], "precision"),
        (["--precision", "0.001"], "precision"),
        (["--agents", "heuristc"], "did you mean 'heuristic'"),
        (["--agents", "greedy,greedy,random", "--vary", "players=2,4"], "more than the 2 seats"),
        (["--retrain", "1", "--agents", "greedy"], "should be ppo"),
        (["--workers", "0"], "workers"),
        (["--seed", "-1"], "seed"),
    ],
)
def test_a_mistake_is_refused_in_one_line_before_any_game(capsys, tmp_path, no_games, arguments, cause):
    status, printed, complaint = run(capsys, "study", "vediic", *arguments, "--out", tmp_path / "out")
    assert (status, printed, complaint.count("\n")) == (2, "", 1)
    assert cause in complaint
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("games = 5", "game: is missing"),
        ("game = 'vediic'\nformat = 2", "reads format 1"),
        ("game = 'vediic'\nagnets = 5", "did you mean 'agents'"),
        ("game = 'vediic'\nbase = 'standard'", "a rule file"),
        ("game = 'vediic'\nvary = 3", "OPTION=VALUES"),
        ("game = 'vediic'\n[vary]\nwin_cards = []", "lacks a value"),
        ("game = 'vediic'\n[variants]\nshort = 2", "variants.short"),
    ],
)
def test_a_bad_study_file_is_named_with_the_cause(capsys, tmp_path, no_games, text, cause):
    (tmp_path / "study.toml").write_text(text)
    status, _, complaint = run(capsys, "study", tmp_path / "study.toml")
    assert status == 2
    assert "study.toml" in complaint
    assert cause in complaint


@pytest.mark.parametrize("command", ["study", "solve", "tournament"])
@pytest.mark.parametrize("word", ["game", "self"])
def test_an_option_named_like_one_of_our_arguments_is_refused_like_any_other(capsys, command, word):
    status, _, complaint = run(capsys, command, "ranbhoomi", "--set", f"{word}=3")
    assert (status, complaint.count("\n"), word in complaint) == (2, 1, True)


def test_where_every_game_is_capped_that_comes_first_and_nothing_would_have_been_seen(capsys):
    _, printed, _ = run(capsys, "study", "ranbhoomi", "--games", 200, "--fit-minutes", 0, "--set", "max_rounds=1")
    assert "200 of 200 games hit the round cap" in "".join(printed.splitlines()[:4])
    assert "would have been seen" not in printed
    result = kreeda.study("ranbhoomi", agents="heuristic", games=20, vary="max_rounds=1")
    assert not any("would have been seen" in text for text in result.findings.text)


def test_sentences_call_the_baseline_the_rule_book_and_name_only_what_changed():
    grid = {"win_cards": [3, 2], "favoritism": [2, 1]}
    small = {"agents": "heuristic", "games": 20, "card_games": 0, "skill_games": 0, "check_with": "none"}
    titles = [one.title for one in kreeda.study("vediic", vary=grid, **small).analysis.variants]
    assert titles == ["the rule book", "favoritism=1", "win_cards=2", "win_cards=2, favoritism=1"]


def test_a_baseline_that_was_changed_is_not_called_by_its_rule_set_alone(capsys):
    result = json_of(capsys, "study", "vediic", "--set", "win_cards=2", "--vary", "favoritism=1", *QUICK)
    assert result["baseline"] == "standard rules with win_cards=2"


@pytest.mark.parametrize("handicap", [[2, 2, 3, 3], [0, 1, 2, 3]])
def test_brackets_hold_one_number_for_each_seat_whether_or_not_one_repeats(capsys, handicap):
    result = json_of(capsys, "study", "vediic", "--vary", f"starting_cards={handicap}", *QUICK)
    assert [one["options"]["starting_cards"] for one in result["variants"]] == [2, handicap]


def test_the_planner_plays_unless_a_script_is_asked_for_and_that_is_then_said_first():
    asked = {"players": 2, "vary": "exact_finish=false", "games": 10, "card_games": 0, "skill_games": 0}
    usual, scripted = (kreeda.study("ranbhoomi", **asked, agents=agents) for agents in (None, "heuristic"))
    assert (usual.to_json()["agents"], usual.to_json()["check_with"]) == (["planner"], "level 5")
    assert [fit.games > 0 for fit in usual.analysis.fits] == [False, True]  # it knows the rule book already
    assert "script" not in " ".join(usual.summary)
    assert scripted.summary[0].startswith("A script played these games")


def test_an_agent_that_was_not_trained_for_a_variant_is_named_at_the_top():
    small = {"games": 4, "card_games": 0, "skill_games": 0, "check_with": "none"}
    result = kreeda.study("vediic", agents="ppo", vary="green_range=9", **small)
    assert result.summary[0].startswith("ppo was not trained for green_range=9,")


def test_a_study_file_finds_an_experts_run_beside_it(tmp_path):
    (tmp_path / "study.toml").write_text("game = 'vediic'\nagents = 'expert:10:run'")
    (agent,) = read_settings(Settings, tmp_path / "study.toml", {}).agents
    assert (agent.label, agent.strength, agent.weights) == ("expert:10:run", 10, tmp_path / "run")


def test_the_summary_accounts_for_variants_that_it_has_no_room_to_compare():
    boards = {f"throne on {block}": {"board": {"throne": block, "events": []}} for block in (10, 20, 30, 40, 50)}
    small = {"games": 200, "skill_games": 0, "check_with": "none"}
    summary = kreeda.study("ranbhoomi", agents="heuristic", rules="easy", players=2, variants=boards, **small).summary
    assert any(sentence.startswith("Of the other 3 variants, a difference was found in “") for sentence in summary)
    assert all(name in " ".join(summary) for name in boards)  # a longer race takes more rounds


def test_a_house_rules_constants_vary_only_where_that_rule_is_played(tmp_path):
    (tmp_path / "head_start.py").write_text("STEPS = 1\n\n\ndef setup_ends(table):\n    table.move_to(0, STEPS)\n")
    (tmp_path / "study.toml").write_text(
        "game = 'ranbhoomi'\n[vary]\nhouse_rules = ['none', 'head_start.py']\nsteps = [1, 90]"
    )
    small = {"rules": "easy", "players": 2, "games": 100, "skill_games": 0, "check_with": "none"}
    variants = kreeda.study(tmp_path / "study.toml", agents="heuristic", **small).variants
    names = ["house_rules=none", *(f"house_rules=head_start.py, steps={steps}" for steps in (1, 90))]
    assert variants.name.tolist() == names
    assert variants.mean_rounds[2] < variants.mean_rounds[1] / 2
