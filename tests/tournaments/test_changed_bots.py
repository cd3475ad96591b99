"""A ladder and a study notice when a bot's data has changed, however it is read, and only then."""

import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import kreeda
from gamecore import InputError
from tests.tournaments.helpers import write

pytestmark = pytest.mark.usefixtures("one_keeper", "here")

QUICK = {"players": 2, "games": 4, "move_time": 30, "workers": 1, "board": "short", "out": "cup"}
STUDY = {"games": 4, "card_games": 0, "skill_games": 0, "players": 2, "board": "short", "workers": 1, "out": "found"}
PROGRAM = """while read line; do case $line in
*'"act"'*) echo >> moves.txt; echo "$line" | sed 's/.*"legal":.\\([0-9]*\\).*/{"action":\\1}/';;
*'"end"'*) ;; *) echo '{"ready":true,"wants":[]}';; esac; done"""


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("kreeda.tournaments.report.output.write_output", lambda *_: None)
    monkeypatch.setattr("kreeda.lab.studies.publish", lambda result: result)


def bot(head="", inside="pass"):
    return f"import os, glob\n{head}\ndef act(view):\n    {inside}\n    return view.action_mask.argmax()\n"


def versions_retired(name="bots/ann.py"):
    result = kreeda.tournament("ranbhoomi", {"ann": name, "random": "random"}, **QUICK)
    assert not any(one.forfeits for one in result.ranking)
    return len(result.retired)


def store(file, number):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    if file.endswith(".safetensors"):
        save_file({"w": np.full(2, number)}, file)
    elif file.endswith(".db"):
        sqlite3.connect(file).executescript(f"create table t{number} (x)").connection.close()
    else:
        write(file, str(number))


@pytest.mark.parametrize(
    ("head", "inside", "file"),
    [
        ("open('model_{}.json'.format(1 + 2))", "pass", "bots/model_3.json"),
        ("open(os.path.dirname(os.getcwd()) + '/far/' + 'away.npy')", "pass", "far/away.npy"),
        ("", "len(view.history) > 12 and open('end' + 'game')", "bots/endgame"),
        ("", "open(f'seat{view.seat}') if view.seat == 1 else 0", "bots/seat1"),
        ("", "__import__('ta' + 'ste')", "bots/taste.py"),
        ("from safetensors.numpy import load_file", "load_file('w' + '.safetensors')", "bots/w.safetensors"),
        ("from safetensors import safe_open\nsafe_open('w' + '.safetensors', 'np')", "pass", "bots/w.safetensors"),
        ("open('.cache/w')", "pass", "bots/.cache/w"),
        ("import subprocess; subprocess.run('cat w' + '.txt', shell=True)", "pass", "bots/w.txt"),
        ("import sqlite3; sqlite3.connect('book' + '.db')", "pass", "bots/book.db"),
        ("import subprocess; subprocess.run(['true', 'ta' + 'ble'])", "pass", "bots/table"),
    ],
)
def test_a_bot_starts_afresh_when_a_file_that_it_reads_has_changed(head, inside, file):
    write("bots/ann.py", bot(head, inside))
    store(file, 1)
    assert (versions_retired(), versions_retired()) == (0, 0)
    store(file, 2)
    assert versions_retired() == 1


def test_a_bot_that_takes_its_latest_weights_starts_afresh_when_there_are_newer():
    write("bots/ann.py", bot("open(max(glob.glob('*.pt')))"))
    store("bots/1.pt", 1)
    assert versions_retired() == 0
    store("bots/2.pt", 2)
    assert versions_retired() == 1


def test_a_bot_stays_itself_when_its_logs_its_neighbours_or_its_place_change():
    write("bots/ann.py", bot("open('w.npy'); UNUSED = 'other.npy'", "open('moves.txt', 'a').write('x')"))
    write("bots/ann.py", Path("bots/ann.py").read_text() + "import numpy; numpy.savetxt('last', [os.getpid()])")
    store("bots/last", 1)
    for file in ("w.npy", "other.npy"):
        store(f"bots/{file}", 1)
    assert versions_retired() == 0
    for file in ("notes.md", "other.py", "other.npy"):
        store(f"bots/{file}", 2)
    shutil.move("bots", "moved")
    assert versions_retired("moved/ann.py") == 0


def test_a_program_is_its_whole_folder_but_for_its_output_and_other_bots():
    write("bots/hari", "#!/bin/sh\n" + PROGRAM)
    Path("bots/hari").chmod(0o755)
    write("bots/ann.py", bot())
    store("bots/tables/a", 1)
    store("bots/engine.py", 1)
    assert versions_retired("bots/hari") == 0
    write("bots/ann.py", bot("open('ann.json')"))
    store("bots/ann.json", 1)
    kreeda.match("ranbhoomi", ["random", "random"], games=2, board="short", record="bots/records")
    write("bots/ben/bot.py", bot())
    store("bots/ben/w.npy", 1)
    assert (versions_retired("bots/hari"), Path("bots/moves.txt").exists()) == (0, True)
    store("bots/tables/a", 2)
    assert versions_retired("bots/hari") == 1
    store("bots/engine.py", 2)
    assert versions_retired("bots/hari") == 2


class Reader:
    def act(self, view):
        Path(f"bots/seat{view.seat}").read_text()
        return view.action_mask.argmax()


@pytest.mark.parametrize("agent", ["bots/ann.py", "bots/hari", Reader(), Reader])
def test_a_study_is_not_resumed_with_a_bot_whose_data_has_changed(agent):
    write("bots/ann.py", bot(inside="open(f'seat{view.seat}')"))
    write("bots/hari", "#!/bin/sh\n" + PROGRAM)
    Path("bots/hari").chmod(0o755)
    store("bots/seat0", 1)
    store("bots/seat1", 1)
    first = kreeda.study("ranbhoomi", agents=agent, **STUDY)
    store("notes.md", 1)
    assert kreeda.study("ranbhoomi", agents=agent, **STUDY).to_json() == first.to_json()
    store("bots/seat1", 2)
    with pytest.raises(InputError, match="bots' files"):
        kreeda.study("ranbhoomi", agents=agent, **STUDY)


def test_a_class_from_a_notebook_changes_with_the_weights_that_it_holds():
    def retired_with(weight):
        cell = {"__name__": "__main__"}
        code = "class Bot:\n    def act(self, view): return (view.action_mask * W[0]).argmax()"
        exec(f"import numpy\nW = numpy.full(3, {weight})\n{code}", cell)
        return versions_retired(cell["Bot"])

    assert [retired_with(weight) for weight in (1, 1, 2)] == [0, 0, 1]
