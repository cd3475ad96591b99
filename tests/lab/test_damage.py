"""Whichever file of a folder is damaged, the result is the unbroken one, or one line names the file."""

import errno
import shutil

import pytest

import kreeda
from agents.play.runner import Chunk, Runner
from agents.weights.files import shipped_weights
from gamecore import InputError
from gamecore.registry import make_game
from gamecore.storage.chunks import ChunkFolder
from kreeda.reports import TableWriter
from tests.damage import damage, each_damage

RACE = {"rules": "easy", "players": 2, "board": {"throne": 9, "events": []}, "games": 4, "workers": 1}
RUNS = {
    "study": lambda out: kreeda.study(
        "ranbhoomi", **RACE, agents="heuristic", check_with="none", skill_games=0, out=out
    ),
    "tuning": lambda out: kreeda.tune(
        "ranbhoomi", **RACE, agents="heuristic", check_with="none", vary="dice_per_throw=2", goal="min:rounds", out=out
    ),
    "playtest": lambda out: kreeda.playtest("ranbhoomi", **RACE, fit_minutes=1e-6, out=out),
}
# Results, reports, tables and examples are written anew by every run. The study's stand for the others'.
READ_BACK = {
    "study": ["**/*"],
    "tuning": ["tuning.json", "chunks/*/*", "confirmation/study.json"],
    "playtest": ["playtest.json", "planners/variant0.*", "chunks/games/*-table0-*"],
}


@pytest.mark.parametrize("kind", RUNS)
def test_damage_to_any_file_changes_nothing_or_is_named(kind, tmp_path, monkeypatch):
    monkeypatch.setattr("kreeda.reports.Page.html", lambda _: "report")  # pages are slow
    monkeypatch.setattr("kreeda.lab.report.page._Report.write", lambda _: None)

    def result_in(folder):
        return str(RUNS[kind](folder).to_json()).replace(str(folder), "")

    unbroken = result_in(tmp_path / kind)
    for pattern in READ_BACK[kind]:
        for case in each_damage(tmp_path / kind, tmp_path, pattern=pattern):
            case.check(lambda: result_in(case.folder), unbroken)  # noqa: B023


def test_a_chunk_under_another_name_or_from_another_run_is_played_again(tmp_path, caplog):
    def played(folder, owner):
        with Runner(workers=1) as workers:
            runner = workers.keeping(ChunkFolder(tmp_path / folder, owner))
            chunks = [Chunk(name, (name,)) for name in "abc"]
            return [str(arrays["by"]) for _, arrays in runner.run(lambda name: {"by": owner + name}, chunks)]

    played("ours", "1")
    played("theirs", "2")
    shutil.copy(tmp_path / "ours/a.npz", tmp_path / "ours/b.npz")
    shutil.copy(tmp_path / "theirs/c.npz", tmp_path / "ours/c.npz")
    assert played("ours", "1") == ["1a", "1b", "1c"]
    assert ["b.npz" in caplog.messages[0], "c.npz" in caplog.messages[1]] == [True, True]


@pytest.mark.parametrize("method", ["planner", "ppo"])
def test_damaged_shipped_weights_are_named_and_not_taken_for_a_misfit(method, tmp_path, monkeypatch):
    copy = shutil.copy(shipped_weights(make_game("ranbhoomi"), method), tmp_path / "shipped.safetensors")
    damage(copy, "bit flipped")
    monkeypatch.setattr("agents.weights.files.shipped_weights", lambda *_: copy)
    run, minutes = (kreeda.playtest, "fit_minutes") if method == "planner" else (kreeda.study, "retrain")
    with pytest.raises(InputError, match=r"shipped\.safetensors: damaged"):
        run("ranbhoomi", games=4, workers=1, **{minutes: 1e-6})


def test_a_full_disk_under_a_table_names_its_folder(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pyarrow.parquet.ParquetWriter.write_table", full)
    with pytest.raises(OSError, match="No space") as failure, TableWriter(tmp_path / "games") as writer:
        writer.write({"game": [1]})
    assert failure.value.filename == str(tmp_path)
