"""Giving a house rule, storing a game that has one, and starting and checking one."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import kreeda
from gamecore import InputError
from gamecore.house import option
from gamecore.records import load_record, replay_actions
from gamecore.registry import make_game
from kreeda.cli.flags import read_options
from kreeda.house_rules import check_house_rules, new_rule
from tests.house.changes import EXAMPLES, RULES
from tests.records.playthroughs import random_game

CATCH_UP, DRAW = EXAMPLES / "catch_up.py", EXAMPLES / "draw_on_own_event.py"


@pytest.fixture
def forget(monkeypatch):
    """Calling it makes this process one that has been given no file."""
    return lambda: monkeypatch.setattr(option, "_given", {})


def test_options_at_their_defaults_resolve_as_in_the_first_releases():
    options = make_game("vediic", hand_limit="unlimited", house_rules="none", plays_per_turn={}).resolved_options()
    assert not {"hand_limit", "house_rules", "plays_per_turn", "planet_step"} & options.keys()
    assert make_game("vediic", hand_limit=7).resolved_options() == options | {"hand_limit": 7}


@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\r"), ("utf-32", "\n"), ("utf-8", "  \n")],
)
def test_a_file_as_editors_save_it_is_the_same_rule(tmp_path, encoding, ending):
    saved = tmp_path / CATCH_UP.name
    saved.write_bytes(CATCH_UP.read_text().replace("\n", ending).encode(encoding))
    assert (
        make_game("vediic", house_rules=saved).resolved_options()
        == make_game("vediic", house_rules=CATCH_UP).resolved_options()
    )


def test_files_are_found_by_paths_as_typed_on_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    Path("sub", CATCH_UP.name).write_text(CATCH_UP.read_text())
    Path("sub", "rules.toml").write_text('game = "vediic"\nwin_cards = 4\nboard = "sri_lankan"')
    typed = read_options([r"house_rules=sub\catch_up.py", r"board=sub\rules.toml"])
    game = make_game("vediic", r"sub\rules.toml", **typed)
    assert (game.house_rules.name, game.options.win_cards, len(game.options.board.spots)) == ("catch_up.py", 4, 44)
    assert kreeda.rules(check=r"sub\rules.toml").game.options.win_cards == 4


def test_a_file_that_is_not_plain_text_is_refused_as_such(tmp_path):
    (tmp_path / "rule.py").write_text(r"{\rtf1 def round_ends(table):}")
    with pytest.raises(InputError, match=r"rule\.py: not a text file"):
        make_game("vediic", house_rules=tmp_path / "rule.py")


def test_a_constant_is_set_like_an_option_and_kept_when_others_change():
    game = make_game("vediic", house_rules=CATCH_UP, LEAD="1")
    assert game.with_options(players=2).house_rules.constants == {"lead": 1}
    assert game.with_options(lead=3).resolved_options()["house_rules"]["constants"] == {"lead": 3}
    assert game.with_options(house_rules="none").resolved_options() == make_game("vediic").resolved_options()


def test_a_record_holds_the_rules_name_and_hash_and_needs_its_file_again(tmp_path, forget):
    record = random_game(make_game("ranbhoomi", house_rules=DRAW), seed=1)
    record.save(tmp_path / "game.json")
    assert "favoured" not in (tmp_path / "game.json").read_text()
    forget()
    with pytest.raises(InputError, match=r"need the house rule 'draw_on_own_event.py'"):
        load_record(tmp_path / "game.json")
    with pytest.raises(InputError, match="is not the house rule"):
        load_record(tmp_path / "game.json", house_rules=CATCH_UP)
    assert load_record(tmp_path / "game.json", house_rules=DRAW).final_state.tobytes() == record.final_state.tobytes()


@pytest.mark.parametrize("key", ["house_rules", "House-Rules", "houserules"])
def test_a_record_cannot_name_a_file_to_load(key, forget):
    game = make_game("ranbhoomi", house_rules=DRAW)
    data = random_game(game, seed=1, decisions=3).to_json()
    del data["options"]["house_rules"]
    forget()
    for value in (str(DRAW), game.resolved_options(with_files=True)["house_rules"]):
        with pytest.raises(InputError, match="a house rule is code"):
            load_record(data | {"options": data["options"] | {key: value}})
    assert not option._given


def test_a_rule_file_that_names_a_house_rule_does_not_load_it(tmp_path, forget):
    (tmp_path / "rules.toml").write_text(f"win_cards = 4\nhouse_rules = {json.dumps(str(CATCH_UP))}\n")
    forget()
    with pytest.raises(InputError, match=r"rules\.toml: house_rules: .* runs only if you give its file"):
        make_game("vediic", tmp_path / "rules.toml")
    assert not option._given
    assert make_game("vediic", tmp_path / "rules.toml", house_rules=CATCH_UP).options.win_cards == 4


def test_a_rule_files_constants_are_checked_and_go_only_to_the_rule_that_it_names(tmp_path):
    rules, other = tmp_path / "rules.toml", tmp_path / "other.py"
    other.write_text(CATCH_UP.read_text())
    rules.write_text('house_rules = { name = "catch_up.py", constants = { LEAD = 1 } }')
    assert make_game("vediic", rules, house_rules=CATCH_UP).house_rules.constants == {"lead": 1}
    assert make_game("vediic", rules, house_rules=CATCH_UP, lead=3).house_rules.constants == {"lead": 3}
    assert make_game("vediic", rules, house_rules=other).house_rules.constants == {"lead": 2}
    rules.write_text('house_rules = { name = "catch_up.py", constants = { leed = 1 } }')
    with pytest.raises(InputError, match=r"rules\.toml: unknown constant of catch_up\.py: 'leed'; did you mean 'lead'"):
        make_game("vediic", rules, house_rules=CATCH_UP)


def test_options_with_their_files_make_the_game_again_until_the_file_changes(tmp_path, forget):
    file = tmp_path / CATCH_UP.name
    file.write_text(CATCH_UP.read_text())
    stored = json.loads(json.dumps(make_game("vediic", house_rules=file, lead=1).resolved_options(with_files=True)))
    forget()
    assert make_game("vediic", **stored).house_rules.constants == {"lead": 1}
    file.write_text(CATCH_UP.read_text().replace("2", "3"))
    forget()
    with pytest.raises(InputError, match="as it was then"):
        make_game("vediic", **stored)


def test_a_pickled_game_plays_alike_in_a_process_that_has_no_file(tmp_path):
    file = tmp_path / DRAW.name
    file.write_text(DRAW.read_text())
    game = make_game("ranbhoomi", house_rules=file)
    file.unlink()
    program = """
import pickle, sys
from gamecore.table import Table
table = Table(pickle.load(sys.stdin.buffer), seed=3)
table.resolve_chance()
while not table.over:
    table.play(table.game.legal_actions(table.state)[-1])
print(table.game.rules["house_key"][0], *(step.choice for step in table.steps if step.actor >= 0))
"""
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [sys.executable, "-c", program], input=pickle.dumps(game), capture_output=True, cwd=root, check=True
    )
    key, *actions = map(int, done.stdout.split())
    assert key == game.rules["house_key"][0]
    assert replay_actions(game, 3, 0, actions).over


@pytest.mark.parametrize("game", ["vediic", "ranbhoomi"])
def test_a_new_rule_works_as_it_is_written(game, tmp_path):
    written = new_rule(game, tmp_path / "mine")
    check = check_house_rules(written, games=8)
    assert (written.name, check.game.name, check.warnings) == ("mine.py", game, [])
    assert any(line.startswith("House rule: ") for line in check.example)
    assert json.loads(json.dumps(check.to_json()))["functions"][0]["fired"] > 0
    with pytest.raises(InputError, match="exists already"):
        new_rule(game, written)


def test_the_check_counts_calls_and_warns_of_a_function_that_never_fires():
    """Nobody can win in the one round, so each of the 4 seats begins one turn in each game."""
    rule = RULES / "like_options.py"
    check = check_house_rules(rule, "vediic", games=5, max_rounds=1, retrograde=False, win_cards=20, no_trading=True)
    uses = {one.name: one for one in check.functions}
    assert (uses["turn_begins"].calls, uses["forbids"].games, uses["after_donation"].fired) == (20, 5, 0)
    assert "after_donation never fired in these games." in check.warnings
    assert any("may not choose give" in line for line in check.example)
