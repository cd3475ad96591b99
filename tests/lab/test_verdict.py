"""The verdict on variants of a race whose win rates the solver knows exactly."""

import re

import pytest

import kreeda
from tests.commands import json_of

FAVOURED = "the kaurava side is favoured"


def board(*deadly_blocks):
    return {"throne": 200, "events": [{"block": n, "side": "kaurava", "special": "death"} for n in deadly_blocks]}


RACE = {"rules": "easy", "players": 2, "sides": ["pandava", "kaurava"], "board": board(10, 30)}
SCRIPT = {"agents": "heuristic", "check_with": "greedy", "skill_games": 0}
VARIANTS = {
    "no traps": {"board": board()},
    "one trap": {"board": board(10)},
    "four traps": {"board": board(10, 20, 30, 40)},
    "another cap": {"max_rounds": 999},
    "a low cap": {"max_rounds": 60},
}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return kreeda.study(
        "ranbhoomi", **RACE, **SCRIPT, variants=VARIANTS, games=6000, out=tmp_path_factory.mktemp("out")
    )


def row_of(result, title, among="heuristic players"):
    (row,) = [one for one in result.to_json()["flaws"] if (one["flaw"], one["among"]) == (title, among)]
    return row


@pytest.mark.parametrize(
    ("variant", "least", "most", "verdict"),
    [
        ("no traps", 0.47, 0.53, "fixed"),
        ("one trap", 0.58, 0.65, "better"),
        ("four traps", 0.8, 1, "worse"),
        ("another cap", 0.7, 0.76, "unchanged"),
    ],
)
def test_each_variant_gets_the_verdict_that_its_exact_win_rate_calls_for(result, variant, least, most, verdict):
    exact = kreeda.solve("ranbhoomi", **RACE | VARIANTS[variant]).seat_win_rates[1]
    assert least < exact < most
    cell = row_of(result, FAVOURED)["variants"][variant]
    assert cell["verdict"] == verdict
    assert cell["value"] == pytest.approx(exact, abs=0.02)


def test_a_flaw_that_a_variant_brings_gets_a_row_and_so_does_the_second_opinion(result):
    capped = row_of(result, "games hit the round cap")
    assert capped["new"]
    assert [name for name, cell in capped["variants"].items() if cell["has_flaw"]] == ["a low cap"]
    assert row_of(result, FAVOURED, "greedy players")["variants"]["four traps"]["verdict"] == "worse"


def test_the_report_opens_with_warnings_and_then_the_verdict(result):
    report = result.report.read_text(encoding="utf-8").partition("</nav>")[2]
    assert (
        report.index("A script played")
        < report.index(">Verdict<")
        < report.index(">fixed<")
        < report.index(">Summary<")
    )


def test_few_games_fix_nothing():
    few = kreeda.study("ranbhoomi", **RACE, **SCRIPT, variants={"one trap": VARIANTS["one trap"]}, games=60, seed=1)
    assert row_of(few, FAVOURED)["variants"]["one trap"]["verdict"] == "too few games"


def test_each_number_of_players_has_a_baseline_and_rows_of_its_own(capsys):
    flags = ["--players", "2,4", "--vary", "exact_finish=false", "--games", 5000, "--skill-games", 0]
    result = json_of(capsys, "study", "ranbhoomi", "--rules", "easy", "--agents", "heuristic", *flags)
    assert [(one["options"]["players"], one["baseline"]) for one in result["variants"]] == [
        (2, True), (2, False), (4, True), (4, False),
    ]  # fmt: skip
    rows = [one for one in result["flaws"] if (one["flaw"], one["among"]) == (FAVOURED, "heuristic players")]
    assert {one["players"]: list(one["variants"]) for one in rows} == {
        2: ["exact_finish=false, 2 players"],
        4: ["exact_finish=false, 4 players"],
    }


def cards_by_seat(baseline, **variants):
    changes = {name: {"starting_cards": cards} for name, cards in variants.items()}
    small = {"agents": "heuristic", "check_with": "none", "games": 1500, "card_games": 0, "skill_games": 0}
    return kreeda.study("vediic", players=len(baseline), starting_cards=baseline, variants=changes, **small)


def test_an_edge_that_has_only_changed_hands_is_neither_fixed_nor_unchanged():
    flipped = cards_by_seat([5, 0], flip=[0, 6])
    for title in ("seat 0 (the first) is favoured", "seat 1 is favoured"):
        assert row_of(flipped, title)["variants"]["flip"]["verdict"] == "worse"


def test_a_flaw_is_not_new_because_the_baseline_has_a_worse_one():
    row = row_of(cards_by_seat([6, 3, 3, 0], milder=[3, 4, 5, 0]), "seat 3 is at a disadvantage")
    assert not row["new"]
    assert row["variants"]["milder"] | {"verdict": "better", "has_flaw": True} == row["variants"]["milder"]


def test_the_summary_does_not_call_a_flaw_fixed_that_has_moved_to_another_table(tmp_path):
    """The first seat has a head start at a table of two, and with the change at a table of four instead."""
    rule = (
        "MOVED = 0\n\n\ndef setup_ends(table):\n    if table.players == 2 + 2 * MOVED:\n        table.move_to(0, 20)\n"
    )
    (tmp_path / "lead.py").write_text(rule)
    race = {"rules": "easy", "board": board(), "house_rules": tmp_path / "lead.py", "players": [2, 4], "games": 3000}
    summary = " ".join(kreeda.study("ranbhoomi", **race, **SCRIPT, vary="moved=1").summary)
    assert re.search(r"worse: [^.;]*“seat 0 \(the first\) is favoured”", summary)
    assert not re.search(r"fixed: [^.;]*“seat 0", summary)


def test_a_colour_that_is_left_out_has_no_flaw_and_one_that_surely_stays_is_said_to():
    colors = {"others": {"colors": ["red", "blue", "green", "gray"]}}
    study = kreeda.study("vediic", **SCRIPT, variants=colors, games=1000, card_games=0)
    assert row_of(study, "the purple player is favoured")["variants"]["others"]["verdict"] == "fixed"
    green = row_of(study, "the green player is at a disadvantage")["variants"]["others"]
    assert green["has_flaw"]
    assert not re.search(r"too few to judge[^.;]*green", " ".join(study.to_json()["summary"]))
