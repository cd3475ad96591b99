"""A ladder never loses, doubles or mixes games without a word."""

import shutil
from pathlib import Path

import pytest

import kreeda
from gamecore import InputError
from gamecore.storage.chunks import ChunkFolder
from tests.damage import each_damage
from tests.tournaments.helpers import LAST_LEGAL, write

pytestmark = pytest.mark.usefixtures("one_keeper", "here")

QUICK = {"players": 2, "games": 8, "move_time": 30, "workers": 1, "board": "short"}


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("kreeda.tournaments.report.output.write_output", lambda *_: None)


def grown_ladder():
    kreeda.tournament("ranbhoomi", ["random", "greedy"], out="cup", **QUICK)
    kreeda.tournament("ranbhoomi", ["heuristic"], out="cup")
    return kreeda.tournament("ranbhoomi", ["late=random"], drop=["greedy"], games=20, out="cup")


def test_any_damage_to_a_ladder_gives_the_unbroken_result_or_names_the_file(tmp_path):
    whole = grown_ladder()
    assert len(list(Path("cup/batches").iterdir())) == 3
    for case in each_damage("cup", tmp_path / "scratch"):
        if case.file.suffix == ".npz":  # these can all be played again, those of the dropped entrant too
            assert kreeda.tournament("ranbhoomi", out=case.folder) == whole
        else:
            case.check(lambda case=case: kreeda.tournament("ranbhoomi", out=case.folder), whole)


def test_a_batch_under_anothers_name_is_not_counted_twice():
    whole = grown_ladder()
    first, second, _ = sorted(Path("cup/batches").iterdir())
    shutil.copy(first, second)
    shutil.copy(first, first.with_name("deal-000000900.npz"))
    again = kreeda.tournament("ranbhoomi", out="cup")
    assert (again, second.name in again.notes[0]) == (whole, True)


def test_a_lost_batch_whose_bot_has_changed_is_named_and_can_be_dropped():
    write("ann.py", LAST_LEGAL)
    kreeda.tournament("ranbhoomi", ["ann.py", "random"], out="cup", **QUICK)
    write("ann.py", LAST_LEGAL + "# edited")
    Path("cup/batches/deal-000000000.npz").unlink()
    with pytest.raises(InputError, match=r"deal-000000000\.npz.*ann\.py has changed.*--drop deal-000000000\.npz"):
        kreeda.tournament("ranbhoomi", out="cup")
    assert kreeda.tournament("ranbhoomi", out="cup", drop=["deal-000000000.npz"]).games == 8


def test_a_bot_starts_afresh_when_its_weights_change_and_only_then():
    write("bots/ann/bot.py", "PICK = int(open('w.txt').read())\n" + LAST_LEGAL.replace("-1", "PICK"))
    write("bots/pia.py", "class Bot\n")

    def play(file, text):
        write(f"bots/ann/{file}", text)
        return kreeda.tournament("ranbhoomi", ["bots", "random"], out="cup", **QUICK)

    runs = [play("w.txt", "0"), play("notes.md", "new"), play("w.txt", "-1")]
    assert [(one.new_games > 0, len(one.retired)) for one in runs] == [(True, 0), (False, 0), (True, 1)]
    assert [one.name for one in kreeda.tournament("ranbhoomi", out="cup").skipped] == ["pia.py"]


def test_weights_that_change_during_a_run_are_reported():
    write("ann.py", "open('w.txt')\n" + LAST_LEGAL)
    write("w.txt", "0")
    result = kreeda.tournament("ranbhoomi", ["ann.py", "random"], progress=lambda *_: write("w.txt", "1"), **QUICK)
    assert "changed during this run" in result.notes[0]


def test_a_damaged_batch_of_the_first_format_is_played_again():
    shutil.copytree(Path(__file__).with_name("samples") / "ladder", "cup")
    whole = kreeda.tournament("ranbhoomi", out=shutil.copytree("cup", "whole"))
    Path("cup/batches/deal-000000000.npz").write_bytes(b"PK")
    assert kreeda.tournament("ranbhoomi", out="cup") == whole


def test_batches_that_kept_no_progress_get_it_from_their_games():
    whole = kreeda.tournament("vediic", ["ppo", "greedy", "thief"], players=2, games=12, max_rounds=6, out="cup")
    for file in Path("cup/batches").iterdir():
        kept = ChunkFolder(file.parent)
        arrays = kept.read(file.stem)
        kept.save(file.stem, {key: array for key, array in arrays.items() if key not in ("progress", "has_bot")})
    assert kreeda.tournament("vediic", out="cup") == whole


def test_a_ladder_runs_its_house_rule_only_when_it_is_given_the_file_again(monkeypatch):
    rule = str(Path(__file__).parents[2] / "examples" / "house_rules" / "catch_up.py")
    first = kreeda.tournament("vediic", ["random", "greedy"], games=4, max_rounds=3, house_rules=rule, out="cup")
    monkeypatch.setattr("gamecore.house.option._given", {})  # as in a new process
    with pytest.raises(InputError, match=r"need the house rule 'catch_up\.py'"):
        kreeda.tournament("vediic", out="cup")
    assert kreeda.tournament("vediic", out="cup", house_rules=rule) == first
