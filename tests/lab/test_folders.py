"""An output folder never mixes the games of different runs or different agents."""

import json
import threading

import pytest

import kreeda
from agents.entrants import entrant
from agents.identity import fingerprint_of_entrant
from gamecore import InputError
from gamecore.registry import make_game
from kreeda.store.folders import RunFolder
from tests.commands import run

TINY = {"agents": "heuristic", "games": 4, "card_games": 0, "skill_games": 0, "check_with": "none", "workers": 1}


def claim(folder, kind, identity):
    with RunFolder(folder, kind).claimed(identity):
        pass


def fingerprint_of(agent):
    return fingerprint_of_entrant(entrant(agent, make_game("ranbhoomi")))


def test_a_folder_belongs_to_one_run(tmp_path):
    claim(tmp_path / "out", "study", {"seed": 1, "agents": ("a",)})
    claim(tmp_path / "out", "study", {"seed": 1, "agents": ("a",)})
    with pytest.raises(InputError, match=r"different study \(it differs in seed\)"):
        claim(tmp_path / "out", "study", {"seed": 2, "agents": ("a",)})
    with pytest.raises(InputError, match="holds other files"):
        claim(tmp_path / "out", "tournament", {})
    (tmp_path / "out" / "study.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match="reads formats 1 to 2, not 3"):
        claim(tmp_path / "out", "study", {})


def test_a_running_study_keeps_a_second_one_out_of_its_folder(tmp_path):
    refusals = []

    def second_run(*_):
        with pytest.raises(InputError, match="in use by another run") as refusal:
            kreeda.study("ranbhoomi", **TINY, out=tmp_path)
        refusals.append(refusal)

    assert len(kreeda.study("ranbhoomi", **TINY, out=tmp_path, progress=second_run).games) == 4
    assert refusals


def test_a_study_file_names_its_folder_from_its_own(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("kreeda.lab.report.page._Report.write", lambda _: None)  # plots are slow
    (tmp_path / "plan.toml").write_text('game = "ranbhoomi"\ngames = 4\ncard_games = 0\nout = "found"')
    assert run(capsys, "study", tmp_path / "plan.toml")[0] == 0
    assert (tmp_path / "found" / "games.csv").is_file()
    assert run(capsys, "study", tmp_path / "plan.toml", "--out", tmp_path / "flag")[0] == 0
    assert (tmp_path / "flag" / "games.csv").is_file()


def test_a_bot_changes_with_the_modules_that_it_imports_and_with_no_others(tmp_path):
    bot = "class Bot:\n    def act(self, view):\n        from taste import PICK\n        return PICK\n"
    (tmp_path / "bot.py").write_text(bot)
    seen = []
    for file, text in (("taste.py", "PICK = 0"), ("notes.py", "PICK = 0"), ("taste.py", "PICK = 1")):
        (tmp_path / file).write_text(text)
        seen.append(fingerprint_of(str(tmp_path / "bot.py")))
    assert seen[0] == seen[1] != seen[2]


def test_a_bot_from_a_notebook_changes_with_its_code_and_its_settings():
    def typed(action):
        cell = {"__name__": "__main__"}
        exec(f"class Bot:\n    def act(self, view):\n        return {action}", cell)
        return cell["Bot"]

    def made(**settings):
        bot = typed(0)()
        vars(bot).update(settings)
        return bot

    assert fingerprint_of(typed(0)) == fingerprint_of(typed(0)) != fingerprint_of(typed(1))
    assert fingerprint_of(made(depth=2)) == fingerprint_of(made(depth=2)) != fingerprint_of(made(depth=3))
    assert fingerprint_of(made(lock=threading.Lock())) == fingerprint_of(typed(0))
