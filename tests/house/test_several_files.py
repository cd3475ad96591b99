import json
import pickle
from pathlib import Path

import pytest

import kreeda
from gamecore import InputError
from gamecore.house import option
from gamecore.records import load_record
from gamecore.registry import make_game
from tests.commands import json_of
from tests.house.changes import EXAMPLES
from tests.ranbhoomi import scenes as race
from tests.ranbhoomi.scenes import kaurava, pandava
from tests.records.playthroughs import random_game
from tests.vediic.scenes import scene, seat

RULE = """STEP = {}

def throw(table, seat, pips):
    table.set_counter(seat, "throws", table.counter(seat, "throws") + 1)
    return pips {} STEP
"""
PLAIN = {"rules": "easy", "board": {"throne": 40, "events": []}}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("c++").mkdir()
    Path("add.py").write_text(RULE.format(1, "+"))
    Path("c++", "times.py").write_text(RULE.format(3, "*"))


def after_a_two(rules, **constants):
    return race.after_throw(2, kaurava(), pandava(), house_rules=rules, **PLAIN, **constants)


def test_files_run_in_their_order_and_keep_their_own_counters():
    game = after_a_two("add.py + c++/times.py")
    assert (game.blocks[0], after_a_two([Path("c++/times.py"), "add.py"]).blocks[0]) == (9, 7)
    assert game["house_rule"]["counters"] == {"throws (add.py)": [1, 0], "throws (times.py)": [1, 0]}


def test_a_constant_that_both_have_is_set_for_both_or_for_one():
    both = "add.py+c++/times.py"
    assert (after_a_two(both, step=2).blocks[0], after_a_two(both, add_step=2).blocks[0]) == (8, 12)
    game = make_game("ranbhoomi", house_rules=both, times_step=5)
    assert game.with_options(players=2).house_rules.constants == {"add_step": 1, "times_step": 5}
    assert game.with_options(step=2).house_rules.constants == {"add_step": 2, "times_step": 2}


def test_a_fault_names_its_own_file_and_line():
    with pytest.raises(InputError, match=r"^times\.py, line 5: -3 cannot"):
        after_a_two("add.py+c++/times.py", times_step=-1)


def test_what_is_stored_needs_all_the_files_again(monkeypatch):
    game = make_game("ranbhoomi", "easy", house_rules=["add.py", "c++/times.py"])
    record, packed = random_game(game, seed=1, decisions=6), pickle.dumps(game)
    with_paths = json.loads(json.dumps(game.resolved_options(with_files=True)))
    for make_again in (
        lambda: load_record(record.to_json(), "c++/times.py+add.py").game,
        lambda: make_game("ranbhoomi", "easy", **with_paths),
        lambda: pickle.loads(packed),
    ):
        monkeypatch.setattr(option, "_given", {})
        assert make_again().resolved_options() == game.resolved_options()
    monkeypatch.setattr(option, "_given", {})
    with pytest.raises(InputError, match=r"is not the house rule 'add\.py\+times\.py'"):
        load_record(record.to_json(), "add.py")


def test_a_study_has_each_file_on_and_off_with_its_own_measures(capsys):
    command = "study ranbhoomi --rules easy --players 2 --agents heuristic --check-with none --games 20 --skill-games 0"
    result = json_of(capsys, *command.split(), "--vary", "house_rules=none,add.py,add.py+c++/times.py")
    counters = [[name for name in one["measures"] if name.startswith("house_")] for one in result["variants"]]
    assert counters[:2] == [[], ["house_counter[throws]"]]
    assert counters[2] == ["house_counter[throws (add.py)]", "house_counter[throws (times.py)]"]


def test_a_donation_by_one_file_is_heard_of_by_another():
    Path("bonus.py").write_text("def after_donation(table, seat):\n    table.take_from_bank(seat, 'blue')\n")
    rules = [EXAMPLES / "own_color_donation.py", "bonus.py"]
    game = scene(seat("b6 g1", red=2), planets={"green": 3}, house_rules=rules).play("donate a pair")
    assert game.cards() == {"blue": 1}
    assert game.env.unwrapped.narration()[-2:] == [
        "House rule: Red makes a donation of 2 red.",
        "House rule: Red takes 1 blue card from the bank.",
    ]


def test_a_file_that_notepad_saved_as_text_is_checked():
    Path("add.py").rename("add.py.txt")
    assert kreeda.rules(check="add.py.txt", games=2).game.house_rules.name == "add.py.txt"
