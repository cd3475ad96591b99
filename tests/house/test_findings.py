"""What the lab and the check say of a house rule."""

import pytest

import kreeda
from agents.entrants import entrant
from gamecore.records import load_record
from gamecore.registry import make_game
from gamecore.table import Table
from tests.commands import run
from tests.house.changes import EXAMPLES
from tests.ranbhoomi.scenes import kaurava, pandava, scene

STUDY = {"agents": "heuristic", "check_with": "none", "card_games": 0, "skill_games": 0, "workers": 1}
SPRINT = """
@action("sprint", when=lambda table, seat: table.round == 2 and table.table_counter("doomed") == 1)
def sprint(table, seat):
    table.draw_cards(seat, 0)

def forbids(table, seat, action):
    return action == "roll" and table.round == 2 and table.table_counter("doomed") == 1

def setup_ends(table):
    table.set_table_counter("doomed", table.throw_die())
"""


@pytest.fixture
def sprint(tmp_path):
    """One game in six gets stuck in round 2."""
    (tmp_path / "sprint.py").write_text(SPRINT)
    return tmp_path / "sprint.py"


def test_an_endless_turn_stops_its_game_and_is_a_finding_with_a_record(sprint, tmp_path):
    vary = {"house_rules": [None, sprint]}
    result = kreeda.study("ranbhoomi", rules="easy", vary=vary, games=60, out=tmp_path / "out", **STUDY)
    measures = result.to_json()["variants"][1]["measures"]
    assert measures["endless"]["low"] < 1 / 6 < measures["endless"]["high"]
    assert measures["endless"]["value"] == measures["capped"]["value"]
    assert any("an endless turn, which repeats sprint" in sentence for sentence in result.summary)
    (flaw,) = [one for one in result.flaws if one["measure"] == "endless"]
    assert (flaw["new"], *(one["verdict"] for one in flaw["variants"].values())) == (True, "worse")
    record = load_record(tmp_path / "out" / "examples" / "variant1-endless.json", sprint)
    assert record.game.is_endless(record.final_state)
    assert not record.game.rewards(record.final_state).any()
    position = record.game.position(record.final_state)
    assert record.game.position(record.game.load_position(position)) == position
    assert "variant1-endless.json" in result.report.read_text()


def test_the_check_names_an_endless_turn_and_writes_its_record(sprint, tmp_path, capsys):
    asked = ["rules", "ranbhoomi", "--rules", "easy", "--check", sprint, "--set", "games=24"]
    status, said, _ = run(capsys, *asked, "--out", tmp_path / "game.json")
    assert (status, "in an endless turn, which repeats sprint." in said) == (0, True)
    assert load_record(tmp_path / "game.json", sprint).final_state["round_number"] == 2


def test_a_study_counts_questions_and_answers():
    """Under `greedy` every answer is yes."""
    rule = {"house_rules": EXAMPLES / "second_throw.py", "rules": "easy", "players": 2}
    result = kreeda.study("ranbhoomi", **rule, games=20, **STUDY | {"agents": "greedy"})
    measures = result.to_json()["variants"][0]["measures"]
    assert measures["house_answer[Throw again? yes]"]["value"] == 1
    asked = result.games.decisions.mean() - 2 * result.games.rounds.mean()  # the other decisions are throws
    assert measures["house_question[Throw again?]"]["value"] == pytest.approx(asked, abs=2)


def test_the_check_does_not_count_a_declined_question_as_fired():
    check = kreeda.check_house_rules(EXAMPLES / "gray_shield.py", games=8)
    (shield,), (question,) = [one for one in check.functions if one.name == "before_steal"], check.questions
    assert 0 < shield.fired == question.asked - question.declined < shield.calls


def test_a_policy_keeps_what_it_has_learnt_under_a_rule_that_adds_actions():
    game = make_game("vediic", house_rules=EXAMPLES / "advance.py", max_rounds=3)
    table = Table(game, seed=1)
    table.resolve_chance()
    by_the_book = Table(make_game("vediic", max_rounds=3), seed=1)
    by_the_book.resolve_chance()
    ours, theirs = (entrant("ppo", one.game).make() for one in (table, by_the_book))
    while table.state["round_number"][0] == 0:  # no new action is legal in setup
        action = table.ask(ours)
        assert action == by_the_book.ask(theirs)
        table.play(action), by_the_book.play(action)


def test_the_dead_may_share_a_win(tmp_path):
    (tmp_path / "pair.py").write_text("def winner(table):\n    return (0, 2) if table.block(2) > 0 else None\n")
    seats = kaurava(alive=False), pandava(), kaurava(), pandava()
    game = scene(*seats, turn=2, dice=[1], rules="easy", house_rules=tmp_path / "pair.py").play("roll")
    assert game.rewards == [0.5, -0.5, 0.5, -0.5]
